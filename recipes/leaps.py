"""Optimise a two-legged leap until it obeys the robot's dynamics, with margins to its limits.

Key poses give the first guess, the ends, and which points bear weight when. Timing and the places
of the contacts are free.
"""

from collections.abc import Sequence
from itertools import pairwise

import casadi as ca
import numpy as np
from scipy.interpolate import PchipInterpolator

from mocap2e1.motion import Motion
from mocap2e1.robot import Robot
from mocap2e1.robot.names import TORSO
from mocap2e1.terrain import Terrain
from mocap2e1.units import DT, Bools, Floats
from recipes.choreography import Key, held, sketch
from recipes.planar import COLUMNS, LEFT, PlanarRobot, to_poses
from recipes.posing import POINTS, to_qpos

_CONTACTS = {"l_toe": 0.12, "l_heel": 0.11, "l_hand": 0.14, "l_knee": 0.1}
_OUTLINE = [  # link, offset, clearance from the terrain, clearance from the obstacle's front edge
    *((*POINTS[name], edge) for name, edge in _CONTACTS.items()),
    *(("l_leg_knee_link", (0, 0, -z), 0.025, 0.025) for z in (0.08, 0.16, 0.24)),
    *(("l_leg_hip_pitch_link", (0.025, 0, -z), 0.055, 0.1) for z in (0, 0.09, 0.18)),
    *(("l_arm_elbow_pitch_link", (-0.02, 0, -z), 0.035, 0.055) for z in (0, 0.1, 0.2, 0.28)),
    *((TORSO, (0, 0, z), 0.11, 0.16) for z in (0, 0.12, 0.24, 0.36, 0.48)),
]
_STEP, _MOST_STEPS = 0.018, 12  # s between nodes in the first guess; steps between two keys
_BERTH = 0.055  # m more from the obstacle's sides, since no jump goes just as planned
_TORQUE_SHARE, _FRICTION = 0.9, 0.5
_EASY_SPEED, _TOP_SPEED = 0.8, 1.35  # shares of the limits
_EXTENSION = np.array([1, -1, 1])  # the ways in which hip, knee and ankle push off
_WEIGHT = 400.0  # N, the unit of force


def leap(robot: Robot, terrain: Terrain, keys: Sequence[Key]) -> Motion:
    """Return the optimised motion from the first key's pose, at rest, to the last's."""
    counts = [min(round(key.after / _STEP), _MOST_STEPS) for key in keys[1:]]
    phases = np.repeat(np.arange(len(counts)), counts)
    steps = (np.array([key.after for key in keys[1:]]) / counts)[phases]
    poses = sketch(robot, terrain, keys)[:, COLUMNS]
    guess = PchipInterpolator(DT * np.arange(len(poses)), poses)(np.r_[0, steps.cumsum()]).T
    holds = [held(*pair) for pair in pairwise(keys)]
    bearing = np.array([[name in holds[phase] for phase in phases] for name in _CONTACTS])

    problem = _Problem(robot, terrain, guess)
    problem.free_timing(phases.tolist(), steps)
    problem.keep_clear(bearing)
    problem.obey_dynamics(problem.hold_contacts(bearing))
    problem.limit_joints(on_feet=bearing[0])
    times, rows = problem.solve()
    rows = PchipInterpolator(times, rows)(np.arange(0, times[-1], DT))
    return Motion(to_qpos(to_poses(robot, rows)))


