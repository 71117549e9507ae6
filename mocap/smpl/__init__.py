"""Motions that are stored as the parameters of SMPL, SMPL-H or SMPL-X."""

from mocap2e1.mocap.smpl.parameters import has_poses, read_smpl

__all__ = ["has_poses", "read_smpl"]
