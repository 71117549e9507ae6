"""Drive an exported E1 policy in MuJoCo. This needs only numpy, onnxruntime and mujoco.

    python run_policy.py policy.onnx scene.xml --speed 0.8 --seconds 10 --record episode

`Controller` is all that a real robot needs. The rest stands in for its sensors and motors.
"""

import argparse
import json
import os
import sys
from ctypes.util import find_library
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

if sys.platform == "linux" and not os.environ.get("DISPLAY") and find_library("OSMesa"):
    os.environ.setdefault("MUJOCO_GL", "osmesa")  # MuJoCo reads this as it is imported

import mujoco

TIMESTEP = 0.002  # s
TRUNK = ("waist_yaw_link", "waist_roll_link")

Floats = NDArray[np.float64]


class Controller:
    """Sensors in, joint targets out. Make one for each run; call it at the control rate."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._model = onnxruntime.InferenceSession(path.read_bytes(), options)
        metadata = self._model.get_modelmeta().custom_metadata_map
        self.spec: dict[str, Any] = {key: json.loads(value) for key, value in metadata.items()}
        self._memory = np.zeros(self._model.get_inputs()[-1].shape, np.float32)

    def __call__(self, **sensors: ArrayLike) -> Floats:
        """`spec["inputs"]` describes the sensors, and `spec["joint_names"]` the joints' order."""
        inputs = {name: np.asarray(value, np.float32)[None] for name, value in sensors.items()}
        targets, self._memory = self._model.run(None, inputs | {"memory": self._memory})
        return targets[0].astype(float)


class DepthCamera:
    """MuJoCo's rendered depth, sampled at the centres of the policy's pixels."""

    _FINER = 9  # rendered rows for each of the policy's

    def __init__(self, model: mujoco.MjModel, spec: dict[str, Any]) -> None:
        wide, tall = np.tan(np.divide(spec["fov"], 2))
        height = self._FINER * spec["size"]
        width, centres = round(height * wide / tall), (np.arange(spec["size"]) + 0.5) / spec["size"]
        self._pixels = np.ix_((centres * height).astype(int), (centres * width).astype(int))
        model.vis.map.znear, model.vis.quality.offsamples = 0.02 / model.stat.extent, 0
        self._renderer = mujoco.Renderer(model, height, width)
        self._renderer.enable_depth_rendering()

    def __call__(self, data: mujoco.MjData) -> Floats:
        self._renderer.update_scene(data, "depth")
        return self._renderer.render()[self._pixels]

    def close(self) -> None:
        self._renderer.close()


def simulate(
    controller: Controller, model: mujoco.MjModel, speed: float, seconds: float
) -> tuple[dict[str, Floats], bool]:
    """Walk along +x. Return the frames, and whether head, torso or waist touched the terrain."""
    spec, data = controller.spec, mujoco.MjData(model)
    rate, names = spec["control_rate"], spec["joint_names"]
    angles = [model.joint(name).qposadr[0] for name in names]
    speeds = [model.joint(name).dofadr[0] for name in names]
    motors = [model.actuator(name).id for name in names]
    trunk = [model.body(name).id for name in TRUNK]
    camera, frames, fell = DepthCamera(model, spec["camera"]), [], False
    data.qpos[angles] = spec["default_joint_pos"]
    for step in range(round(seconds * rate) + 1):
        mujoco.mj_forward(model, data)
        if step % round(rate / spec["camera"]["rate"]) == 0:
            depth = camera(data)
        yaw = 2 * np.arctan2(data.qpos[6], data.qpos[3])
        data.ctrl[motors] = controller(
            command=[speed, 0, np.clip(np.angle(np.exp(-1j * yaw)), -0.8, 0.8)],
            angular_velocity=data.qvel[3:6],
            gravity=-data.body("base_link").xmat[6:],
            joint_pos=data.qpos[angles],
            joint_vel=data.qvel[speeds],
            depth=depth,
        )
        frames.append((data.qpos.copy(), data.qvel.copy(), data.ctrl.copy()))
        bodies = np.sort(model.geom_bodyid[data.contact.geom], axis=1)
        if fell := bool(np.any((bodies[:, 0] == 0) & np.isin(bodies[:, 1], trunk))):
            break
        mujoco.mj_step(model, data, round(1 / rate / TIMESTEP))
    camera.close()
    qpos, qvel, ctrl = map(np.array, zip(*frames, strict=True))
    return {"fps": np.array(rate), "qpos": qpos, "qvel": qvel, "ctrl": ctrl}, fell


def record(folder: Path, scene: mujoco.MjSpec, frames: dict[str, Any], robot: object) -> None:
    """Write a folder that stock MuJoCo replays, and that `mocap2e1 view` shows."""
    model = scene.compile()
    data, corners = mujoco.MjData(model), np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1
    mujoco.mj_kinematics(model, data)
    solids = []
    for geom in np.flatnonzero(model.body_weldid[model.geom_bodyid] == 0):
        centre, half = model.geom_aabb[geom].reshape(2, 3)
        points = centre + corners * half
        if (mesh := model.geom_dataid[geom]) >= 0:
            points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        if model.geom_type[geom] != mujoco.mjtGeom.mjGEOM_PLANE:
            turn = data.geom_xmat[geom].reshape(3, 3)
            solids.append((data.geom_xpos[geom] + points @ turn.T).tolist())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scene.xml").write_text(scene.to_xml())
    (folder / "world.json").write_text(json.dumps({"version": 1, "robot": robot, "solids": solids}))
    np.savez(folder / "motion.npz", **frames)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("policy", type=Path)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--speed", type=float, default=0.8, help="forward, m/s")
    parser.add_argument("--seconds", type=float, default=10.0)
    parser.add_argument("--record", type=Path, metavar="DIR", help="write the episode here")
    options = parser.parse_args()
    if not (np.isfinite(options.speed) and 0 < options.seconds < np.inf):
        parser.error("--speed must be a number, and --seconds one above 0")
    if options.record and (options.record / "scene.xml").resolve() == options.scene.resolve():
        parser.error("--record would overwrite the scene: name another folder")
    try:
        controller, scene = Controller(options.policy), mujoco.MjSpec.from_file(str(options.scene))
        scene.option.timestep = TIMESTEP
        frames, fell = simulate(controller, scene.compile(), options.speed, options.seconds)
        if options.record:
            record(options.record, scene, frames, controller.spec["robot"])
    except Exception as error:  # onnxruntime, MuJoCo and OpenGL each have their own
        hint = " Install libosmesa6, or set MUJOCO_GL." * ("gl" in str(error).lower())
        print(f"error: {error}{hint}", file=sys.stderr)
        return 1
    (x, y, _), seconds = frames["qpos"][-1, :3], (len(frames["qpos"]) - 1) / frames["fps"]
    print(f"{'fell at' if fell else 'got to'} x = {x:.2f} m, y = {y:.2f} m, after {seconds:.1f} s")
    return int(fell)


if __name__ == "__main__":
    raise SystemExit(main())