class _Problem:
    """Coordinates at N nodes, a column each. `bearing` flags each contact in the N - 1 steps."""

    def __init__(self, robot: Robot, terrain: Terrain, guess: Floats) -> None:
        self._robot, self._terrain, self._model = robot, terrain, PlanarRobot(robot)
        self._opti, self._nodes = ca.Opti(), guess.shape[1]
        self._q = self._variable(guess)
        straying = self._q - guess
        self._bound(-0.45, straying[2, :], 0.45)  # of the lean; beyond lie acrobatic optima
        self._cost = 0.3 * ca.sumsqr(straying) + 1e4 * ca.sumsqr(straying[:, [0, -1]])
        outline = self._model.points([point[:2] for point in _OUTLINE]).map(self._nodes)
        self._places, self._first_places = outline(self._q), np.array(outline(guess))

    def free_timing(self, phases: list[int], steps: Floats) -> None:
        stretch = self._variable(np.ones(phases[-1] + 1))
        self._bound(0.5, stretch, 1.5)
        self._steps = h = (stretch[phases] * steps).T
        rest = ca.DM(len(COLUMNS), 1)
        self._v = ca.horzcat(rest, ca.diff(self._q, 1, 1) / ca.repmat(h, len(COLUMNS)), rest)
        spans = (ca.horzcat(h[0], h) + ca.horzcat(h, h[-1])) / 2
        self._a = ca.diff(self._v, 1, 1) / ca.repmat(spans, len(COLUMNS))
        self._cost += 10 * ca.sumsqr(stretch - 1) + 2e-5 * ca.sumsqr(self._a)
        self._cost += 3e-5 * ca.sumsqr(ca.diff(self._a, 1, 1))

    def keep_clear(self, bearing: Bools) -> None:
        (front, _, _), (back, _, top) = self._terrain.packed.bounds[0]
        for index, (_, _, radius, from_edge) in enumerate(_OUTLINE):
            touching = _at_nodes(bearing[index]) if index < len(bearing) else False
            nodes = np.flatnonzero(~np.broadcast_to(touching, self._nodes)[1:-1]) + 1
            x, z = ca.vertsplit(self._path(index)[:, nodes.tolist()])
            sides = ca.vertcat(front - _BERTH - x, x - back - _BERTH, z - top)
            self._require(ca.log(ca.sum1(ca.exp(50 * sides))) / 50 >= radius)
            self._require(z >= radius)
            self._require((x - front) ** 2 + (z - top) ** 2 >= from_edge**2)

    def hold_contacts(self, bearing: Bools) -> ca.MX:
        """Keep the points that bear weight still, and return the (2, 4 N) forces on them."""
        forces = ca.MX(2, len(bearing) * self._nodes)
        for index, flags in enumerate(bearing):
            for start, stop in np.flatnonzero(np.diff(np.r_[0, flags, 0])).reshape(-1, 2).tolist():
                nodes = list(range(start, stop + 1))
                self._pin(index, nodes, flat_foot=bool(index == 1))
                if stop < len(flags):  # no push from a point that is leaving: that is a bounce
                    nodes.pop()
                force = self._variable(np.tile([[0], [0.5]], len(nodes)))
                self._require(force[0, :] <= _FRICTION * force[1, :])
                self._require(-force[0, :] <= _FRICTION * force[1, :])
                forces[:, [node * len(bearing) + index for node in nodes]] = force
        self._cost += 0.03 * ca.sumsqr(forces)
        return _WEIGHT * forces

    def obey_dynamics(self, forces: ca.MX) -> None:
        dynamics = self._model.inverse_dynamics([POINTS[name][:2] for name in _CONTACTS])
        v = (self._v[:, 1:] + self._v[:, :-1]) / 2
        demand = dynamics.map(self._nodes)(self._q, v, self._a, forces)
        use = self._variable(np.zeros((len(LEFT), self._nodes)))  # of each motor's torque
        self._require(demand[:3, :] / _WEIGHT == 0)
        self._require(ca.diag(0.5 / self._robot.effort[LEFT]) @ demand[3:, :] == use)
        self._bound(-_TORQUE_SHARE, use, _TORQUE_SHARE)
        self._cost += ca.sumsqr(use) + 3 * ca.sumsqr(ca.diff(use, 1, 1))

    def limit_joints(self, on_feet: Bools) -> None:
        """Only a push-off may be fast, and a landing may fold the legs at any speed."""
        top = self._variable(np.array([1.0]))
        self._bound(_EASY_SPEED, top, _TOP_SPEED)
        self._cost += 100 * (top - _EASY_SPEED) ** 2
        pushing = np.flatnonzero(on_feet | np.roll(on_feet, 1)).tolist()
        for row, joint in enumerate(LEFT):
            lowest, highest = self._robot.ranges[joint]
            self._bound(lowest + 0.01, self._q[3 + row, 1:-1], highest - 0.01)
            speed = self._v[3 + row, 1:-1] / self._robot.velocity[joint]
            others = list(range(speed.numel()))
            if row < len(_EXTENSION):
                self._require(_EXTENSION[row] * speed[pushing] <= top)
                others = sorted(set(others) - set(pushing))
            self._bound(-_EASY_SPEED, speed[others], _EASY_SPEED)

    def solve(self) -> tuple[Floats, Floats]:
        """Return the nodes' times and coordinates."""
        self._opti.minimize(self._cost)
        self._opti.solver(
            "ipopt",
            {"print_time": False, "expand": True},
            {"print_level": 0, "sb": "yes", "max_iter": 400, "tol": 1e-3},
        )
        solution = self._opti.solve()
        steps, q = (np.array(solution.value(x)) for x in (self._steps, self._q))
        return np.r_[0, steps.cumsum()], q.T

    def _pin(self, index: int, nodes: list[int], flat_foot: bool) -> None:
        """Hold a point within a few centimetres of its first place. A heel's x is its toe's."""
        first = self._first_places[:, nodes[len(nodes) // 2] * len(_OUTLINE) + index]
        level = self._terrain.height([[first[0], 0]])[0] + _OUTLINE[index][2]
        x, z = ca.vertsplit(self._path(index)[:, nodes])
        self._bound(-0.002, z - level, 0.002)
        if not flat_foot:
            self._bound(-0.0005, ca.diff(x, 1, 1), 0.0005)
            self._bound(-0.03, x[0] - first[0], 0.03)

    def _path(self, index: int) -> ca.MX:
        return self._places[:, index :: len(_OUTLINE)]

    def _variable(self, guess: Floats) -> ca.MX:
        variable = self._opti.variable(*guess.shape)
        self._opti.set_initial(variable, guess)
        return variable

    def _require(self, condition: ca.MX) -> None:
        self._opti.subject_to(condition)

    def _bound(self, lowest: float, values: ca.MX, highest: float) -> None:
        self._require(self._opti.bounded(lowest, values, highest))


def _at_nodes(steps: Bools) -> Bools:
    return np.r_[steps, False] | np.r_[False, steps]
