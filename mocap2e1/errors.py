"""Errors that the user can act on."""

from pathlib import Path


class UserError(Exception):
    """The input or the request is at fault. The command line prints this without a traceback."""


class FileError(UserError):
    """A file cannot be used. The message names it, the cause and, if there is one, the remedy."""

    def __init__(self, path: Path | str, cause: str, remedy: str = "") -> None:
        super().__init__(path, cause, remedy)
        self.path, self.cause, self.remedy = Path(path), cause, remedy

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}." + (f" {self.remedy}." if self.remedy else "")
