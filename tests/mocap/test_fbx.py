from .builders import actor, error, fbx_text, read, refusal, saved


def test_keys_denser_than_the_scenes_rate_are_all_read(tmp_path):
    clip = read(saved(tmp_path / "a.fbx", fbx_text(actor())))
    assert error(clip) < 1e-4
    assert clip.decisions["rate"] == "50 fps, from the file"
    assert clip.decisions["animation"] == "walk"


def test_damage_is_named(tmp_path):
    text = fbx_text(actor())
    assert "truncated" in refusal(saved(tmp_path / "a.fbx", text[: len(text) // 2]))
    assert "no animation" in refusal(saved(tmp_path / "a.fbx", text.replace('C: "OO",2,1', "")))
    assert "not an FBX" in refusal(saved(tmp_path / "a.fbx", b"\x89PNG" * 100))
