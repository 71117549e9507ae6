from html.parser import HTMLParser

import pytest

from mocap2e1.cli import main
from mocap2e1.errors import FileError
from mocap2e1.library import Library
from mocap2e1.viz import write_report


class Parsed(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_the_page_holds_every_entry_and_needs_nothing_else(library, tmp_path, markup):
    assert main(["inspect", str(library.path), "--report", str(tmp_path / "a.html")]) == 0
    page = Parsed(tmp_path / "a.html")
    for text in ("a_wave", "c_broken", "100.0 mm", "The makers of the wave", "no Low reference"):
        assert text in page.text
    sources = [a.get("src") or a["href"] for _, a in page.elements if {"src", "href"} & set(a)]
    assert [source[:11] for source in sources] == ["data:image/"] * 2
    assert page.text.count(markup) == 4
    assert str(tmp_path) not in page.text


def test_damage_that_only_reading_shows_is_reported(library, tmp_path):
    arrays = next((library.path / "a_wave").glob("*.npz"))
    arrays.write_bytes(arrays.read_bytes()[::-1])
    write_report(library, tmp_path / "a.html")
    chips = [a.get("class") for _, a in Parsed(tmp_path / "a.html").elements]
    assert chips.count("chip damaged") == 2


def test_an_empty_library_has_a_page(tmp_path):
    write_report(Library.create(tmp_path / "none"), tmp_path / "a.html")
    assert "no Flat reference" in Parsed(tmp_path / "a.html").text


def test_a_clip_named_by_mistake_is_not_overwritten(library, tmp_path):
    (tmp_path / "take.bvh").write_text("precious")
    with pytest.raises(FileError, match="html"):
        write_report(library, tmp_path / "take.bvh")
    assert (tmp_path / "take.bvh").read_text() == "precious"
