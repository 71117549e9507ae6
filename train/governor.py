"""Keep the ankles from snapping past their speed limit as a jump leaves the ground or lands.

An ankle pushes with all its torque until the foot is unloaded, and then reaches whatever speed its
target's lead allows within a few milliseconds: too soon for the policy to react. A foot is
unloaded as its knee straightens, so the lead has to wane with the knee's bend. A landing flings the
toes up, and the motor must not add to that.
"""

import torch
from torch import Tensor

from mocap2e1.robot import JOINT_NAMES
from mocap2e1.units import DT

_LEAD_PER_BEND, _LEAST_LEAD = 0.93, 0.8  # rad for each rad of the knee; rad
_MOST_LIFT = 0.7  # rad of lead that raises the toes
_IS_ANKLE = torch.tensor(["ankle_pitch" in name for name in JOINT_NAMES])
_ITS_KNEE = torch.tensor([JOINT_NAMES.index(n.replace("ankle_pitch", "knee")) for n in JOINT_NAMES])


def target_range(joint_pos: Tensor, joint_vel: Tensor, late: Tensor) -> tuple[Tensor, Tensor]:
    """Return (N, 23) bounds on joint targets that will act (N, 1) control steps `late`."""
    angles = joint_pos + late * DT * joint_vel
    lead = (_LEAD_PER_BEND * angles[:, _ITS_KNEE]).clamp(min=_LEAST_LEAD)
    lowest = torch.where(_IS_ANKLE, angles - _MOST_LIFT, -torch.inf)
    return lowest, torch.where(_IS_ANKLE, angles + lead, torch.inf)
