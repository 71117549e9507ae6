"""Motion capture files in, one human-motion type out."""

from mocap2e1.mocap.clip import CLIP_SUFFIXES, Clip, read_clip
from mocap2e1.mocap.options import ReadOptions

__all__ = ["CLIP_SUFFIXES", "Clip", "ReadOptions", "read_clip"]
