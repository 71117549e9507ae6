"""The motion library: a plain folder with one subfolder per motion."""

from mocap2e1.library.entry import Entry, Failure, Source, Verdict
from mocap2e1.library.files import write_atomically, write_folder
from mocap2e1.library.folder import is_library
from mocap2e1.library.library import Curation, Library, locate
from mocap2e1.library.summary import Damaged, Status, Summary, readable

__all__ = [
    "Curation",
    "Damaged",
    "Entry",
    "Failure",
    "Library",
    "Source",
    "Status",
    "Summary",
    "Verdict",
    "is_library",
    "locate",
    "readable",
    "write_atomically",
    "write_folder",
]
