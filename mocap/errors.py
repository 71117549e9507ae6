"""The error that every step of reading raises."""

from collections.abc import Iterable

from mocap2e1.errors import UserError

EXPORT_AGAIN = "Export the clip again"


class ClipError(UserError):
    """A clip cannot be read. `read_clip` adds the file's name, and raises it as a `FileError`."""

    def __init__(self, cause: str, remedy: str = EXPORT_AGAIN) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy


def shown(text: object, most: int = 60) -> str:
    """Return text from a file, short and free of control characters, for use in a message."""
    short = "".join(char if char.isprintable() else "?" for char in str(text)[: most + 1])
    return short if len(short) <= most else short[:most] + "..."


def listed(names: Iterable[object], most: int = 24) -> str:
    """Return the first few names, for use in a message."""
    every = list(names)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(map(shown, every[:most])) + rest
