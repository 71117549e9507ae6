"""Stage 3's reward: draw hands and knees to good holds, and pay for keeping them."""

import torch
from torch import Tensor

from mocap2e1.refine.body import MARKER_LINKS, Body
from mocap2e1.robot import LINK_NAMES
from mocap2e1.sim import rotations
from mocap2e1.sim.state import State
from mocap2e1.train.candidates import HAND, HEIGHTS, KNEE, LIMBS, PER_LIMB, Candidates, quality
from mocap2e1.train.lanes import Lanes
from mocap2e1.units import FPS

LIMB_ENDS = slice(4, 8)
"""The markers of the two hands, then the two knees."""

_ATTRACTION = torch.tensor([0.15, 0.15, 0.10, 0.10]) / 2
_CONTACT = torch.tensor([0.35, 0.35, 0.25, 0.25]) / 2
_KEPT, _SLIPPED = 0.025, 0.25  # for a limb that stays put in a step; for one that slides off
_REFRESH, _FORESIGHT = 5, 0.12  # steps; s
_PULL = 0.2  # m, over which a candidate's attraction fades
_PHASE, _LONGEST = (-0.7, 0.35), 2 * FPS  # m of the base from an edge; steps of a climb that pay
_SLIDING = 0.3  # m/s


class Support:
    """Keeps each robot's candidates and contacts. No order of contacts is prescribed."""

    def __init__(self, lanes: Lanes, size: int, use_candidates: bool) -> None:
        self._lanes, self._clock = lanes, 0
        limbs = (HAND, KNEE) if use_candidates else ()
        self._candidates = {limb: Candidates(lanes.ground, limb) for limb in limbs}
        self._points, self._scores = (
            torch.zeros(size, 4, PER_LIMB, 3),
            torch.zeros(size, 4, PER_LIMB),
        )
        self._touched, self._spent = torch.zeros(size, 4, dtype=torch.bool), torch.zeros(size)

    def forget(self, ids: Tensor) -> None:
        self._scores[ids], self._touched[ids], self._spent[ids] = 0, False, 0

    def reward(self, state: State, body: Body, edge: Tensor) -> Tensor:
        """Return (N,) rewards for the step just taken towards each robot's `edge`."""
        climbing = self._phase_gate(state, edge)
        ends, speed = body.pos[:, LIMB_ENDS], body.vel[:, LIMB_ENDS]
        aloft = ends[..., 2] > (self._lanes.before + self._lanes.rise)[edge, None]
        touching = aloft & state.touching[:, MARKER_LINKS[LIMB_ENDS]]
        steady = speed[..., :2].norm(dim=-1) < _SLIDING
        slid_off = self._touched & ~touching & ~steady & (speed[..., 2] < 0)
        total = _KEPT * (self._touched & touching & steady) - _SLIPPED * slid_off
        self._touched = touching
        if self._candidates and len(ids := climbing.nonzero()[:, 0]):
            if self._clock % _REFRESH == 0:
                self._refresh(state, ends, ids)
            drawn = attraction(
                ends[ids] + _FORESIGHT * speed[ids], self._points[ids], self._scores[ids]
            )
            placed = torch.where(
                touching[ids], _CONTACT * self._quality(ends[ids]), _ATTRACTION * drawn
            )
            total[ids] += placed * self._scores[ids].any(dim=-1)
        self._clock += 1
        return total.sum(dim=1) * climbing

    def _phase_gate(self, state: State, edge: Tensor) -> Tensor:
        """Return who is at an edge that is worth leaning on, and has neither risen nor dawdled."""
        lanes, (x, _, z) = self._lanes, state.base_pos.T
        beyond, rise = x - lanes.x[edge], lanes.rise[edge]
        at_it = (rise >= HEIGHTS[0]) & (_PHASE[0] < beyond) & (beyond < _PHASE[1])
        self._spent = (self._spent + (beyond > -0.3)) * at_it
        return at_it & (z < lanes.before[edge] + rise + 0.6) & (self._spent < _LONGEST)

    def _refresh(self, state: State, ends: Tensor, ids: Tensor) -> None:
        headings = rotations.yaw(state.base_quat[ids])
        self._scores.zero_()
        for index, (limb, root, _) in enumerate(LIMBS):
            roots, tips = state.link_pos[ids, LINK_NAMES.index(root)], ends[ids, index]
            found = self._candidates[limb].in_reach(roots, tips, headings)
            self._points[ids, index], self._scores[ids, index] = found

    def _quality(self, ends: Tensor) -> Tensor:
        ground, (hands, knees) = self._lanes.ground, ends[..., :2].chunk(2, dim=1)
        return torch.cat([quality(ground, HAND, hands), quality(ground, KNEE, knees)], dim=1)


def attraction(ends: Tensor, points: Tensor, scores: Tensor) -> Tensor:
    """Return how near (..., 3) ends are to (..., K, 3) points, from 0 to 1, weighted by score.

    Nearer points count for more, so a limb is drawn to one hold and not to the gap between two.
    """
    closeness = ((points - ends[..., None, :]).norm(dim=-1) / -_PULL).exp()
    weights = scores * closeness**2
    return (weights * closeness).sum(-1) / (weights.sum(-1) + 1e-9)
