import pickle
from collections import defaultdict

import numpy as np
import pytest
import smplx
import torch
from scipy.sparse import csc_matrix
from scipy.spatial.transform import Rotation

from mocap2e1.human import JOINTS

from .builders import (
    SMPL_JOINTS,
    SMPL_PARENTS,
    TO_Y_UP,
    amass_fields,
    error,
    read,
    refusal,
    saved,
    smpl_rest_joints,
    truth,
)


def npz(tmp_path, **fields):
    np.savez(tmp_path / "a.npz", **{k: v for k, v in fields.items() if v is not None})
    return tmp_path / "a.npz"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return read(npz(tmp_path_factory.mktemp("smpl"), **amass_fields()))


def small_model(joints=24, size=1.0):
    """A body with one vertex at each joint, which the first shape coefficient makes larger."""
    rest = smpl_rest_joints()[
        [*range(22), *[22] * ((joints - 22) // 2), *[23] * (joints // 2 - 11)]
    ]
    rest = size * np.vstack([rest, rest[-1:]])[:joints] + [0, -0.2, 0.03]
    shapes = np.random.default_rng(0).normal(0, 0.002, (joints, 3, 10))
    shapes[..., 0] = 0.05 * rest
    return {
        "v_template": rest,
        "shapedirs": shapes,
        "J_regressor": np.eye(joints),
        "posedirs": np.zeros((joints, 3, 9 * (joints - 1))),
        "weights": np.eye(joints),
        "kintree_table": np.array([SMPL_PARENTS, range(24)]),
        "f": np.array([[0, 1, 2]]),
    }


def test_without_a_body_model_the_motion_is_kept_on_our_own_skeleton(plain):
    assert error(plain) < 0.12
    assert "built-in skeleton" in plain.decisions["body"]


def test_our_skeleton_grows_with_the_stride(tmp_path):
    def size(factor):
        fields = amass_fields()
        clip = read(npz(tmp_path, **fields | {"trans": factor * fields["trans"]}))
        return np.linalg.norm(clip.motion.joint("l_hip") - clip.motion.joint("l_knee"), axis=1)[0]

    assert size(1.0) / size(0.87) == pytest.approx(1 / 0.87, rel=0.02)


@pytest.mark.parametrize("joints", [22, 24, 55])
def test_every_model_of_the_family_reads_alike(tmp_path, plain, joints):
    assert error(read(npz(tmp_path, **amass_fields(joints))), plain.motion.positions) < 1e-6


def test_the_rate_is_read_under_either_key_and_never_guessed(tmp_path, plain):
    fields = amass_fields() | {"mocap_framerate": None}
    for key in ("mocap_framerate", "mocap_frame_rate"):
        assert len(read(npz(tmp_path, **fields | {key: 50.00001})).motion) == len(plain.motion)
    assert "no frame rate" in refusal(npz(tmp_path, **fields))
    assert len(read(tmp_path / "a.npz", fps=50).motion) == len(plain.motion)
    both = npz(tmp_path, **fields | {"mocap_framerate": 60, "mocap_frame_rate": 120})
    assert "disagree" in refusal(both)
    assert len(read(both, fps=50).motion) == len(plain.motion)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"poses": None, "trans": None}, "a body shape but no poses"),
        ({"trans": None}, "no translation"),
        ({"trans": np.zeros((3, 3))}, "translation of shape (3, 3)"),
        ({"poses": np.full((9, 72), np.nan)}, "NaN"),
        ({"poses": np.zeros((9, 30))}, "10 joints"),
    ],
)
def test_damage_is_named(tmp_path, changes, cause):
    assert cause in refusal(npz(tmp_path, **amass_fields() | changes))


