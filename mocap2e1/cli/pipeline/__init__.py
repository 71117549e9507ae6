"""The stages joined up: clips in, entries of a library out. `mocap2e1 convert` calls this."""

from mocap2e1.cli.pipeline.conversion import convert
from mocap2e1.cli.pipeline.options import Budget, ConvertOptions
from mocap2e1.cli.pipeline.outcome import Observer, Outcome
from mocap2e1.cli.pipeline.refinement import refine_entries

__all__ = ["Budget", "ConvertOptions", "Observer", "Outcome", "convert", "refine_entries"]
