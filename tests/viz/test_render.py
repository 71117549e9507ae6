import numpy as np
import pytest
from imageio_ffmpeg import read_frames
from PIL import Image, ImageSequence

from mocap2e1.cli import main
from mocap2e1.errors import UserError
from mocap2e1.exchange.mujoco import write_mujoco
from mocap2e1.mocap.synthetic import write_walk_bvh
from mocap2e1.viz import Style, render, render_motions

SIDE = 96
SMALL = Style(height=SIDE, moments=2)


def pixels(file):
    return np.asarray(Image.open(file).convert("RGB"), int)


def count(picture, kind):
    red, green, blue = np.moveaxis(picture, -1, 0)
    kinds = {
        "human": (green > red + 60) & (green > blue),
        "box": (red > blue + 40) & (green > blue + 20),
        "fault": red > green + 90,
    }
    return kinds[kind].sum()


def test_a_sheet_has_a_row_for_each_stage(library, tmp_path):
    render(library.path / "a_wave", tmp_path / "sheet.png", SMALL)
    human, retargeted, refined = np.array_split(pixels(tmp_path / "sheet.png"), 3)
    assert human.shape[1] == 2 * SIDE + 2
    assert count(human, "human") > 50
    assert count(retargeted, "human") == count(refined, "human") == 0


def test_links_inside_the_box_turn_red_only_on_request(library, tmp_path):
    entry, found = library.load("b_crash"), []
    for show in ((), ("limits",)):
        style = Style(start=1, end=1, height=200, show=show)
        render_motions(tmp_path / "a.png", entry.robot, entry.terrain, entry.motion, style=style)
        found.append(count(pixels(tmp_path / "a.png"), "fault"))
    assert found[0] == 0 < found[1]
    assert count(pixels(tmp_path / "a.png"), "box") > 500


def test_a_gif_plays_in_real_time(library, tmp_path):
    style = Style(
        end=0.38, height=SIDE, overlaid=True, show=("contacts", "trails", "scan", "depth")
    )
    render(library.path / "a_wave", tmp_path / "a.gif", style)
    frames = ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))
    assert [frame.info["duration"] for frame in frames] == [40] * 10


def test_an_mp4_of_a_recording_moves(wave, tmp_path):
    write_mujoco(tmp_path / "episode", wave.robot, wave.terrain, wave.refined)
    render(tmp_path / "episode", tmp_path / "a.mp4", Style(start=1.62, height=SIDE + 1))
    about, *frames = read_frames(tmp_path / "a.mp4")
    assert (about["fps"], about["size"], len(frames)) == (25, (SIDE, SIDE), 10)
    assert frames[0] != frames[-1]


def test_a_clip_file_shows_the_person(tmp_path):
    write_walk_bvh(tmp_path / "walk.bvh")
    render(tmp_path / "walk.bvh", tmp_path / "a.png", SMALL)
    assert count(pixels(tmp_path / "a.png"), "human") > 50


def test_a_damaged_entry_is_named_and_the_rest_are_drawn(library, tmp_path, capsys):
    output = tmp_path / "new" / "ALL.PNG"
    assert main(["render", str(library.path), "-o", str(output), "--height", "64"]) == 0
    assert "c_broken" in capsys.readouterr().err
    assert count(pixels(output), "box") > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["moves/a_wave", "-o", "a.avi"], "Name a .png, .gif or .mp4"),
        (["moves/a_wave", "-o", "a.png", "--start", "9"], "runs from 0.00 to 2.00 s"),
        (["moves/a_wave", "-o", "a.png", "--zoom", "nan"], "--zoom must be from"),
        (["moves/c_broken", "-o", "a.png"], "c_broken"),
        (["nowhere", "-o", "a.png"], "no such file"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(
    library, tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    assert main(["render", *arguments]) != 0
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["moves"]


def test_a_gif_too_long_for_memory_is_refused_at_once(wave, tmp_path):
    long = type(wave.retargeted)(np.tile(wave.retargeted.qpos, (300, 1)))
    with pytest.raises(UserError, match="Write an mp4"):
        render_motions(tmp_path / "a.gif", wave.robot, wave.terrain, long)
