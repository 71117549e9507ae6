import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mocap2e1.human import JOINTS

from .builders import LIMBS, SMPL_JOINTS, TO_Y_UP, actor, error, read, refusal, saved, truth


@pytest.fixture
def names(tmp_path):
    return saved(tmp_path / "joints.txt", "\n".join(actor().names))


def npy(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    return tmp_path / "a.npy"


@pytest.mark.parametrize(
    "laid_out",
    [
        lambda a: a,
        lambda a: a.reshape(len(a), -1),
        lambda a: a.transpose(1, 2, 0)[None],
        lambda a: np.asfortranarray(a.astype(">f4")),
    ],
)
def test_an_array_reads_with_names_and_a_rate(tmp_path, names, laid_out):
    assert error(read(npy(tmp_path, laid_out(truth())), fps=50, skeleton=names)) < 1e-5


@pytest.mark.parametrize(
    "typed",
    [
        " ".join,
        ", ".join,
        json.dumps,
        str,
        lambda names: "\ufeff# my rig\r\n" + "\r\n\r\n".join(names).upper(),
        lambda names: "\n".join(f"Actor:{name}," for name in names),
        lambda names: "\n".join(f"{joint} = {index}" for index, joint in enumerate(JOINTS)),
        lambda names: "\n".join(JOINTS),
    ],
)
def test_the_names_may_be_typed_in_any_usual_way(tmp_path, typed):
    names = saved(tmp_path / "joints.txt", typed(actor().names))
    assert error(read(npy(tmp_path, truth()), fps=50, skeleton=names)) < 1e-5


def test_an_archive_may_bring_its_own_names_and_rate(tmp_path):
    np.savez(tmp_path / "a.npz", joints=truth(), joint_names=np.array(JOINTS, object), fps=50)
    assert error(read(tmp_path / "a.npz")) < 1e-5


def test_what_an_array_leaves_open_is_asked_for(tmp_path, names):
    path = npy(tmp_path, truth())
    assert "unknown skeleton" in refusal(path, fps=50) and "--skeleton" in refusal(path, fps=50)
    assert "--fps" in refusal(path, skeleton=names)
    assert "20 joints, but the list has 2" in refusal(path, skeleton=saved(names, "a\nb"))
    assert "is missing" in refusal(path, skeleton=tmp_path / "typo.txt")


def test_names_in_the_wrong_order_are_noticed(tmp_path, names):
    shuffled = truth()[:, np.random.default_rng(0).permutation(len(JOINTS))]
    assert "not a person's" in refusal(npy(tmp_path, shuffled), fps=50, skeleton=names)


def test_damage_is_named(tmp_path, names):
    def cause(path):
        return refusal(path, fps=50, skeleton=names)

    holed = truth().copy()
    holed[33, 1, 0] = np.nan
    assert "NaN values, first in frame 33" in cause(npy(tmp_path, holed))
    assert "single pose" in cause(npy(tmp_path, truth()[:1]))
    assert "single pose" in cause(npy(tmp_path, truth()[:0]))
    assert "shape (5, 20, 2)" in cause(npy(tmp_path, np.ones((5, 20, 2))))
    assert "not real numbers" in cause(npy(tmp_path, np.full((5, 20, 3), "a")))
    data = npy(tmp_path, truth()).read_bytes()
    assert "truncated" in cause(saved(tmp_path / "a.npy", data[:-100]))
    billion = data.replace(
        f"({len(truth())}, 20, 3), }}       ".encode(), b"(1000000000, 20, 3), }"
    )
    assert "(1000000000, 20, 3)" in cause(saved(tmp_path / "a.npy", billion))


def humanml_joints():
    """The walk with SMPL's 22 joints and Y up, starting above the origin."""
    joints = truth()[:, [JOINTS.index(joint or "spine") for joint in SMPL_JOINTS[:22]]]
    return (joints - joints[0, 0] * [1, 1, 0]) @ TO_Y_UP.as_matrix().T


def test_humanml3d_is_recognised_and_what_that_assumes_is_said(tmp_path):
    path = npy(tmp_path, humanml_joints())
    clip = read(path)
    assert clip.motion.duration == pytest.approx((len(truth()) - 1) / 20, abs=0.02)
    assert clip.decisions["rate"].startswith("assumed: 20 fps")
    assert clip.decisions["joint order"].startswith("assumed: SMPL's")
    expected = truth() - truth()[0, 0] * [1, 1, 0]
    assert error(read(path, fps=50), expected, [j for j in LIMBS if "hand" not in JOINTS[j]]) < 1e-5
    assert "--fps" in refusal(npy(tmp_path, humanml_joints() + 1))


def test_humanml3d_features_give_the_joints_back(tmp_path):
    joints = humanml_joints()
    expected = read(npy(tmp_path, joints)).motion.positions
    half_turns = np.linspace(0, 1, len(joints))
    facing = Rotation.from_rotvec(2 * half_turns[:, None] * [0, 1, 0]).as_matrix()
    features = np.zeros((len(joints), 263))
    features[:-1, 0] = np.diff(half_turns)
    features[:-1, 1:3] = np.einsum("tij,tj->ti", facing[1:], np.diff(joints[:, 0], axis=0))[:, ::2]
    features[:, 3] = joints[:, 0, 1]
    around = joints[:, 1:] - joints[:, :1] * [1, 0, 1]
    features[:, 4:67] = np.einsum("tij,tkj->tki", facing, around).reshape(-1, 63)
    assert error(read(npy(tmp_path, features)), expected) < 1e-6
