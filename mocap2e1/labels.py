"""The labels of a rollout that follow from its states."""

from mocap2e1.motion import Rollout
from mocap2e1.robot import Robot
from mocap2e1.robot.kinematics import link_states
from mocap2e1.terrain import Terrain
from mocap2e1.units import Floats


def labelled(
    robot: Robot,
    terrain: Terrain,
    *,
    qpos: Floats,
    qvel: Floats,
    ctrl: Floats,
    torque: Floats,
    contact_force: Floats,
) -> Rollout:
    """Return what a simulation recorded, with the link states and the height scan added."""
    links = link_states(robot, qpos, qvel)
    return Rollout(
        qpos=qpos,
        qvel=qvel,
        ctrl=ctrl,
        torque=torque,
        link_pos=links.pos,
        link_quat=links.quat,
        link_lin_vel=links.lin_vel,
        link_ang_vel=links.ang_vel,
        contact_force=contact_force,
        height_scan=terrain.height_scan(qpos),
    )
