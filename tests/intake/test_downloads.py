"""Each system's bulk download, zipped or unpacked."""

from datetime import datetime, timezone

import pytest
from intake_samples import BLANK, HALF, OUTLINE, SOLVED, notebook, write, zipped

from autograder.errors import Unreadable
from autograder.intake.roster import read_roster
from autograder.intake.uploads import find_uploads


@pytest.fixture(params=["download.zip", "download", "wrapped/download"])
def find(request, tmp_path):
    def find(entries, roster=None):
        write(tmp_path / request.param, entries)
        sheet = roster and read_roster(write(tmp_path / "roster.csv", roster))
        found = find_uploads([tmp_path / request.param.partition("/")[0]], OUTLINE, sheet)
        return {upload.student: upload for upload in found.uploads}, found

    return find


def code(upload):
    return upload.read(OUTLINE).work.code


def test_canvas(find):
    export = zipped({"hw.ipynb": notebook(HALF)})
    uploads, found = find(
        {
            "samplesam_4101_88001_hw-1.ipynb": notebook("from kit import *"),
            "samplesam_4101_88002_kit-2.py": SOLVED,
            "samplesam_LATE_4102_88003_2030_123456_my hw.py": HALF,
            "núñez_josé_late_4103_88004_hw_2030_03_04T18_20_11_000001.zip": export,
            "team_1_4104_88005_hw.py": HALF,
            "linklee_4105_link.html": "<html>",
            "emailed.py": HALF,
        }
    )
    assert found.notes == ["Recognised a Canvas download."]
    assert {key: upload.late for key, upload in uploads.items()} == {
        "samplesam_4101": False,
        "samplesam_4102": True,
        "núñezjosé_4103": True,
        "team1_4104": False,
        "linklee_4105": False,
        "emailed": False,
    }
    assert uploads["samplesam_4101"].read(OUTLINE).files == {"kit.py": SOLVED.encode()}
    assert uploads["samplesam_4102"].read(OUTLINE).filename == "2030_123456_my hw.py"
    assert code(uploads["núñezjosé_4103"]) == HALF
    with pytest.raises(Unreadable, match="web page"):
        code(uploads["linklee_4105"])


def test_canvas_anonymous(find):
    uploads, _ = find({"anon_aB3xZ_88001_hw.py": HALF, "LATE_anon_Qq111_88002_hw.py": HALF})
    assert {key: one.late for key, one in uploads.items()} == {"anon_aB3xZ": 0, "anon_Qq111": 1}


def test_canvas_groups_need_a_roster_that_has_them(find):
    entries = {"redteam_4101_88001_hw.py": HALF}
    uploads, _ = find(
        entries, 'name,canvas_user_id,group_name\n"A, Al",4101,Red Team\n"B, Bo",4102,Red Team\n'
    )
    assert list(uploads) == ["aal_4101", "bbo_4102"]
    assert uploads["aal_4101"].team == uploads["bbo_4102"].team != ""
    _, found = find(entries, 'Student,ID,Section\n"A, Al",4101,1\n"B, Bo",4102,1\n')
    assert "group_name" in found.notes[1]
    assert [upload.student for upload in found.missing] == ["bbo_4102"]


def test_of_two_canvas_downloads_the_later_attachment_counts(tmp_path):
    new = write(tmp_path / "new.zip", {"sam_LATE_41_100000_hw-1.py": HALF})
    old = write(tmp_path / "old.zip", {"sam_41_99999_hw.py": SOLVED, "kim_42_99998_hw.py": SOLVED})
    for paths in ([new, old], [tmp_path]):
        kim, sam = find_uploads(paths, OUTLINE).uploads
        assert (code(kim), code(sam), sam.late) == (SOLVED, HALF, True)


def test_the_pieces_of_a_download_may_be_the_arguments(tmp_path):
    write(tmp_path, {"sam_41_881_hw.py": HALF, "sam_41_882_x.csv": "1", "kim_42_883_hw.py": HALF})
    uploads = find_uploads(list(tmp_path.iterdir()), OUTLINE).uploads
    assert [(one.student, len(one.files)) for one in uploads] == [("kim_42", 1), ("sam_41", 2)]