def test_a_body_model_gives_the_joints_that_smplx_gives(tmp_path):
    model = small_model() | {"J_regressor": csc_matrix(np.eye(24))}
    path = saved(tmp_path / "SMPL_FEMALE.pkl", pickle.dumps(model, protocol=2))
    fields = amass_fields(24) | {"betas": np.linspace(2, -1, 10)}
    clip = read(npz(tmp_path, **fields), body_model=path, floor=0)

    body = smplx.SMPL(str(path), vertex_ids=defaultdict(int), dtype=torch.float64)
    poses, betas = torch.tensor(fields["poses"]), torch.tensor(fields["betas"])
    joints = body(
        betas.expand(len(poses), -1), poses[:, 3:], poses[:, :3], torch.tensor(fields["trans"])
    )
    for index, joint in enumerate(SMPL_JOINTS[:22]):
        if joint[:2] in ("l_", "r_"):
            expected = joints.joints[:, index].detach().numpy()
            assert clip.motion.joint(joint) == pytest.approx(expected, abs=1e-5)


def test_a_folder_of_models_gives_the_clips_kind_and_gender(tmp_path):
    for name, joints, size in [
        ("smplh/female/model.npz", 52, 1.0),
        ("smplh/male/model.npz", 52, 1.1),
        ("smplx/SMPLX_FEMALE.npz", 55, 0.9),
    ]:
        (tmp_path / "models" / name).parent.mkdir(parents=True)
        np.savez(tmp_path / "models" / name, **small_model(joints, size))
    clip = read(npz(tmp_path, **amass_fields()), body_model=tmp_path / "models")
    assert error(clip, truth() + np.array([0, -0.2, 0])) < 0.01
    clip = read(npz(tmp_path, **amass_fields(55)), body_model=tmp_path / "models")
    assert clip.decisions["body"].startswith("SMPLX_FEMALE.npz")
    assert "does not exist" in refusal(tmp_path / "a.npz", body_model=tmp_path / "typo.npz")
    assert "v_template" in refusal(tmp_path / "a.npz", body_model=tmp_path / "a.npz")


def seen_from(turn):
    """The walk's (T, 24, 3) poses and its translation, in other axes."""
    fields = amass_fields(24)
    poses = fields["poses"].reshape(-1, 24, 3)
    poses[:, 0] = (turn * Rotation.from_rotvec(poses[:, 0])).as_rotvec()
    return poses, turn.apply(fields["trans"])


def camera(tilt):
    return seen_from(Rotation.from_euler("x", 90, degrees=True) * Rotation.from_euler("y", tilt))


def test_gvhmrs_world_is_read_and_not_its_camera(tmp_path, plain):
    def parameters(poses, translation):
        poses = torch.tensor(poses[:, :22]).float().flatten(1)  # its slices share one storage
        return {
            "global_orient": poses[:, :3],
            "body_pose": poses[:, 3:],
            "transl": torch.tensor(translation),
        }

    world = parameters(*seen_from(TO_Y_UP))
    results = {"smpl_params_incam": parameters(*camera(0.5)), "smpl_params_global": world}
    torch.save(results | {"net_outputs": {"pred_smpl_params_global": world}}, tmp_path / "a.pt")
    assert error(read(tmp_path / "a.pt", fps=50), plain.motion.positions) < 1e-5
    assert "--fps" in refusal(tmp_path / "a.pt")


def test_whams_people_are_told_apart(tmp_path, plain):
    joblib = pytest.importorskip("joblib")
    people = defaultdict(dict)
    for number in np.arange(2):
        people[number]["pose"], people[number]["trans"] = camera(0.5)
        poses, translation = seen_from(TO_Y_UP)
        people[number] |= {"pose_world": poses, "trans_world": translation + 1 - number}
    joblib.dump(people, tmp_path / "wham_output.pkl")
    assert "2 people: 0, 1" in refusal(tmp_path / "wham_output.pkl", fps=50)
    clip = read(tmp_path / "wham_output.pkl", fps=50, subject="1")
    assert error(clip, plain.motion.positions) < 1e-5


def test_a_cameras_axes_serve_only_if_it_was_level(tmp_path):
    def save(poses, translation):
        matrices = Rotation.from_rotvec(poses.reshape(-1, 3)).as_matrix().reshape(-1, 24, 3, 3)
        np.save(tmp_path / "a.npy", {"pred_rotmat": matrices, "pred_trans": translation[:, None]})
        return tmp_path / "a.npy"

    heads = read(save(*camera(0)), fps=50).motion.positions[:, JOINTS.index("head"), 2]
    assert heads.min() > 1.4
    assert "tilted camera" in refusal(save(*camera(0.4)), fps=50)
