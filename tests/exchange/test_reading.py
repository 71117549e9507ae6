import json
import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mocap2e1.errors import FileError
from mocap2e1.exchange import FORMATS, export_entry, is_robot_motion, read_motion
from mocap2e1.library import Library
from mocap2e1.robot import JOINT_NAMES, e1


def exported(entry, format, folder, **options):
    path = export_entry(entry, format, folder, **options)
    return path / "motion.npz" if format == "mujoco" else path


def rewritten(path, **changes):
    """Change an npz's arrays. None drops one."""
    arrays = dict(np.load(path)) | changes
    np.savez(path, **{key: array for key, array in arrays.items() if array is not None})
    return path


@pytest.fixture
def table(dance):
    return dance.motion.qpos[:, [0, 1, 2, 4, 5, 6, 3, *range(7, 30)]]


@pytest.fixture
def read_table(tmp_path):
    def read(table, **options):
        np.savetxt(tmp_path / "table.csv", table, delimiter=",")
        return read_motion(tmp_path / "table.csv", **{"fps": 50} | options)

    return read


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_reads_back(dance, tmp_path, format):
    for waist_roll in {False, format != "mujoco"}:
        path = exported(dance, format, tmp_path, waist_roll=waist_roll)
        assert is_robot_motion(path)
        back = read_motion(path)
        assert_allclose(back.motion.qpos, dance.motion.qpos, atol=1e-3 if "csv" in format else 1e-6)
        assert waist_roll or back.decisions["format"] == format
        assert ("assumed" in back.decisions["rate"]) == ("csv" in format)


@pytest.mark.parametrize("format", FORMATS)
def test_the_terrain_comes_back_too(physical_entry, tmp_path, format):
    back = read_motion(exported(physical_entry, format, tmp_path))
    assert_allclose(back.terrain.height([(1.29, 0.49), (1.31, 0)]), [0.3, 0], atol=1e-6)
    assert_allclose(back.motion.qpos[0], physical_entry.motion.qpos[0], atol=1e-6)


@pytest.mark.parametrize("waist_roll", [False, True])
@pytest.mark.parametrize("format", ["mjlab", "noetix-mimic"])
def test_without_names_the_bodies_tell_the_order(dance, tmp_path, format, waist_roll):
    path = exported(dance, format, tmp_path, waist_roll=waist_roll)
    back = read_motion(rewritten(path, joint_names=None, body_names=None))
    assert back.decisions["format"] == format
    assert_allclose(back.motion.qpos, dance.motion.qpos, atol=1e-6)


def test_names_are_followed_in_any_order(dance, tmp_path):
    file = np.load(path := exported(dance, "mjlab", tmp_path))
    keys = ("joint_pos", "body_pos_w", "body_quat_w")
    backwards = {key: file[key][:, ::-1] for key in keys}
    backwards |= {key: file[key][::-1] for key in ("joint_names", "body_names")}
    assert_allclose(
        read_motion(rewritten(path, **backwards)).motion.qpos, dance.motion.qpos, atol=1e-6
    )


def test_bodies_that_contradict_the_angles_are_refused(dance, tmp_path):
    quats = np.load(path := exported(dance, "mjlab", tmp_path))["body_quat_w"]
    with pytest.raises(FileError, match="quaternions"):
        read_motion(rewritten(path, body_quat_w=np.roll(quats, -1, axis=-1)))


@pytest.mark.parametrize("columns", [range(30), [3, 4, 5, 6, 0, 1, 2, *range(7, 30)]])
def test_holosomas_retargeting_files(dance, tmp_path, columns):
    np.savez(tmp_path / "a.npz", qpos=dance.motion.qpos[::2, columns], fps=25, cost=0.1)
    assert_allclose(read_motion(tmp_path / "a.npz").motion.qpos, dance.motion.qpos, atol=2e-3)


def test_an_amp_file_of_the_legs_alone_keeps_the_rest_at_default(dance, tmp_path):
    file = json.loads((path := exported(dance, "noetix-amp", tmp_path)).read_text())
    file["Frames"] = np.array(file["Frames"])[:, np.r_[:19, 30:69, 102:120, 131:133]].tolist()
    file |= {"JointNames": file["JointNames"][:12], "KeyPosNames": file["KeyPosNames"][:13]}
    path.write_text(json.dumps(file))
    qpos = read_motion(path).motion.qpos
    assert_allclose(qpos[:, :19], dance.motion.qpos[:, :19], atol=1e-6)
    assert_allclose(qpos[50, 19:], e1().default_angles[12:])


def test_a_motion_that_hovers_is_put_on_the_floor(dance, table, read_table):
    table[:, 2] += 0.0975
    assert_allclose(read_table(table).motion.qpos, dance.motion.qpos, atol=1e-3)
    assert_allclose(read_table(table, floor=0.09).motion.qpos[:, 2], table[:, 2] - 0.09)


