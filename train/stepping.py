"""How finely each robot is simulated in training."""

import torch
from torch import Tensor

from mocap2e1.sim.engine import COARSE_SUBSTEPS, SUBSTEPS
from mocap2e1.train.guide import Guide
from mocap2e1.train.lanes import Lanes

_THRUST = (-16, 3)  # frames from a leap's liftoff
_FINEST_SUBSTEPS, _FINEST_EVERY = 10, 3  # the latter is odd, since every second robot is late


def substeps(guide: Guide, lanes: Lanes, coarse_share: float) -> Tensor:
    """Return each robot's physics steps for the next control step.

    A walk bears coarse ones. The height of a leap depends on the step, so a policy that knew only
    one would fall short in other simulators: some robots push off at the runner's 2 ms.
    """
    ids, since = torch.arange(len(guide.edge)), guide.since_liftoff
    moving = guide.following & (guide.edge != Lanes.OPEN)
    thrusting = moving & (lanes.rise[guide.edge] > 0) & (since >= _THRUST[0]) & (since < _THRUST[1])
    usual = torch.where(moving | (ids >= coarse_share * len(ids)), SUBSTEPS, COARSE_SUBSTEPS)
    return torch.where(thrusting & (ids % _FINEST_EVERY == 0), _FINEST_SUBSTEPS, usual)
