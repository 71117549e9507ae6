"""Lead robots through the references, at their own pace. The actor is told none of this.

A robot walks freely until it reaches the place from which the move for the next edge sets off.
It then follows that move, fitted to the edge, and is free again.
"""

import torch
from torch import Tensor

from mocap2e1.refine.body import Body
from mocap2e1.refine.reward import is_lost
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.references import References

FREE = -1
"""The frame of a robot that follows no reference."""

_PACES = torch.arange(4)  # frames that one step may advance by
_PACE_COSTS = torch.tensor([4e-3, 0, -0.7e-3, -1e-3])  # hurry through pauses, and do not linger
_LAUNCH_WINDOW, _CHAINED_WINDOW = 0.005, 0.12  # m; the latter straight after another move
_SETTLING = 6  # frames after touchdown
_MOST_DRIFT, _MOST_LIMB_ERROR = 0.4, 0.55  # m


class Guide:
    """Each robot's next or present `edge`, and the `frame` that it follows `until` another."""

    def __init__(self, references: References, lanes: Lanes, size: int) -> None:
        self._references, self._lanes = references, lanes
        self._signatures = _signature(references.body)
        self.edge = torch.full((size,), Lanes.OPEN)
        self.frame, self.until = torch.full((2, size), FREE)
        self._shift = torch.zeros(size, 3)
        self.memory = [self.edge, self.frame, self.until, self._shift]

    @property
    def following(self) -> Tensor:
        return self.frame != FREE

    @property
    def since_liftoff(self) -> Tensor:
        """Frames of each robot's move, negative before its feet leave the ground."""
        return self.frame - self._lanes.liftoff[self.edge]

    @property
    def leaping(self) -> Tensor:
        """Who is between lifting off for a step up and having settled on it."""
        lanes, edge = self._lanes, self.edge
        aloft = (self.since_liftoff >= 0) & (self.frame < lanes.touchdown[edge] + _SETTLING)
        return aloft & (lanes.rise[edge] > 0)

    def follow(self, ids: Tensor, frames: Tensor, until: Tensor, shift: Tensor) -> None:
        self.frame[ids], self.until[ids], self._shift[ids] = frames, until, shift

    def follow_move(self, ids: Tensor, frames: Tensor, y: Tensor, to_its_end: bool) -> None:
        """Have robots follow the moves of their edges, from as near to `y` as is safe."""
        lanes, edge = self._lanes, self.edge[ids]
        shift = lanes.shift[edge]
        shift[:, 1] = lanes.safe_y(edge, y) - self._references.state.base_pos[frames, 1]
        self.follow(ids, frames, (lanes.end if to_its_end else lanes.finish)[edge], shift)

    def offset(self) -> Tensor:
        """Return (N, 3) vectors from the references' places to the robots'.

        What an edge is higher than its move's is made up in the air.
        """
        offset = self._shift.clone()
        offset[:, 2] += self.flown() * self._lanes.extra_rise[self.edge]
        return offset

    def flown(self) -> Tensor:
        """Return the share of its move's flight that each robot has behind it."""
        flight = self._lanes.touchdown[self.edge] - self._lanes.liftoff[self.edge]
        return (self.since_liftoff / flight.clamp(min=1)).clamp(0, 1)

    def goal(self) -> Body:
        goal = self._references.body.rows(self.frame.relu())
        return goal._replace(pos=goal.pos + self.offset()[:, None])

    def advance(self, body: Body) -> Tensor:
        """Move each follower on to the frame that it is most like. Return how many frames.

        A leap up keeps the reference's time, or one that falls short would only look late.
        """
        ahead = torch.minimum(self.frame[:, None] + _PACES, self.until[:, None]).relu()
        own = _signature(body._replace(pos=body.pos - self.offset()[:, None]))
        unlike = (self._signatures[ahead] - own[:, None]).square_().sum(-1)
        pace = torch.where(self.leaping, 1, (unlike + _PACE_COSTS).argmin(dim=1) * self.following)
        self.frame.copy_(torch.minimum(self.frame + pace, self.until.clamp(min=0)))
        return pace

    def release(self) -> Tensor:
        """Free those whose reference has ended. Return who they are."""
        done = self.following & (self.frame >= self.until)
        self.frame[done] = FREE
        return done

    def launch(self, place: Tensor, willing: Tensor, chained: Tensor, to_its_end: bool) -> None:
        """Start the moves of `willing` robots whose (N, 3) bases have come to the place."""
        window = torch.where(chained, _CHAINED_WINDOW, _LAUNCH_WINDOW)
        there = place[:, 0] > self._lanes.launch_x[self.edge] - window
        if len(ids := (there & willing & ~self.following).nonzero()[:, 0]):
            self.follow_move(ids, self._lanes.launch[self.edge[ids]], place[ids, 1], to_its_end)


def is_astray(body: Body, goal: Body) -> Tensor:
    return is_lost(body, goal, _MOST_DRIFT, _MOST_LIMB_ERROR)


def _signature(body: Body) -> Tensor:
    """Return rows whose distance says how far apart in a motion two states are."""
    centre = body.pos[:, -1]
    limbs = body.pos[:, :-1] - centre[:, None]
    return torch.cat([limbs.flatten(1), centre, 0.1 * body.vel.flatten(1)], dim=1)
