"""Plain files, folders and zips: who is a student, and under what key."""

import os

import pytest
from intake_samples import BLANK, HALF, OUTLINE, SOLVED, notebook, write, zipped
from msgspec.structs import replace

from autograder.errors import Unreadable, UsageError
from autograder.intake.roster import read_roster
from autograder.intake.uploads import find_uploads

GOOD = notebook(SOLVED)


def keys(*paths, **options):
    return [upload.student for upload in find_uploads(paths, OUTLINE, **options).uploads]


def test_each_kind_of_entry_in_a_class_folder_is_a_student(tmp_path):
    entries = {
        "ada.ipynb": GOOD,
        "ada.pdf": "%PDF",
        "bo.b.py": SOLVED,
        "cy.zip": {"x.ipynb": GOOD, "y.ipynb": GOOD},
        "di.v2": {"x.ipynb": GOOD, "y.ipynb": GOOD},
        "ed.ipynb.json": GOOD,
        "flo.pdf": "%PDF",
        "gil": {},
        "hal.zip": b"PK",
        ".DS_Store": "",
        "README.md": "",
        "roster.csv": "",
        "out": {"grades.csv": ""},
    }
    found = keys(write(tmp_path / "class", entries), ignore=[tmp_path / "class/out"])
    assert found == ["ada", "bo.b", "cy", "di.v2", "ed", "flo", "gil", "hal"]


@pytest.mark.parametrize(
    ("name", "entries", "expected"),
    [
        ("sam", {"sums.ipynb": GOOD}, ["sam"]),
        ("submissions", {"sums.ipynb": GOOD}, ["sums"]),
        ("sam", {"hw2.ipynb": GOOD, "Copy of hw2 (1).ipynb": GOOD, "data/x.csv": ""}, ["sam"]),
        ("sam", {"mine.ipynb": notebook("from kit import *"), "kit.py": SOLVED}, ["sam"]),
        ("sam", {"sums.ipynb": GOOD, "plots.py": "x = 1"}, ["sam"]),
        ("sam", {"sums.ipynb": GOOD, "sums_2030_03_04T18_20_11_1.zip": {"s.py": HALF}}, ["sam"]),
        ("sam.zip", {"answers.ipynb": GOOD, "template.ipynb": notebook(BLANK)}, ["sam"]),
        ("sam.zip", {"lee_v1.ipynb": GOOD, "lee_final.ipynb": GOOD}, ["sam"]),
        ("sam.zip", {"a.ipynb": GOOD, "b.ipynb": notebook(BLANK)}, ["sam"]),
        ("sam.zip", {"sums.ipynb": GOOD, "try.ipynb": GOOD, "again.ipynb": GOOD}, ["sam"]),
        ("week.zip", {"ada.ipynb": GOOD, "bo.ipynb": GOOD}, ["ada", "bo"]),
        ("week.zip", {"ada.ipynb": GOOD, "bo.ipynb": "{"}, ["ada", "bo"]),
        ("week.zip", {"x/ada/sums.py": SOLVED, "x/bo/sums.py": BLANK}, ["ada", "bo"]),
        ("hw2.zip", {"ada.ipynb": GOOD, "bo.ipynb": notebook(BLANK)}, ["ada", "bo"]),
        ("week.zip", {"al.py": HALF, "bo.py": HALF, "sums.py": BLANK}, ["al", "bo", "sums"]),
        ("sam.zip", {"sums.ipynb": GOOD} | {f"tool{n}.py": "x = 1" for n in range(20)}, ["sam"]),
        ("week", {"submission.zip": {"a.ipynb": GOOD, "b.ipynb": GOOD}}, ["week"]),
        ("week", {f"hw ({n}).ipynb": GOOD for n in range(5)}, [f"hw ({n})" for n in range(5)]),
        ("class.zip", {"class/ada.ipynb": GOOD}, ["ada"]),
        ("class.zip", {"ada/sums.ipynb": GOOD}, ["ada"]),
        ("week", {"submissions": {"ada.py": HALF, "bo.py": BLANK}}, ["ada", "bo"]),
        ("week", {"class.zip": {"ada.py": HALF, "bo.py": HALF}, "roster.csv": ""}, ["ada", "bo"]),
        ("week", {f"{n // 5}th/s{n}.py": HALF for n in range(10)}, [f"s{n}" for n in range(10)]),
        ("week", {"ada.ipynb": GOOD}, ["ada"]),
        ("week", {"ada.ipynb": notebook("x = 1"), "hw1.ipynb": GOOD}, ["ada", "hw1"]),
        ("week", {"ada/sums.ipynb": GOOD}, ["ada"]),
        ("week", {"ada/a.ipynb": GOOD, "ada/b.ipynb": GOOD}, ["ada"]),
        ("week", {"ada.ipynb": GOOD, "sums.ipynb": GOOD}, ["ada", "sums"]),
        ("week", {"blank.ipynb": notebook(BLANK), "solution.py": SOLVED}, ["blank", "solution"]),
        ("week", {"01.ipynb": GOOD, "02.ipynb": ""}, ["01", "02"]),
        ("week", {"sums_1.ipynb": GOOD, "sums_2.ipynb": GOOD}, ["sums_1", "sums_2"]),
        ("week", {"al_2030_03_04.py": HALF, "bo_2030_03_05.py": HALF}, None),
        ("week", {"al_2030_101_x.py": HALF, "bo_2030_101_x.py": HALF}, None),
        (
            "class.zip",
            {"all/ada.ipynb": GOOD, "all/bo.zip": zipped({"x.py": HALF}), "all/cy.py": ""},
            ["ada", "bo", "cy"],
        ),
        (
            "class.zip",
            {f"s{n:02}/sums.py": HALF for n in range(20)},
            [f"s{n:02}" for n in range(20)],
        ),
    ],
    ids=lambda value: "+".join(list(value)[:2]) if isinstance(value, dict) else "",
)
def test_a_lone_argument_is_a_class_or_one_student(tmp_path, name, entries, expected):
    assert keys(write(tmp_path / name, entries)) == (expected or [e[:-3] for e in entries])


