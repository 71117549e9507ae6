"""A run's folder: what it was asked to do, and how far it has come."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from mocap2e1.errors import FileError
from mocap2e1.library import write_atomically
from mocap2e1.robot import Robot
from mocap2e1.train.config import TrainConfig
from mocap2e1.units import Vec3

VERSION = 1
RECORD, CHECKPOINT, EPISODES = "run.json", "checkpoint.pt", "episodes"
PRETRAINED = Path(__file__).with_name("pretrained")


@dataclass(frozen=True)
class _Versioned:
    version: int


@dataclass(frozen=True)
class RunRecord(_Versioned):
    config: TrainConfig
    robot: Robot
    references: dict[str, list[str]]  # entry names, by terrain class
    steps: int = 0  # with those of the run that it started from
    minutes: float = 0.0  # spent so far
    figures: dict[str, float] = field(default_factory=dict)  # the latest that were logged
    courses: list[list[list[Vec3]]] = field(default_factory=list)  # the user's: solids' corners


def resolve(run: Path | str) -> Path:
    """Return a run's folder. `pretrained` is the shipped one, unless the user has one so named."""
    run = Path(run)
    return PRETRAINED if run == Path("pretrained") and not (run / RECORD).exists() else run


def is_run(path: Path | str) -> bool:
    return (resolve(path) / RECORD).is_file()


def read_record(run: Path | str) -> RunRecord:
    if not is_run(run):
        raise FileError(run, "this is not a training run", "Make one with `mocap2e1 train`")
    content = (resolve(run) / RECORD).read_bytes()
    try:
        if (version := msgspec.json.decode(content, type=_Versioned).version) > VERSION:
            raise FileError(run, f"this run has format version {version}", "Upgrade mocap2e1")
        return msgspec.json.decode(content, type=RunRecord)
    except msgspec.DecodeError as error:
        raise FileError(Path(run, RECORD), f"this file is damaged ({error})") from error


def write_record(run: Path, record: RunRecord) -> None:
    write_atomically(run / RECORD, msgspec.json.format(msgspec.json.encode(record)))


def describe_run(path: Path | str) -> dict[str, object]:
    """Return what a run holds, as plain values."""
    record = msgspec.to_builtins(read_record(path))
    del record["robot"]
    return record | {"courses": len(record["courses"])}
