"""Deadlines across zones, summer time and extensions."""

from datetime import datetime

import pytest

from autograder.errors import UsageError
from autograder.gradebook.late import LatePolicy, parse_time

# New York's clocks go back on 7 November.
POLICY = LatePolicy(parse_time("2027-11-06 23:59"), "America/New_York", 10, 25)


@pytest.mark.parametrize(
    ("submitted", "extension", "days"),
    [
        ("2027-11-06 23:59:59", None, 0),
        ("2027-11-07 00:00:00", None, 1),
        ("2027-11-07 03:59:30+00:00", None, 0),
        ("2027-11-06 21:00:01-07:00", None, 1),
        ("2027-11-07 23:30:00", None, 1),
        ("2027-11-08 00:00:01", None, 2),
        ("2027-11-08 12:00:00", "2027-11-08", 0),
        ("2027-11-09 12:00:00", "2027-11-08", 1),
        ("2027-11-06 12:00:00", "2027-11-01", 0),
    ],
)
def test_days_late(submitted, extension, days):
    extension = extension and parse_time(extension)
    assert POLICY.days_late(datetime.fromisoformat(submitted), extension) == days


def test_grace_and_the_largest_penalty():
    lenient = LatePolicy(POLICY.due, POLICY.zone, 10, grace_minutes=15)
    assert [lenient.days_late(datetime(2027, 11, 7, 0, m), None) for m in (14, 16)] == [0, 1]
    assert [POLICY.share_lost(days) for days in (0, 2, 3)] == [0, 0.2, 0.25]


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-01",
        "2027/3/1 23:59",
        " 2027-03-01 11:59 pm",
        "2027-03-02T04:59Z",
        "2027-03-01T23:59:59-05:00",
    ],
)
def test_spellings_of_one_deadline(text):
    expected = POLICY.local(datetime(2027, 3, 1, 23, 59, 59, 999_999))
    assert POLICY.local(parse_time(text)) == expected


@pytest.mark.parametrize(
    "text", ["01/02/2027", "2027-13-01", "2027-02-30", "2027-03-01 23:59 CST", "Friday", ""]
)
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(UsageError, match="Write it like"):
        parse_time(text)


@pytest.mark.parametrize(
    "fields", [("Mars/Base", 10), ("../etc", 10), ("Europe", 10), ("UTC", -1), ("UTC", 10, 101)]
)
def test_a_wrong_policy_is_refused(fields):
    with pytest.raises(UsageError):
        LatePolicy(POLICY.due, *fields)
