"""The command line: a table of commands, each imported only when it is called.

A command is a module with a typed function `run`, whose parameters and docstring become its options
and its help. It returns the exit status, or None for success. A command with verbs of its own has a
dict `VERBS` of such functions instead, and the first is its default.
"""

import logging
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType

from mocap2e1.errors import UserError

COMMANDS = {
    "convert": ("convert", "turn mocap clips into physical E1 motions, filed in a library"),
    "inspect": ("inspect", "show what a clip, library, entry or run holds"),
    "library": ("library", "list, check and curate a library"),
    "view": ("view", "look at motions in the browser"),
    "render": ("render", "write a video, a gif or a contact sheet"),
    "train": ("train", "train a policy on a library"),
    "eval": ("evaluate", "score a policy on a course"),
    "ablate": ("ablate", "train and score the paper's ablations at one budget"),
    "export": ("export", "write motions for other tools, or a policy for the robot"),
    "demo": ("demo", "run the whole pipeline on a walk of our own"),
}
"""Each command's module in this package, and its line of help."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. The user's faults give no traceback."""
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except SystemExit as stop:  # help, or a wrong option
        return int(stop.code or 0)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return status


def _dispatch(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name in ("-h", "--help"):
        print(_overview())
        return 0
    if name == "--version":
        from importlib.metadata import version

        print(f"mocap2e1 {version('mocap2e1')}")
        return 0
    if name not in COMMANDS:
        print(
            f"error: there is no command {name!r}.\n\n" * bool(name) + _overview(), file=sys.stderr
        )
        return 2
    return _call(name, import_module(f"{__name__}.{COMMANDS[name][0]}"), argv[1:]) or 0


def _call(name: str, module: ModuleType, arguments: list[str]) -> int | None:
    import tyro

    os.environ["MUJOCO_GL"] = "disable"  # nothing here uses OpenGL, which MuJoCo loads on import
    if os.environ.get("MOCAP2E1_DEBUG"):
        logging.basicConfig()
        logging.getLogger("mocap2e1").setLevel(logging.DEBUG)
    function: Callable[..., int | None]
    if verbs := getattr(module, "VERBS", None):
        if not arguments or arguments[0] in ("-h", "--help"):
            lines = {verb: run.__doc__.splitlines()[0] for verb, run in verbs.items()}
            print(_menu(f"mocap2e1 {name}", "VERB", module.__doc__ or "", lines))
            return 0 if arguments else 2
        verb = arguments.pop(0) if arguments[0] in verbs else next(iter(verbs))
        name, function = f"{name} {verb}", verbs[verb]
    else:
        function = module.run
    style = (tyro.conf.OmitArgPrefixes, tyro.conf.DisallowNone)
    return tyro.cli(function, prog=f"mocap2e1 {name}", args=arguments, config=style)


def _overview() -> str:
    about = "Turn human mocap into parkour skills for the Noetix E1 humanoid."
    return _menu("mocap2e1", "COMMAND", about, {name: line for name, (_, line) in COMMANDS.items()})


def _menu(program: str, word: str, about: str, choices: dict[str, str]) -> str:
    rows = "\n".join(f"  {name:<9}{line}" for name, line in choices.items())
    return (
        f"usage: {program} {word} ...\n\n{about}\n\n{rows}\n\n"
        f"`{program} {word} --help` shows its options."
    )