def test_several_arguments_are_students_unless_they_are_classes(tmp_path):
    pair = {"al.ipynb": GOOD, "bo.ipynb": GOOD}
    write(tmp_path / "x", {"ada": pair, "cy": {"any.py": HALF}, "di.py": HALF})
    assert keys(*(tmp_path / "x").iterdir()) == ["ada", "cy", "di"]
    write(tmp_path / "y", {"monday": pair, "friday": {"cy.py": HALF, "di.py": HALF}})
    assert keys(*(tmp_path / "y").iterdir()) == ["al", "bo", "cy", "di"]


def test_a_class_is_found_in_a_zip_when_the_assignment_has_no_names(tmp_path):
    outline = replace(OUTLINE, names=())
    path = write(tmp_path / "week.zip", {"ada.ipynb": GOOD, "bo.ipynb": GOOD})
    assert [upload.student for upload in find_uploads([path], outline).uploads] == ["ada", "bo"]


def test_a_mended_file_stands_in_for_the_one_in_a_download(tmp_path):
    entries = {"ada_LATE_41_901_sums.ipynb": "{", "bo_42_902_sums.ipynb": GOOD}
    paths = [write(tmp_path / "canvas.zip", entries), write(tmp_path / "ada_41.py", HALF)]
    ada, bo = find_uploads(paths, OUTLINE).uploads
    assert (ada.student, ada.late, ada.read(OUTLINE).work.code) == ("ada_41", True, HALF)
    assert bo.read(OUTLINE).work.code == SOLVED


