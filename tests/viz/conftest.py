"""Hand-made motions whose faults are known, and a library of them."""

from dataclasses import replace

import numpy as np
import pytest

from mocap2e1.contacts import SITES, Contacts
from mocap2e1.human import HumanMotion
from mocap2e1.labels import labelled
from mocap2e1.library import Entry, Failure, Library, Source
from mocap2e1.mocap.synthetic import walk
from mocap2e1.motion import Motion
from mocap2e1.robot import JOINT_NAMES, e1
from mocap2e1.robot.kinematics import velocities
from mocap2e1.robot.names import FEET, link_ids
from mocap2e1.robot.standing import standing_pose
from mocap2e1.terrain import Solid, Terrain

FRAMES = 101


@pytest.fixture(scope="session")
def markup():
    """Text that must never become part of a page's structure."""
    return '"></template><img id="intruder" src=x onerror="document.title=1">{{ 7*7 }}'


@pytest.fixture
def standing():
    return np.tile(standing_pose(e1()), (FRAMES, 1))


@pytest.fixture(scope="session")
def as_rollout():
    """Labels poses as if simulated: no torque, and half the weight on each foot."""

    def label(qpos, terrain=None):
        force = np.zeros((len(qpos), 25, 3))
        force[:, link_ids(*FEET), 2] = e1().mass * 9.81 / 2
        states = {"qpos": qpos, "qvel": velocities(qpos), "ctrl": qpos[:, 7:]}
        torque = np.zeros((len(qpos), 23))
        return labelled(e1(), terrain or Terrain(), **states, torque=torque, contact_force=force)

    return label


@pytest.fixture(scope="session")
def wave(as_rollout):
    """A refined entry of 2 s, in which the robot stands and raises its left arm."""
    qpos = np.tile(standing_pose(e1()), (FRAMES, 1))
    qpos[:, 7 + JOINT_NAMES.index("l_arm_shoulder_pitch_joint")] = np.linspace(0, -2, FRAMES)
    return Entry(
        name="a_wave",
        source=Source("wave.bvh", "0" * 64, 0.0, 2.0, credit="The makers of the wave"),
        settings={},
        robot=e1(),
        terrain=Terrain(),
        derived_class="flat",
        retargeted=Motion(qpos),
        human=HumanMotion(0.8 * walk().positions[:FRAMES]),
        contacts=Contacts(np.ones((FRAMES, len(SITES)), bool)),
        refined=as_rollout(qpos),
        measures={"skating": 0.25},
    )


@pytest.fixture
def library(tmp_path, wave, markup):
    """`a_wave`; `b_crash`, which glides through a box unrefined; and `c_broken`, cut short."""
    library, qpos = Library.create(tmp_path / "moves"), wave.retargeted.qpos.copy()
    qpos[:, 0] = np.linspace(0, 2, FRAMES)
    crash = replace(
        wave,
        name="b_crash",
        source=Source(markup, "1" * 64, 0.0, 2.0, credit=markup),
        terrain=Terrain((Solid.block((1, 0), (0.4, 1, 0.3)),)),
        derived_class="low",
        retargeted=Motion(qpos),
        refined=None,
        failure=Failure(0.8, 1.2, f"it falls {markup}"),
        measures={"skating": 1.0, "penetration": 0.1},
        tags=("vault", markup),
    )
    for entry in (wave, crash, replace(wave.trimmed(0, 1), name="c_broken")):
        library.add(entry)
    next((library.path / "c_broken").glob("*.npz")).write_bytes(b"PK")
    return library
