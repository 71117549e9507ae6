import io
import tarfile
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds data which may not be committed."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the vendor's files and real clips in ../shared")
    return folder


@pytest.fixture(scope="session")
def clips(shared, tmp_path_factory):
    """The real clips, unpacked: `clips / "parkour/cmu/16_15.amc"`."""
    folder = tmp_path_factory.mktemp("clips")
    with tarfile.open(shared / "mocap/mocap.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "mocap"


@pytest.fixture(scope="session")
def warp_device():
    import torch

    return "cuda" if torch.cuda.is_available() else "warp-cpu"


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def command():
    """Runs a command line in this process: `command("inspect", path).out`."""
    from mocap2e1.cli import main

    def run(*words):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            status = main(list(map(str, words)))
        return Finished(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def contents():
    """Gives every file under a folder with its bytes, to show that nothing has changed."""
    return lambda folder: {p: p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.fixture(scope="session")
def make_entry():
    """Makes a kinematic entry that glides along x for 2 s, over a box if it has a height."""
    from mocap2e1.library import Entry, Source
    from mocap2e1.motion import Motion
    from mocap2e1.robot import e1
    from mocap2e1.robot.standing import standing_pose
    from mocap2e1.terrain import Solid, Terrain
    from mocap2e1.terrain.classes import classify

    def make(name="glide", *, speed=1.0, height=0.0, **fields):
        times = np.arange(101) / 50
        qpos = np.tile(standing_pose(e1()), (len(times), 1))
        terrain = Terrain((Solid.block((1, 0), (0.6, 1, height)),) if height else ())
        qpos[:, 0] = speed * times
        qpos[:, 2] += terrain.height(qpos[:, :2])
        source = Source(f"{name}.bvh", "0" * 64, 0.0, 2.0)
        derived = classify(terrain, qpos[:, :3])
        return replace(Entry(name, source, {}, e1(), terrain, derived, Motion(qpos)), **fields)

    return make


@pytest.fixture(scope="session")
def physical_entry(make_entry):
    """A refined entry that needs no tracker: the robot drops onto a box and waves for 0.6 s."""
    import mujoco

    from mocap2e1.labels import labelled
    from mocap2e1.motion import Motion
    from mocap2e1.scene import scene_model

    entry = make_entry("wave", height=0.3)
    model = scene_model(entry.robot, entry.terrain)
    data, frames = mujoco.MjData(model), []
    data.qpos = entry.retargeted.qpos[50]
    data.qpos[2] += 0.01
    for frame in range(31):
        data.ctrl = entry.robot.default_angles
        data.ctrl[13] += 0.5 * np.sin(frame / 5)
        frames.append([a.copy() for a in (data.qpos, data.qvel, data.ctrl, data.actuator_force)])
        mujoco.mj_step(model, data, nstep=round(0.02 / model.opt.timestep))
    recorded = dict(
        zip(
            ("qpos", "qvel", "ctrl", "torque"),
            map(np.array, zip(*frames, strict=True)),
            strict=True,
        )
    )
    rollout = labelled(entry.robot, entry.terrain, contact_force=np.zeros((31, 25, 3)), **recorded)
    return replace(entry, retargeted=Motion(rollout.qpos), refined=rollout, derived_class="low")