def test_a_download_may_lie_beside_its_roster_but_not_with_another_classes(tmp_path):
    download = {f"sam_4{n}_90{n}_sums.ipynb": GOOD for n in range(5)}
    folder = write(tmp_path / "week", {"all.zip": download, "roster.csv": "Name,SID\nAda Able,7"})
    assert keys(folder) == [f"sam_4{n}" for n in range(5)]
    with pytest.raises(UsageError, match="Nobody in the download"):
        keys(folder, roster=read_roster(folder / "roster.csv"))
    with pytest.raises(UsageError, match="--out folder"):
        keys(folder, ignore=[folder])


def test_namesakes_never_share_a_key_whatever_the_case(tmp_path):
    names = ["a/sam.py", "a/sam.ipynb", "a/Sam.zip", "b/sam.py", "c/b/sam.py", "sam (b_sam.py).py"]
    paths = [write(tmp_path / name, HALF) for name in names]
    found = keys(*paths, paths[0])
    assert len({key.casefold() for key in found}) == len(found) == len(names)
    assert "sam" not in found


@pytest.mark.parametrize("name", ["...py", "a:b?.py", "x" * 250 + ".py", "\udce9.py", " .py"])
def test_a_key_is_a_safe_folder_name(tmp_path, name):
    [key] = keys(write(tmp_path / name, HALF))
    (tmp_path / "students" / key).mkdir(parents=True)
    assert [path.name.encode() for path in (tmp_path / "students").iterdir()] == [key.encode()]


def test_links_and_pipes_in_a_class_cost_only_their_owners(tmp_path):
    folder = write(tmp_path / "class", {"ada.py": SOLVED})
    (folder / "bo.py").symlink_to(write(tmp_path / "staff/solution.py", SOLVED))
    (folder / "cy").symlink_to(tmp_path / "staff")
    os.mkfifo(folder / "di.zip")
    write(folder / "ed.zip", {"submission_metadata.yml": "[" * 99_999, "submission_1/x": ""})
    for paths in ([folder], sorted(folder.iterdir())):
        ada, *others = find_uploads(paths, OUTLINE).uploads
        assert ada.read(OUTLINE).work.code == SOLVED
        assert [upload.student for upload in others] == ["bo", "cy", "di", "ed"]
        for upload in others:
            assert upload.digest()
            with pytest.raises(Unreadable):
                upload.read(OUTLINE)


@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_a_digest_follows_content_alone(tmp_path, name):
    def digests(helper):
        entries = {"ada/a.py": SOLVED, "ada/n.csv": helper, "bo.py": SOLVED, "cy.py": HALF}
        uploads = find_uploads([write(tmp_path / name, entries)], OUTLINE).uploads
        return [upload.digest() for upload in uploads]

    first, again, changed = digests("1"), digests("1"), digests("2")
    assert first == again
    assert (changed[0] != first[0], changed[1]) == (True, first[1])


def test_a_wrong_path_or_an_empty_folder_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        keys(tmp_path / "nowhere")
    with pytest.raises(UsageError, match="no submissions"):
        keys(tmp_path)
    with pytest.raises(UsageError, match="Download it again"):
        keys(write(tmp_path / "submissions.zip", b"PK\3\4"))


def test_files_are_matched_to_a_roster_by_any_id_but_never_by_a_shared_name(tmp_path):
    roster = write(
        tmp_path / "roster.csv",
        "Name,SID,Email\nAda Able,007,ada@example.edu\nBo Baker,7,bb@example.edu\n"
        "Cy Clark,8,cc@example.edu\nSam Sample,9,s1@example.edu\nSam Sample,10,s2@example.edu\n",
    )
    names = ["007", "bb", "cy_clark", "Sam Sample", "cy"]
    folder = write(tmp_path / "class", {f"{name}.py": HALF for name in names})
    found = find_uploads([folder], OUTLINE, read_roster(roster))
    assert {upload.student: upload.person.ids.get("sid") for upload in found.uploads} == {
        "007": "007",
        "bb": "7",
        "cy_clark": "8",
        "Sam Sample": None,
        "cy": None,
    }
    assert sorted(found.strangers) == ["Sam Sample", "cy"]
    assert [upload.student for upload in found.missing] == ["9", "10"]
