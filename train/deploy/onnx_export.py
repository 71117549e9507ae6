"""The `onnx` format: the actor and its observation processing, a scene, and the runner."""

import json
import warnings
from io import BytesIO
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from mocap2e1.exchange.formats import MUJOCO_SCENE
from mocap2e1.exchange.mujoco import world_file
from mocap2e1.library import write_folder
from mocap2e1.robot import JOINT_NAMES, Robot
from mocap2e1.scene import scene_xml
from mocap2e1.sim.depth import DEPTH_SIZE
from mocap2e1.sim.state import as_tensor
from mocap2e1.terrain import Terrain
from mocap2e1.train.governor import target_range
from mocap2e1.train.policy import Policy
from mocap2e1.train.walkers import ACTION_SCALE, PICTURE_EVERY
from mocap2e1.units import FPS

POLICY, RUNNER = "policy.onnx", "run_policy.py"
VERSION = 1

_INPUTS = {
    "command": "forward and left speeds in m/s, turning speed in rad/s",
    "angular_velocity": "of the base, in its own axes, rad/s",
    "gravity": "the unit vector that points down, in the base's axes",
    "joint_pos": "rad",
    "joint_vel": "rad/s",
    "depth": "m along the view, top row and left column first; 0 or NaN where there is no reading",
    "memory": "zeros at first, and then the last step's next_memory",
}
_OUTPUTS = {"joint_targets": "rad, for position control", "next_memory": "see memory"}


class Deployed(nn.Module):
    """One control step of one robot, from its sensors in SI units to its joint targets."""

    default: Tensor

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy
        self.register_buffer("default", as_tensor(policy.robot.default_angles))

    def forward(
        self,
        command: Tensor,
        angular_velocity: Tensor,
        gravity: Tensor,
        joint_pos: Tensor,
        joint_vel: Tensor,
        depth: Tensor,
        memory: Tensor,
    ) -> tuple[Tensor, Tensor]:
        action, mind = memory[:, : len(JOINT_NAMES)], memory[:, len(JOINT_NAMES) :]
        offsets, (near, far) = joint_pos - self.default, self.policy.robot.camera.range
        action = torch.where(mind[:, :1] > 0, action, offsets / ACTION_SCALE)
        frame = torch.cat([angular_velocity, gravity, offsets, joint_vel, action], dim=1)
        depth = torch.where(depth > near, depth, near).clamp(max=far)
        sensed, mind, _ = self.policy.perception(command, frame, depth, mind)
        bounds = target_range(joint_pos, joint_vel, self.policy.perception.lateness(sensed))
        targets = (self.default + ACTION_SCALE * self.policy(sensed)).clamp(*bounds)
        return targets, torch.cat([(targets - self.default) / ACTION_SCALE, mind], dim=1)


def export_policy(run: Path | str, folder: Path | str) -> Path:
    """Write `policy.onnx`, `scene.xml` with a bare floor, and `run_policy.py`. Return the first."""
    policy = Policy.load(run)
    files = {
        POLICY: _model(policy),
        MUJOCO_SCENE: scene_xml(policy.robot, Terrain()).encode(),
        RUNNER: Path(__file__).with_name(RUNNER).read_bytes(),
    }
    write_folder(Path(folder), files)
    return Path(folder, POLICY)


def _model(policy: Policy) -> bytes:
    joints, buffer = len(JOINT_NAMES), BytesIO()
    shapes = [[3], [3], [3], [joints], [joints], [DEPTH_SIZE] * 2]
    example = [torch.zeros(1, *s) for s in (*shapes, [joints + policy.perception.memory_size])]
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter needs no onnxscript
        torch.onnx.export(
            Deployed(policy),
            tuple(example),
            buffer,  # type: ignore[arg-type]
            input_names=list(_INPUTS),
            output_names=list(_OUTPUTS),
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    metadata = {key: json.dumps(value) for key, value in _metadata(policy.robot).items()}
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()


def _metadata(robot: Robot) -> dict[str, object]:
    kp, kd = robot.gains.T.tolist()
    return {
        "version": VERSION,
        "inputs": _INPUTS,
        "outputs": _OUTPUTS,
        "joint_names": JOINT_NAMES,
        "default_joint_pos": robot.default_angles.tolist(),
        "kp": kp,
        "kd": kd,
        "effort_limits": robot.effort.tolist(),
        "velocity_limits": robot.velocity.tolist(),
        "action_scale": ACTION_SCALE,
        "control_rate": FPS,
        "camera": {
            "position": robot.camera.position,
            "pitch_down": robot.camera.pitch_down,
            "fov": robot.camera.fov,
            "range": robot.camera.range,
            "size": DEPTH_SIZE,
            "rate": FPS / PICTURE_EVERY,
        },
        "robot": json.loads(world_file(robot, Terrain()))["robot"],
    }
