"""Links, devices, bombs and noise are refused, and never raise anything but `Unreadable`."""

import json
import os
import stat
import struct
import zipfile
from pathlib import PurePosixPath

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from intake_samples import BLANK, OUTLINE, SOLVED, notebook, text, write, zipped

from autograder.errors import Unreadable
from autograder.intake import document, files
from autograder.intake.submission import read_submission

GOOD = notebook(SOLVED)
fuzz = settings(
    derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)


def read(path):
    return read_submission([path], OUTLINE)


@pytest.mark.parametrize("name", ["../x.py", "a/../../x.py", "/x.py", "C:\\x.py", "..\\x.py"])
def test_a_path_that_leaves_the_zip_is_refused(tmp_path, name):
    with pytest.raises(Unreadable, match="unsafe path"):
        read(write(tmp_path / "alone.zip", {name: SOLVED}))
    beside = read(write(tmp_path / "beside.zip", {name: SOLVED, "hw.ipynb": GOOD}))
    assert beside.files == {}
    assert "unsafe path" in beside.notes[0]


def test_no_link_in_a_folder_is_followed(tmp_path):
    staff = write(tmp_path / "staff", {"solution.py": SOLVED, "all.zip": {"s.py": SOLVED}})
    folder = write(tmp_path / "sam", {"hw.ipynb": notebook("from mine import *\nadd = 1")})
    for name, target in {"mine.py": "solution.py", "more": ".", "x.zip": "all.zip"}.items():
        (folder / name).symlink_to(staff / target)
    submission = read(folder)
    assert (submission.filename, submission.files) == ("hw.ipynb", {})
    assert sum("is a link" in note for note in submission.notes) == 3
    with pytest.raises(Unreadable, match="is a link"):
        read(folder / "mine.py")


def test_a_link_in_a_zip_is_refused(tmp_path):
    link = zipfile.ZipInfo("hw.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(Unreadable, match="is a link"):
        read(write(tmp_path / "sam.zip", {link: "../solution.py"}))


def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "hw.ipynb")
    with pytest.raises(Unreadable, match="not an ordinary file"):
        read(tmp_path)


def test_a_huge_file_is_refused_unread_and_a_huge_neighbour_left_out(tmp_path):
    os.truncate(write(tmp_path / "big.ipynb", ""), files.MAX_FILE_BYTES + 1)
    with pytest.raises(Unreadable, match="limit of 64 MB"):
        read(tmp_path)
    write(tmp_path / "hw.ipynb", GOOD)
    assert read(tmp_path).notes == ("big.ipynb is larger than the limit of 64 MB.",)


