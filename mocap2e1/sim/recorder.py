"""Record simulated robots as labelled rollouts."""

import numpy as np

from mocap2e1.labels import labelled
from mocap2e1.motion import Rollout
from mocap2e1.sim.physics import Simulation
from mocap2e1.sim.state import as_array
from mocap2e1.units import Floats


class Recorder:
    """Keeps the first `count` robots' frames. Make it at the start; `capture` after each step."""

    def __init__(self, sim: Simulation, count: int) -> None:
        self._sim, self._count = sim, count
        self._frames: list[tuple[Floats, ...]] = []
        self.capture()

    def capture(self) -> None:
        sim = self._sim
        forces = map(as_array, (sim.state.torque, sim.state.contact_force))
        fields = (sim.qpos, sim.qvel, sim.ctrl, *forces)
        self._frames.append(tuple(field[: self._count].copy() for field in fields))

    def rollout(self, index: int, length: int) -> Rollout:
        """Return one robot's first `length` frames, at least two."""
        qpos, qvel, ctrl, torque, contact_force = (
            np.stack([rows[index] for rows in field])
            for field in zip(*self._frames[:length], strict=True)
        )
        torque[0], contact_force[0] = torque[1], contact_force[1]
        return labelled(
            self._sim.robot,
            self._sim.terrain,
            qpos=qpos,
            qvel=qvel,
            ctrl=np.concatenate([ctrl[1:], ctrl[-1:]]),  # each was captured after it had acted
            torque=torque,
            contact_force=contact_force,
        )
