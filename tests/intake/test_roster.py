"""Rosters, as each system writes them and as spreadsheets save them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intake_samples import write

from autograder.errors import UsageError
from autograder.intake.people import Directory, Person
from autograder.intake.roster import read_roster

PLAIN = "Name,Student ID,Email\nZoë Test,000123,zoe@example.edu\nAl Able,124,al@example.edu\n"


@pytest.fixture
def people(tmp_path):
    return lambda content: read_roster(write(tmp_path / "roster.csv", content)).people


SAVED = {
    "bom": PLAIN.encode("utf-8-sig"),
    "windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": PLAIN.replace("\n", "\r"),
    "unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "Students, spring term\n\n" + PLAIN + "\n,,\n2 students,,\n",
    "spaces": PLAIN.replace(",", " , ").replace("Student ID", "STUDENT_ID"),
    "empty columns": "," + PLAIN.replace("\n", ",,\n,"),
    "kept as text": PLAIN.replace("000123", '="000123"').replace("124", "124.0"),
    "listed twice": PLAIN + PLAIN,
}


@pytest.mark.parametrize("case", SAVED)
def test_a_spreadsheets_changes_make_no_difference(people, case):
    assert people(SAVED[case]) == [
        Person("Zoë Test", {"sid": "000123", "email": "zoe@example.edu"}),
        Person("Al Able", {"sid": "124", "email": "al@example.edu"}),
    ]


SYSTEMS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,HW (55)\n,,,,,Manual Posting\n"
        '    Points Possible,,,,,40\n"Sample, Sam",41,0123,ss,A,\n"Student, Test",49,,f3a,A,\n',
        Person("Sample, Sam", {"canvas": "41", "sid": "0123", "username": "ss"}),
    ),
    "canvas, rounded": (
        "LastName,FirstName,ID,SIS User ID,Section\nSample,Sam,41,1.23457E+11,A\n",
        Person("Sample, Sam", {"canvas": "41"}),
    ),
    "moodle in German": (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,"
        "Geändert (Abgabe),Geändert (Bewertung)\n"
        'Teilnehmer/in31,Sam Sample,s@example.edu,Abgegeben,Rot,,"40,00",Ja,-,-\n',
        Person("Sam Sample", {"moodle": "31", "email": "s@example.edu"}, "Rot"),
    ),
    "blackboard": (
        '"Last Name","First Name","Username","Student ID"\n"Sample","Sam","ss","0123"\n',
        Person("Sam Sample", {"sid": "0123", "username": "ss"}),
    ),
    "brightspace": (
        "OrgDefinedId,Username,End-of-Line Indicator\n#0123,#ss,#\n",
        Person("", {"sid": "0123", "username": "ss"}),
    ),
    "gradescope": (
        "First Name,Last Name,SID,Email,Role\nSam,Sample,,s@example.edu,Student\nT,A,,t@x.edu,TA\n",
        Person("Sam Sample", {"email": "s@example.edu"}),
    ),
    "one column": ("username\nss\n", Person("", {"username": "ss"})),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_systems_sheet_lists_only_its_students(people, system):
    content, student = SYSTEMS[system]
    assert people(content) == [student]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("Sam,123\n", "no header"),
        ("Name,SID\n", "no students"),
        ("Name,SID\nSam,1.23457E+11\n", "rounded an id"),
        ('Name,SID\n"Sam,1\nAl,2\n', "quote"),
        (b"PK\3\4", "workbook"),
    ],
)
def test_an_unusable_sheet_has_a_cause(people, content, cause):
    with pytest.raises(UsageError, match=cause):
        people(content)


def test_ids_outrank_names_and_survive_lost_zeros():
    listed = [Person("Sam", {"sid": "123"}), Person("Al", {"sid": "5", "email": "a@example.edu"})]
    wanted = [
        Person("Samuel", {"sid": "000123"}),
        Person("Al", {"sid": "6"}),
        Person("Al", {"sid": "7", "email": "a@example.edu"}),
    ]
    assert Directory(listed).match(wanted) == [[0], [], []]


NAMES = st.lists(st.sampled_from(["Al A", "Bo B", "Cy C", "Di D"]), max_size=5)


@settings(derandomize=True, deadline=None)
@given(listed=NAMES, handed_in=NAMES)
def test_a_name_matches_only_if_unique_on_both_sides(listed, handed_in):
    directory = Directory([Person(name, {"sid": str(n)}) for n, name in enumerate(listed)])
    matches = directory.match(
        [Person(name, {"brightspace": str(n)}) for n, name in enumerate(handed_in)]
    )
    for name, rows in zip(handed_in, matches, strict=True):
        is_unique = listed.count(name) == handed_in.count(name) == 1
        assert rows == ([listed.index(name)] if is_unique else [])