def test_moodle(find):
    uploads, _ = find(
        {
            "Sam Sample_3107_assignsubmission_file/sub/hw.py": SOLVED,
            "Sam Sample_3107_assignsubmission_onlinetext/onlinetext.html": "<p>",
            "Sam Sample_3108_assignsubmission_file_/hw.py": HALF,
            "Kim Case_3109_assignsubmission_file_hw.py": BLANK,
        }
    )
    assert {key: code(upload) for key, upload in uploads.items()} == {
        "samsample_3107": SOLVED,
        "samsample_3108": HALF,
        "kimcase_3109": BLANK,
    }


def test_moodle_groups_are_not_taken_for_the_participant_with_their_number(find):
    uploads, found = find(
        {"Red_7_assignsubmission_file/hw.py": HALF, "Gone_9_assignsubmission_file/hw.py": HALF},
        "Identifier,Full name,Status,Group,Grade,Last modified (submission)\n"
        'Participant 5,Al A,Submitted - 2 hours late,Red,,"Monday, 4 March 2030, 6:20 PM"\n'
        "Participant 6,Bo B,Submitted,Red,,04/03/2030 18:20\n"
        "Participant 7,Cy C,No submission,Blue,,-\n"
        "Participant 9,Di D,No submission,Blue,,-\n",
    )
    assert (list(uploads), found.strangers) == (["ala_5", "bob_6", "gone_9"], ["gone_9"])
    assert [upload.student for upload in found.missing] == ["cyc_7", "did_9"]
    assert (uploads["ala_5"].submitted_at, uploads["ala_5"].late) == (
        datetime(2030, 3, 4, 18, 20),
        1,
    )
    assert (uploads["bob_6"].submitted_at, uploads["bob_6"].late) == (None, False)


def test_blackboard(find):
    early, late = "HW_2_s_sam_attempt_2030-03-04-09-00-00", "HW_2_s_sam_attempt_2030-03-04-18-20-11"
    receipt = (
        "Name: Sam (Sammy) Sample (s_sam)\r\nAssignment: HW_2\r\n\r\nFiles:\r\n"
        f"\tOriginal filename: données.csv\r\n\tFilename: {late}_donn00e9es.csv\r\n"
    )
    uploads, found = find(
        {
            f"{early}_hw.py": SOLVED,
            f"{late}.txt": receipt,
            f"{late}_hw.py": HALF,
            f"{late}_donn00e9es.csv": "1",
            "HW_2_s_kim_attempt_2030-03-04-09-00-00_hw.py": SOLVED,
            "HW_2_s_kim_attempt_2030-03-05-09-00-00.txt": "Name: Kim Case (s_kim)\nComments: Hi",
        }
    )
    sam = uploads["s_sam"]
    assert (code(sam), sam.submitted_at) == (HALF, datetime(2030, 3, 4, 18, 20, 11))
    assert (sam.person.name, sam.read(OUTLINE).files) == (
        "Sam (Sammy) Sample",
        {"données.csv": b"1"},
    )
    assert code(uploads["s_kim"]) == SOLVED
    assert "holds no answer" in found.notes[1]


def test_blackboard_without_receipts(find):
    entries = {
        f"HW_2_{who}_attempt_2030-03-04-09-00-00_hw.py": HALF for who in ("a_b", "ac", "007")
    }
    assert list(find(entries)[0]) == ["007", "a_b", "ac"]


