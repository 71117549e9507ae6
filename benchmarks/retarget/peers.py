"""The two peers of `speed.py`, scored with this project's measures."""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import mink
import mujoco
import numpy as np

from mocap2e1.human import HumanMotion
from mocap2e1.measures.collisions import TERRAIN, ModelCollider
from mocap2e1.measures.footing import KEPT, SUPPORTING, contacts_kept, skating
from mocap2e1.measures.kinematic import measure
from mocap2e1.measures.surfaces import find_holds
from mocap2e1.motion import Motion
from mocap2e1.retarget.ground import Stretch
from mocap2e1.retarget.pipeline import body_scale
from mocap2e1.retarget.seed import trunk_frames
from mocap2e1.retarget.vectors import quat_path
from mocap2e1.robot import Robot
from mocap2e1.scene import scene_model
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, FPS

_MINK_LIMBS = {  # a link, the person's joint at its origin, and the weight
    "leg_hip_pitch": ("hip", 1.0),
    "leg_knee": ("knee", 3.0),
    "leg_ankle_roll": ("ankle", 20.0),
    "arm_shoulder_roll": ("shoulder", 1.0),
    "arm_elbow_pitch": ("elbow", 3.0),
    "arm_elbow_yaw": ("wrist", 3.0),
}
_G1_LIMBS = {"foot": "ankle_roll", "knee": "knee", "hand": "wrist_yaw"}


class Result(NamedTuple):
    frames: int
    seconds: float  # of CPU time
    measures: dict[str, float]


def run_mink(robot: Robot, stretch: Stretch, *, converge: bool = True) -> Result:
    """Solve 14 body targets in two passes a frame, blind to the terrain.

    As in GMR, a pass takes steps for as long as they pay. Without `converge` it takes one.
    """
    scale = body_scale(robot, stretch.human)
    human, terrain = _scaled(stretch, scale)
    pose = mink.Configuration(scene_model(robot, Terrain()))
    pelvis, chest = (quat_path(trunk_frames(human, girdle)) for girdle in ("hip", "shoulder"))
    targets = [
        (mink.FrameTask("base_link", "body", 10.0, 3.0), pelvis, human.joint("pelvis")),
        (mink.FrameTask("waist_roll_link", "body", 0.0, 3.0), chest, human.joint("spine")),
    ]
    for side in "lr":
        for link, (joint, weight) in _MINK_LIMBS.items():
            task = mink.FrameTask(f"{side}_{link}_link", "body", weight, 0.3, lm_damping=1.0)
            targets.append((task, pelvis, human.joint(f"{side}_{joint}")))
    tasks, limits = [task for task, *_ in targets], [mink.ConfigurationLimit(pose.model)]
    places = np.stack([np.hstack(target[1:]) for target in targets], axis=1)
    pose.update(np.concatenate([human.joint("pelvis")[0], pelvis[0], robot.default_angles]))

    def step() -> None:
        pose.integrate_inplace(mink.solve_ik(pose, tasks, DT, "daqp", 0.5, limits=limits), DT)

    def miss() -> float:
        return float(np.linalg.norm([task.compute_error(pose) for task in tasks]))

    def settle() -> None:
        misses = [miss()]
        while len(misses) < 2 or (misses[-2] - misses[-1] > 0.001 and len(misses) < 12):
            step()
            misses.append(miss())

    qpos, began = [], time.process_time()
    for frame in places:
        for task, place in zip(tasks, frame, strict=True):
            task.set_target(mink.SE3(place))
        for _ in range(2):
            if converge:
                settle()
            else:
                step()
        qpos.append(pose.q)
    spent = time.process_time() - began
    motion = Motion(np.array(qpos))
    return Result(len(motion), spent, measure(robot, terrain, motion, human, stretch.contacts))


def run_omniretarget(python: Path, climb: str, stretch: Stretch) -> Result:
    """Run it for as long as `stretch`, which starts with the climb. It moves a Unitree G1."""
    with tempfile.TemporaryDirectory() as folder:
        script, output = Path(__file__).with_name("omniretarget.py"), Path(folder, "result.npz")
        command = [python, script, climb, str(stretch.human.duration), output]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode:
            raise SystemExit(f"OmniRetarget failed:\n{run.stderr[-2000:]}")
        found = dict(np.load(output))
    model, step = _g1_on_its_terrain(str(found["scene"])), 1 / found["fps"]
    collider = ModelCollider(model)
    gaps, poses = collider.gaps(found["qpos"]), collider.poses(found["qpos"])
    gaps = gaps._replace(link=model.body_weldid[gaps.link + 1] - 1).where(gaps.other == TERRAIN)
    links = {
        f"{side[0]}_{limb}": model.body(f"{side}_{body}_link").id - 1
        for limb, body in _G1_LIMBS.items()
        for side in ("left", "right")
    }
    down, skates = np.sum([skating(gaps, poses, links[f"{s}_foot"], step) for s in "lr"], (0, 2))

    ours = np.round(np.arange(len(found["qpos"])) * step * FPS).astype(int)  # its frames, at 50 Hz
    human, terrain = _scaled(stretch, float(found["scale"]))
    holds = find_holds(human, stretch.contacts, terrain)
    wanted, kept = contacts_kept(
        gaps._replace(frame=ours[gaps.frame]), stretch.contacts, holds, links
    )
    measures = {
        "penetration": max(-gaps.distance.min(), 0),
        "skating": skates / max(down, 1),
        "support": len(np.unique(gaps.frame[gaps.distance <= SUPPORTING])) / len(ours),
        "contact_kept": kept[ours].sum() / wanted[ours].sum(),
    }
    return Result(len(ours), float(found["seconds"]), measures)


def _g1_on_its_terrain(scene: str) -> mujoco.MjModel:
    """Load its scene with the boxes as geoms of the world, and no contacts within the robot."""
    spec = mujoco.MjSpec.from_file(scene)
    for body in [body for body in spec.worldbody.bodies if body.name.startswith("multi_boxes")]:
        for geom in body.geoms:
            spec.worldbody.add_geom(type=geom.type, meshname=geom.meshname)
        spec.delete(body)
    for geom in spec.geoms:
        geom.conaffinity, geom.contype = geom.conaffinity or geom.contype, 0
    for geom in spec.worldbody.geoms:
        geom.contype, geom.margin = 1, KEPT
    return spec.compile()


def _scaled(stretch: Stretch, scale: float) -> tuple[HumanMotion, Terrain]:
    terrain = stretch.terrain.transformed(np.diag([scale, scale, scale, 1]))
    return HumanMotion(stretch.human.positions * scale), terrain
