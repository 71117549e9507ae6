import re
import shutil
from pathlib import Path
from pkgutil import resolve_name

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")


def test_the_examples_run(walk, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(shutil.copy(walk, tmp_path)).parent)
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), found := {})
    assert len(found["fitted"].motion) == len(found["entry"].motion)
    assert (tmp_path / "motions/walk.npz").is_file()


def test_every_name_exists():
    names = re.findall(r"`(mocap2e1(?:\.\w+)+)", PAGE)
    assert len(names) > 10 and all(map(resolve_name, names))
