"""What may be asked of one link over a motion. Weights are per metre or radian of error."""

from typing import NamedTuple

from mocap2e1.units import Floats


class Aim(NamedTuple):
    """Point a unit vector of a link along a direction."""

    link: int
    vector: Floats  # (3,), in the link's axes
    target: Floats  # (T, 3)
    weight: Floats  # (T,)


class Reach(NamedTuple):
    """Bring a point of a link to a place. A place that is out of reach gives way."""

    link: int
    point: Floats  # (3,), in the link's frame
    target: Floats  # (T, 3)
    weight: Floats  # (T, 3), along each of the world's axes


class Rest(NamedTuple):
    """Hold the lowest point of a box on a plane, and keep it from slipping."""

    link: int
    centre: Floats  # (3,), in the link's frame
    half_size: Floats  # (3,)
    firm: bool  # whether this is a hard rule; if not, a plane that is out of reach is given up
    plane: Floats  # (T, 4)
    weight: Floats  # (T,): zero while the link is free
    travel: Floats  # (T, 3): how the centre should move on to the next frame while it is free
    grip: Floats  # (T,): the weight of slipping, or of straying from that travel
    twist: Floats  # (T,): the weight of turning on the spot from each frame to the next


class Stay(NamedTuple):
    """Keep a point of a link within the rim of the face that it rests on."""

    link: int
    point: Floats  # (3,), in the link's frame
    frames: slice
    rim: Floats  # (P, 4), as in `Hold`
    force: float  # with which the rim pushes back


Wish = Aim | Reach | Rest | Stay
