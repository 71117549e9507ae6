"""The two kinds of file that `--skeleton` takes: a list of joint names, and a bone map."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from mocap2e1.human import JOINTS
from mocap2e1.mocap.errors import ClipError, listed, shown

_MOST_BYTES = 1_000_000
_JOINT = "|".join(JOINTS)
_PAIRS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"([^=]+)=([^=]+)",
        rf"({_JOINT})\s*[:,;\s]([^,;]+)",
        rf"([^,;]+)[:,;\s]({_JOINT})",
    )
]
_WRAPPING = " \t\"',;[]"


def read_names(path: Path | None) -> list[str] | None:
    """Return the names in a list, or `None` if the file is something else."""
    content = _read(path)
    return content if isinstance(content, list) else None


def read_bone_map(path: Path | None, names: Sequence[str]) -> dict[str, int]:
    """Return the index in `names` that a bone map gives to each of its keys.

    A key is one of `JOINTS`, or a name that the reader knows, such as "LeftFoot" or "LASI".
    """
    content = _read(path)
    if path is None or not isinstance(content, dict):
        return {}
    spellings = [(name.rpartition(":")[2].casefold(), name.casefold(), name) for name in names]
    index = {each[kind]: bone for kind in range(3) for bone, each in enumerate(spellings)}
    found = {}
    for key, name in content.items():
        backwards = name.lower() in JOINTS or name.casefold() not in index
        if backwards and key.casefold() in index and key.lower() not in JOINTS:
            key, name = name, key
        if name.casefold() not in index:
            cause = f"{path.name} maps {shown(key)} to '{shown(name)}', which is not in this clip"
            raise ClipError(cause, f"Use one of {listed(names, 60)}")
        found[key.lower() if key.lower() in JOINTS else key] = index.get(
            name, index[name.casefold()]
        )
    return found


def _read(path: Path | None) -> list[str] | dict[str, str] | None:
    if path is None or path.suffix.lower() == ".asf":
        return None
    if not path.is_file() or not 0 < path.stat().st_size <= _MOST_BYTES:
        cause = f"the skeleton file {path} is missing, empty or over {_MOST_BYTES // 10**6} MB"
        raise ClipError(cause, "Give --skeleton a list of joint names or a bone map")
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if path.suffix.lower() == ".json" or text.startswith("{"):
        return _from_json(path, text)
    lines = [line.strip(_WRAPPING) for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if len(lines) == 1 or any(line.count("=") > 1 for line in lines):
        separator = "[,;\t]" if re.search("[,;\t=]", lines[0]) else " +"
        lines = [part.strip(_WRAPPING) for line in lines for part in re.split(separator, line)]
    pairs = [pair for line in lines if (pair := _pair(line))]
    return dict(pairs) if len(pairs) > len(lines) / 2 else [line for line in lines if line]


def _pair(line: str) -> tuple[str, str] | None:
    plain = line.replace('"', "")[:300]
    match = next(filter(None, (pattern.fullmatch(plain) for pattern in _PAIRS)), None)
    if match is None or (match[2].lower() in JOINTS and f"{match[1]}:{match[2]}" == plain):
        return None  # "Actor:Head" is one name
    return match[1].strip(_WRAPPING + ":"), match[2].strip(_WRAPPING)


def _from_json(path: Path, text: str) -> list[str] | dict[str, str]:
    remedy = 'Write ["Hips", "Spine", ...] or {"l_hip": "LeftUpLeg", ...}'
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ClipError(f"the skeleton file {path} is not JSON ({error})", remedy) from None
    values = list(content.values()) if isinstance(content, dict) else content
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ClipError(f"the skeleton file {path} holds something other than names", remedy)
    return content
