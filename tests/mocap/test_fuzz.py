"""Whatever is done to a file, it is read into finite positions or refused by name."""

import io
import os
import pickle
import random
import re

import numpy as np
import pytest
import torch

from mocap2e1.errors import FileError
from mocap2e1.human import JOINTS

from . import builders
from .builders import read, saved

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
ISOLATED = ["fbx", "c3d", "pkl", "pt"]  # each reading starts a process, so these get fewer rounds
KINDS = [
    "bvh",
    "foreign bvh",
    "amc",
    "asf",
    "trc",
    "glb",
    "gltf",
    "npy",
    "npz",
    "names",
    "map",
    *ISOLATED,
]
TOKENS = [
    *(b"", b"0", b"-1", b"1e38", b"1e-300", b"nan", b"inf", b"9" * 30, b"9" * 5000, b"{", b"}"),
    *(
        b"\n",
        b"\0",
        b"\xff",
        b"\xc2\xb2",
        b"null",
        b"[]",
        b"end",
        b"MOTION",
        b"root",
        b"#",
        b":",
        b"=",
    ),
]


def as_bytes(save, *arrays, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """For each clip, the files that make it up. The first is the one to damage."""
    person, joints = builders.actor(10), builders.truth()[::10]
    asf, amc = builders.acclaim_texts(person)
    bvh, names = builders.bvh_text(person.in_axes()), "\n".join(JOINTS)
    foreign = builders.bvh_text(person.named(f"b{n}" for n in range(len(JOINTS))))
    bone_map = "\n".join(f"{joint} = b{n}" for n, joint in enumerate(JOINTS))
    array = as_bytes(np.save, joints)
    c3d = builders.write_c3d(tmp_path_factory.mktemp("fuzz") / "a.c3d", *builders.markers(10), 10)
    smpl = builders.amass_fields(24, 10)
    tensors = {key: torch.tensor(value) for key, value in smpl.items() if key != "gender"}
    return {
        "fbx": {"a.fbx": builders.fbx_text(person)},
        "c3d": {"a.c3d": c3d.read_bytes()},
        "pkl": {"a.pkl": pickle.dumps(smpl)},
        "pt": {"a.pt": as_bytes(lambda stream: torch.save(tensors, stream))},
        "bvh": {"a.bvh": bvh},
        "foreign bvh": {"a.bvh": foreign},
        "amc": {"a.amc": amc, "a.asf": asf},
        "asf": {"a.asf": asf, "a.amc": amc},
        "trc": {"a.trc": builders.trc_text(*builders.markers(10), fps=10)},
        "glb": {"a.glb": builders.glb_bytes(*builders.gltf_parts(person))},
        "gltf": {"a.gltf": builders.gltf_text(*builders.gltf_parts(person))},
        "npy": {"a.npy": array, "a.txt": names},
        "npz": {"a.npz": as_bytes(np.savez_compressed, **smpl)},
        "names": {"a.txt": names, "a.npy": array},
        "map": {"a.txt": bone_map, "a.bvh": foreign},
    }


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        reach = rng.choice([150, 3000, len(data)])  # headers are short, and matter most
        at, size = rng.randrange(min(reach, len(data)) + 1), rng.choice([1, 4, 40, 400])
        head, tail = data[:at], data[at:]
        data = rng.choice(
            [
                head,
                head + tail[size:],
                head + tail[:size] + tail,
                head + rng.randbytes(min(size, 4)) + tail[min(size, 4) :],
                head + re.sub(rb"[\w.-]+", lambda _: rng.choice(TOKENS), tail, count=1),
                head + re.sub(rb"-?\d[\d.]*", lambda _: rng.choice(TOKENS[:9]), tail, count=1),
                head + re.sub(rb"\d", lambda _: b"%d" % rng.randrange(10), tail, count=size),
            ]
        )
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_damage_never_gives_a_traceback_or_nan(tmp_path, files, kind):
    paths = [saved(tmp_path / name, content) for name, content in files[kind].items()]
    clip = next(path for path in paths if path.suffix not in (".asf", ".txt"))
    options = {"skeleton": next((path for path in paths if path.suffix == ".txt"), None)}
    options["fps"] = 10 if clip.suffix in (".npy", ".amc") else None
    whole, rng, refused = paths[0].read_bytes(), random.Random(kind), 0
    read(clip, **options)
    rounds = ROUNDS // 15 if kind in ISOLATED else ROUNDS
    for _ in range(rounds):
        saved(paths[0], damaged(whole, rng))
        try:
            assert np.isfinite(read(clip, **options).motion.positions).all()
        except FileError as error:
            assert error.path == clip and str(error).isprintable() and len(str(error)) < 2000
            refused += 1
    assert refused > rounds / 10
