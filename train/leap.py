"""What would spoil a leap, up or down, and a bonus for going up. A fall comes too late to teach."""

import torch
from torch import Tensor

from mocap2e1.refine.body import Body
from mocap2e1.robot import JOINT_NAMES
from mocap2e1.sim.state import State
from mocap2e1.train.guide import Guide
from mocap2e1.train.lanes import Lanes

_TOES, _HANDS, _KNEES, _ELBOWS = slice(2), slice(4, 6), slice(6, 8), slice(8, 10)
_HEAD, _ANKLES = 10, [JOINT_NAMES.index(f"{side}_leg_ankle_pitch_joint") for side in "lr"]
_BONUS = 5.0  # for each metre of rise and step. It outweighs the costs, or robots would wait
_ASCENT, _KNEELING = 12, 50  # frames after liftoff, at which each is over
_DESCENT = (4, 40)  # frames after liftoff, between which a leap down must keep its poise
_SPARE, _FORESIGHT = 0.02, 0.3  # m; s
_WIDEST = 0.26  # m from the middle to a hand, so that a narrow platform bears both
_BERTH = 0.12  # m between a rising forearm's axis and the obstacle
_POISE = 0.1  # m that some limbs should be ahead of the centre of mass, on the top
_BRACING = 6.0  # N m that an ankle should press down with, so that it brakes the impact
_WALL_ROOM = 0.06  # m farther than its move that a leap down should go
_ALONG_THE_FOREARM = torch.linspace(0, 1, 5)[:, None]


def leap_reward(guide: Guide, lanes: Lanes, body: Body, goal: Body) -> Tensor:
    """Return (N,) rewards. The faults are in metres."""
    edge = guide.edge
    rise, since = lanes.rise[edge], guide.since_liftoff
    corner = torch.stack([lanes.x[edge], lanes.before[edge] + rise], dim=1)
    stance = (goal.pos - body.pos)[:, _TOES, 0].abs().mean(1).clamp(max=0.2)
    aside = lanes.side_step(edge, body.pos[:, -1, 1]).abs().clamp(max=0.3)
    around = (
        2.4 * stance * (since < -5)
        + 2 * aside * (since < 0)
        + 80 * _snagging(body, corner) * (since.abs() < 8)
        + 20 * _tipping(body) * ((since >= _ASCENT) & (since < _KNEELING))
    )
    unflown = (1 - guide.flown()) * lanes.extra_rise[edge]
    faults = _flight(body, goal, unflown) + _landing(body, goal) * (since >= _ASCENT)
    return (_BONUS * rise - 5.6 * faults) * guide.leaping - around * (guide.following & (rise > 0))


def drop_cost(guide: Guide, lanes: Lanes, state: State, body: Body, goal: Body) -> Tensor:
    """Return (N,) costs of a leap down that would sit back on the wall, or land on slack ankles."""
    edge, behind = guide.edge, goal.pos[..., 0] - body.pos[..., 0]
    since, until = guide.since_liftoff, lanes.touchdown[edge] - guide.frame
    lean = (behind[:, _HEAD] - behind[:, _TOES].mean(1)).abs().clamp(max=0.5)
    too_short = (_shortfall(body, goal) + _WALL_ROOM).clamp(0, 0.3)
    slack = (1 - state.torque[:, _ANKLES] / _BRACING).clamp(0, 2).mean(1)
    flying, landing = (since >= _DESCENT[0]) & (since < _DESCENT[1]), (until >= 0) & (until < 7)
    return (-lanes.rise[edge]).relu() * ((7 * lean + 3 * too_short) * flying + slack * landing)


def _tipping(body: Body) -> Tensor:
    """Return how much too near the centre of mass is to passing the foremost pair of limbs."""
    pairs = torch.stack([body.pos[:, pair, 0].mean(1) for pair in (_TOES, _HANDS, _KNEES)])
    return (body.pos[:, -1, 0] + _POISE - pairs.amax(0)).clamp(0, 0.2)


def _snagging(body: Body, corner: Tensor) -> Tensor:
    """Return how much too near the forearms are to the obstacle, whose (N, 2) corner is in x, z."""
    elbows, hands = body.pos[:, _ELBOWS, None, ::2], body.pos[:, _HANDS, None, ::2]
    ahead, above = (elbows.lerp(hands, _ALONG_THE_FOREARM) - corner[:, None, None]).unbind(-1)
    clearance = torch.hypot((-ahead).relu(), above.relu()).amin(-1)
    return (_BERTH - clearance).relu().mean(1)


def _flight(body: Body, goal: Body, unflown: Tensor) -> Tensor:
    """Return by how much a flight is too low, too short and out of pose."""
    behind = goal.pos - body.pos
    too_low = _apex(goal) + unflown + _SPARE - _apex(body)
    pose = (behind - behind[:, -1:]).norm(dim=-1).clamp(max=0.3).mean(1)
    return too_low.clamp(0, 0.2) + _shortfall(body, goal).clamp(0, 0.3) + pose


def _shortfall(body: Body, goal: Body) -> Tensor:
    """Return how far behind the move's the centre of mass is about to be."""
    return (goal.pos - body.pos)[:, -1, 0] + _FORESIGHT * (goal.vel - body.vel)[:, -1, 0]


def _landing(body: Body, goal: Body) -> Tensor:
    """Return by how much the knees will not clear the edge, and the hands come down amiss."""
    behind = goal.pos - body.pos
    short, low = (behind[:, _KNEES, ::2] + _SPARE).clamp(0, 0.2).mean(1).T
    wide = (body.pos[:, _HANDS, 1] - body.pos[:, -1:, 1]).abs() - _WIDEST
    hands = (0.5 * behind[:, _HANDS, 0].abs() + 1.3 * wide.relu()).clamp(max=0.6).mean(1)
    return 0.5 * short + low + hands


def _apex(body: Body) -> Tensor:
    """Return how high the centre of mass would fly from here."""
    return body.pos[:, -1, 2] + body.vel[:, -1, 2].relu().square() / (2 * 9.81)
