"""Which of a file's bones are which joints of a person."""

from mocap2e1.mocap.skeleton.paths import joint_paths

__all__ = ["joint_paths"]
