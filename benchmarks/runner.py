"""The exported policy in its standalone runner: its success, and the time of one inference.

    python benchmarks/runner.py [--course low] [--episodes 32] [--record DIR]

The runner has rendered depth and a 2 ms step, and no noise, delay or varied robot. Its episodes
count as crossed if the robot gets beyond the finish line upright and stays there for a second.
"""

import tempfile
import time
from pathlib import Path

from mocap2e1.train.deploy import run_policy  # isort: skip  # it must choose MuJoCo's OpenGL

import mujoco
import numpy as np
import tyro

from mocap2e1.scene import scene_xml
from mocap2e1.train import export_policy
from mocap2e1.train.courses import course_named
from mocap2e1.train.judging import finish_line
from mocap2e1.train.run import read_record
from mocap2e1.units import FPS


def main(
    policy: str = "pretrained",
    course: str = "low",
    episodes: int = 32,
    seconds: float = 13,
    record: Path | None = None,
) -> None:
    drawn, robot, rng = course_named(course), read_record(policy).robot, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path, crossed = export_policy(policy, Path(folder)), 0
        for episode in range(episodes):
            scene = mujoco.MjSpec.from_string(scene_xml(robot, terrain := drawn.terrain(rng)))
            scene.option.timestep = run_policy.TIMESTEP
            controller, speed = run_policy.Controller(path), drawn.command(rng)[0]
            frames, fell = run_policy.simulate(controller, scene.compile(), speed, seconds)
            if record:
                run_policy.record(record / f"{episode:04}", scene, frames, controller.spec["robot"])
            x, _, z = frames["qpos"][-FPS:, :3].min(axis=0)
            crossed += not fell and x > finish_line(terrain) and z > 0.5
    print(f"{course}: {crossed} of {episodes} crossed")
    sizes = {"command": 3, "angular_velocity": 3, "gravity": 3, "joint_pos": 23, "joint_vel": 23}
    sensors = {name: np.zeros(size) for name, size in sizes.items()} | {"depth": np.ones((24, 24))}
    started = time.process_time()
    for _ in range(1000):
        controller(**sensors)
    print(f"one inference: {time.process_time() - started:.2f} ms")


if __name__ == "__main__":
    tyro.cli(main)
