"""The stages joined up: clips in, entries of a library out. `mocap2e1 convert` calls this."""

from mocap2e1.cli.pipeline.conversion import convert
from mocap2e1.cli.pipeline.options import Budget, ClipOptions, ConvertOptions
from mocap2e1.cli.pipeline.outcome import Observer, Outcome
from mocap2e1.cli.pipeline.preview import describe_file
from mocap2e1.cli.pipeline.refinement import refine_entries

__all__ = [
    "Budget",
    "ClipOptions",
    "ConvertOptions",
    "Observer",
    "Outcome",
    "convert",
    "describe_file",
    "refine_entries",
]