def test_neighbours_share_one_budget(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.intake.submission.MAX_TOTAL_BYTES", 2500)
    data = {f"{number}.bin": bytes(1000) for number in range(3)}
    submission = read(write(tmp_path / "sam.zip", {"hw.ipynb": GOOD} | data))
    assert list(submission.files) == ["0.bin", "1.bin"]
    assert "2.bin is past the limit" in submission.notes[0]


def test_a_member_that_understates_its_size_is_damaged(tmp_path):
    content = bytearray(zipped({"hw.py": "#" * 1_000_000}))
    struct.pack_into("<I", content, content.index(b"PK\1\2") + 24, 100)
    with pytest.raises(Unreadable, match="damaged"):
        read(write(tmp_path / "sam.zip", bytes(content)))


def nested_zips(levels):
    return zipped({"inner.zip": nested_zips(levels - 1)} if levels > 1 else {"hw.py": SOLVED})


def encrypted():
    content = bytearray(zipped({"hw.py": SOLVED}))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


def claiming_a_huge_directory():
    content = bytearray(zipped({"hw.py": SOLVED}))
    struct.pack_into("<I", content, content.index(b"PK\5\6") + 12, 2**30)
    return bytes(content)


PAST_A_LIMIT = {
    "3 levels": ("a.zip", lambda: nested_zips(4)),
    "24 folders": ("a.zip", lambda: {"d/" * 30 + "hw.py": SOLVED}),
    "of 24 folders": ("a", lambda: {"d/" * 30 + "hw.py": SOLVED}),
    "5,000 files": ("a.zip", lambda: {f"{n}.txt": "" for n in range(files.MAX_FILES + 1)}),
    "100,000 entries": ("a.zip", claiming_a_huge_directory),
    "password": ("a.zip", encrypted),
    "unusual method": ("a.zip", lambda: zipped({"hw.py": SOLVED}, zipfile.ZIP_BZIP2)),
    "64 levels": ("a.ipynb", lambda: '{"cells": ' + "[" * 100_000),
    "of 64 levels": ("a.ipynb", lambda: notebook(SOLVED, x=json.loads("[" * 99 + "]" * 99))),
    "5,000 cells": ("a.ipynb", lambda: json.dumps({"cells": [{}] * (document.MAX_CELLS + 1)})),
    "JSON values": ("a.ipynb", lambda: '{"cells": [' + "[]," * document.MAX_JSON_VALUES),
    "2 MB of code and text": ("a.py", lambda: "x = 1\n" * 400_000),
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_a_limit_is_named_when_passed(tmp_path, cause):
    name, make = PAST_A_LIMIT[cause]
    with pytest.raises(Unreadable, match=cause):
        read(write(tmp_path / name, make()))


def test_zips_may_nest_up_to_the_limit(tmp_path):
    assert read(write(tmp_path / "a.zip", nested_zips(3))).work.code == SOLVED


def assert_sound(path):
    """Either refused, or fit to be stored and to be written into a scratch folder."""
    try:
        submission = read(path)
    except Unreadable as error:
        assert str(error).encode()
        return
    assert msgspec.msgpack.encode(submission)
    names = [submission.filename, *submission.files]
    for name in names:
        assert not {"", ".", ".."} & set(name.split("/"))
        assert not set(names) & set(map(str, PurePosixPath(name).parents))


KEYS = "cells worksheets metadata source input cell_type outputs data image/png nbformat otter"
WORDS = [SOLVED, BLANK, "code", "markdown", "# Written question why\n", "\ud800", "answer", "\0"]
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS.split(), "autograder"]), inner, max_size=4)
    ),
    max_leaves=8,
)
CELLS = st.lists(st.dictionaries(st.sampled_from(KEYS.split()), JSON, max_size=5), max_size=3)


@fuzz
@given(cells=CELLS, metadata=JSON, is_old=st.booleans())
def test_any_json(tmp_path, cells, metadata, is_old):
    body = {"worksheets": [{"cells": cells}]} if is_old else {"cells": cells}
    assert_sound(write(tmp_path / "a.ipynb", json.dumps(body | {"metadata": metadata})))


ORIGINALS = {
    "a.ipynb": notebook(text("**Written question `why`**"), "# because", SOLVED).encode(),
    "a.py": f"# coding: latin-1\n# Written question why\n{SOLVED}".encode(),
    "a.zip": zipped({"é/hw.py": "from m import *", "m.py": BLANK, "z.zip": zipped({"x.py": "x"})}),
}


@settings(fuzz, max_examples=300)
@given(
    name=st.sampled_from(list(ORIGINALS)),
    edits=st.lists(st.tuples(st.integers(0, 2000), st.binary(max_size=2)), min_size=1, max_size=4),
)
def test_any_damage(tmp_path, name, edits):
    content = bytearray(ORIGINALS[name])
    for at, new in edits:
        content[at % len(content) : at % len(content) + (len(new) or 1)] = new
    assert_sound(write(tmp_path / name, bytes(content)))


PARTS = st.sampled_from(["a", "m", "m.py", "a.py", "a.zip", "..", ".", "", "\\", "C:", "é", "\n"])


@fuzz
@given(
    members=st.dictionaries(
        st.lists(PARTS, min_size=1, max_size=3).map("/".join).filter(bool),
        st.sampled_from([SOLVED, "from m import *\nimport a.m", "", zipped({"m.py": SOLVED})]),
        max_size=5,
    )
)
def test_any_names_in_a_zip(tmp_path, members):
    assert_sound(write(tmp_path / "a.zip", members))