def test_brightspace(find):
    uploads, found = find(
        {
            "index.html": "<html>",
            "52001-77001 - Sam Sample - Mar 4, 2030 920 AM/hw.py": BLANK,
            "52001-77001 - Sam Sample - Mar 4, 2030 1220 PM/hw.py": BLANK,
            "52001-77001 - Sam Sample - Mar 4, 2030 620 PM/hw.py": HALF,
            "52001-77001 - Sam Sample - Feb 9, 2030 1120 PM/hw.py": BLANK,
            "52002-77001 - Sam Sample - Mar 4, 2030 6:20 PM - hw - final.py": SOLVED,
            "52003-77001 - kc12 - Kim Case - 4 March, 2030 1820/hw.py": HALF,
            "52004-77001 - Ann Lee-Roy - Sept 4, 2030 1205 AM/hw.py": HALF,
        },
        "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n"
        "#01,#ss1,Sample,Sam,#\n#02,#ss2,Sample,Sam,#\n#03,#kc12,Case,Kimberly,#\n"
        "#04,#alr,Lee-Roy,Ann,#\n",
    )
    assert (code(uploads["samsample_52001"]), code(uploads["samsample_52002"])) == (HALF, SOLVED)
    assert uploads["kimcase_52003"].submitted_at == datetime(2030, 3, 4, 18, 20)
    assert uploads["annleeroy_52004"].submitted_at == datetime(2030, 9, 4, 0, 5)
    assert [uploads[key].person.ids["sid"] for key in ("kimcase_52003", "annleeroy_52004")] == [
        "03",
        "04",
    ]
    assert sorted(found.strangers) == ["samsample_52001", "samsample_52002"]


def test_utf8_names_are_read_in_a_zip_that_does_not_declare_them(tmp_path):
    content = zipped({"1-2 - Zo?? Test - Mar 4, 2030 620 PM/hw.py": HALF})
    path = write(tmp_path / "d.zip", content.replace(b"Zo??", "Zoë".encode()))
    assert find_uploads([path], OUTLINE).uploads[0].person.name == "Zoë Test"


GRADESCOPE = """---
submission_1:
  :submitters:
  - :name: Sam Sample
    :sid: 000123
    :email: sam@example.edu
  - :name: !binary |-
      Wm/DqyBUZXN0
    :sid:
    :email: zoe@example.edu
  :created_at: 2030-03-04 18:20:11.250000000 Z
  :results:
    output: 'submission_9:

      :submitters: forged

'
  :history:
  - :created_at: &1 2030-03-01 10:00:00.000000000 -08:00
...
submission_2:
  :submitters:
  - :name: Sam Sample
    :sid: '124'
    :email: sam2@example.edu
  :created_at: TIME
"""


@pytest.mark.parametrize("time", ["2030-03-01 10:00:00.000000000 -08:00", "*1"])
def test_gradescope(find, time):
    entries = {
        "submission_metadata.yml": GRADESCOPE.replace("TIME", time),
        "submission_1/hw.py": SOLVED,
        "submission_2/hw.py": HALF,
        "submission_3/hw.py": BLANK,
    }
    uploads, _ = find({f"assignment_7_export/{name}": file for name, file in entries.items()})
    sam, namesake, zoe = (uploads[f"{who}@example.edu"] for who in ("sam", "sam2", "zoe"))
    unlisted = uploads["submission_3"]
    assert [code(one) for one in (sam, zoe, namesake, unlisted)] == [SOLVED, SOLVED, HALF, BLANK]
    assert (sam.person.ids["sid"], zoe.person.name) == ("000123", "Zoë Test")
    assert (sam.team, zoe.team, namesake.team) == ("submission_1", "submission_1", "")
    assert namesake.submitted_at == datetime(2030, 3, 1, 18, tzinfo=timezone.utc)


def test_a_forgotten_file_completes_the_attempt_before_it(find):
    def folder(student, time):
        return f"5200{student}-77001 - Sam Sample - Mar 4, 2030 {time} PM"

    uploads, _ = find(
        {
            f"{folder(1, 620)}/hw.ipynb": notebook("import kit", SOLVED),
            f"{folder(1, 625)}/kit.py": "def helper(): return 1",
            f"{folder(2, 620)}/hw.ipynb": notebook(SOLVED),
            f"{folder(2, 625)}/data.zip": zipped({"rows.csv": "1"}),
            f"{folder(3, 620)}/hw.ipynb": notebook(SOLVED),
            f"{folder(3, 625)}/hw.py": HALF,
        }
    )
    helped, with_data, redone = uploads.values()
    assert list(helped.read(OUTLINE).files) == ["kit.py"]
    assert helped.submitted_at == datetime(2030, 3, 4, 18, 25)
    assert SOLVED in code(helped)
    assert (code(with_data), code(redone)) == (SOLVED, HALF)
