"""Contact sheets and videos, drawn on the CPU with no display and no OpenGL."""