def test_a_quaternion_that_changes_sign_does_not_spin(dance, table, read_table):
    table[1::3, 3:7] *= -1
    assert_allclose(read_table(table[::2], fps=25).motion.qpos, dance.motion.qpos, atol=2e-3)


def test_a_climb_without_its_terrain_is_refused(table, read_table):
    table[35:, 2] += 0.4
    with pytest.raises(FileError, match=r"stands in the air.*--terrain"):
        read_table(table)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t: np.hstack([t, t[:, -6:]]), "29 joints"),
        (lambda t: np.hstack([t[:, :7], np.degrees(t[:, 7:])]), "needs radians"),
        (lambda t: np.hstack([np.arange(101)[:, None], t]), "quaternion has the length"),
        (lambda t: np.hstack([t[:, :3], np.tile([1, 0, 0, 0], (101, 1)), t[:, 7:]]), "upside down"),
        (lambda t: np.where(np.arange(101)[:, None] == 6, np.nan, t), "line 7 holds NaN"),
        (lambda t: np.where(np.arange(101)[:, None] == 0, np.nan, t), "line 1 holds NaN"),
        (lambda t: t[:1], "no motion"),
        (lambda t: t[:0], "it is empty"),
    ],
)
def test_a_wrong_table_names_its_cause(table, read_table, spoil, cause):
    with pytest.raises(FileError, match=rf"table\.csv: .*{cause}"):
        read_table(spoil(table))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", "  "),
        lambda text: "Take 3, studio B\n\n" + text.replace("\n", ",,\n\n"),
        lambda text: ",".join(map(str, range(30))) + "\n" + text,
    ],
)
def test_a_csv_as_people_save_it(dance, tmp_path, resave):
    clean = read_motion(path := exported(dance, "mjlab-csv", tmp_path)).motion.qpos
    path.write_bytes(resave(path.read_text()).encode())
    assert is_robot_motion(path)
    assert_allclose(read_motion(path).motion.qpos, clean)


def test_a_spreadsheets_error_is_no_comment(dance, tmp_path):
    text = (path := exported(dance, "mjlab-csv", tmp_path)).read_text()
    path.write_text("#DIV/0!" + text[text.index(",") :])
    with pytest.raises(FileError, match=r"line 1 .*#DIV/0!"):
        read_motion(path)


def test_a_header_gives_the_order_of_joints(dance, table, tmp_path):
    header = ",".join(["x", "y", "z", "qx", "qy", "qz", "qw", *JOINT_NAMES[::-1]])
    table[:, 7:] = table[:, :6:-1].copy()
    np.savetxt(tmp_path / "a.csv", table, delimiter=",", header=header, comments="")
    assert_allclose(
        read_motion(tmp_path / "a.csv", fps=50).motion.qpos, dance.motion.qpos, atol=1e-9
    )


def test_other_data_is_not_taken_for_a_motion(tmp_path):
    np.savez(tmp_path / "amass.npz", poses=np.zeros((2, 156)))
    (tmp_path / "smpl.pkl").write_bytes(pickle.dumps({"poses": np.zeros((2, 72))}))
    (tmp_path / "joints.txt").write_text("Hips\nSpine\n")
    (tmp_path / "index.csv").write_text("name,frames\n" + "walk,120\n" * 50)
    (tmp_path / "empty.csv").touch()
    assert not any(map(is_robot_motion, tmp_path.iterdir()))


@pytest.fixture(scope="module")
def samples(dance, tmp_path_factory):
    short, formats = (
        replace(dance, retargeted=dance.motion[:4]),
        ("noetix-amp", "mjlab-csv", "gmr", "mjlab"),
    )
    paths = [exported(short, format, tmp_path_factory.mktemp(format)) for format in formats]
    return [(path, path.read_bytes()) for path in paths]


@given(st.floats(0, 1), st.integers(0, 3) | st.just(10**6), st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused_cleanly(samples, share, removed, inserted):
    for path, content in samples:
        place = int(share * len(content))
        path.write_bytes(content[:place] + inserted + content[place + removed :])
        try:
            assert np.isfinite(read_motion(path).motion.qpos).all()
        except FileError as error:
            assert error.path == path


@pytest.mark.parametrize("name", ["forward", "stand", "high-1.00"])
def test_a_csv_whose_last_column_is_empty_is_not_taken_for_the_narrower_format(name, tmp_path):
    entry = Library.open("starter").load(name)
    wide, narrow = (export_entry(entry, f, tmp_path / f) for f in ("noetix-csv", "mjlab-csv"))
    wide.write_text(re.sub(",[^,\n]*$", ",", wide.read_text(), flags=re.MULTILINE))
    narrow.write_text(narrow.read_text().replace("\n", ",\n"))
    with pytest.raises(FileError, match="last column"):
        read_motion(wide, entry.robot)
    read_motion(narrow, entry.robot)
