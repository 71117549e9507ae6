"""Joint centres from markers on the skin."""

from mocap2e1.mocap.markers.centres import joint_centres

__all__ = ["joint_centres"]
