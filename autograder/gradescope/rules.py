"""The rate limit and the late penalty. They go by the time of submission, so regrades agree."""

import math
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from autograder.course.settings import Gradescope
from autograder.gradebook.late import LatePolicy
from autograder.gradescope.metadata import Earlier, Metadata
from autograder.reports.results_json import SOONEST

Document = dict[str, Any]  # The contents of `results.json`.
_FREE = ("error", "unreadable")  # Nothing was graded, so nothing counts towards the limit.


def over_the_limit(metadata: Metadata, settings: Gradescope) -> Document | None:
    """The last results again, with a note, if this submission is one too many."""
    rule, now = settings.rate_limit, metadata.created_at
    if not rule or not now:
        return None
    window, history, free = timedelta(hours=rule.hours), metadata.history, _free_times(metadata)
    graded: list[datetime] = []

    def is_full(moment: datetime) -> bool:
        return len(graded) >= rule.submissions and moment - graded[-rule.submissions] < window

    for moment in history:  # One that was turned away does not count either.
        if moment.isoformat() not in free and not is_full(moment):
            graded.append(moment)
    if not is_full(now):
        return None

    since = [
        each for at, each in history.items() if at >= graded[-1] and at.isoformat() not in free
    ]
    document = _repeat(since)
    reopens = graded[-rule.submissions].astimezone(now.tzinfo) + window
    reopens += timedelta(minutes=1, microseconds=-1)  # So that the minute shown is rounded up.
    note = (
        f"This submission was not graded: the limit is {rule.submissions} in {rule.hours:g} hours. "
        f"Submit again from {reopens:%Y-%m-%d %H:%M %Z}. Your last graded result stands."
    )
    output = f"{note}\n\n{document.get('output') or ''}".strip()
    return document | {"output": output, "extra_data": {"status": "rate_limited"}}


def _repeat(since: list[Earlier]) -> Document:
    """What is known of the last graded submission, from it and those turned away since."""
    document: Document = {"output_format": "text", "stdout_visibility": "hidden"}
    for each in since:
        with suppress(TypeError, ValueError):
            if math.isfinite(score := float(each.score)):
                document["score"] = score
        document |= each.results
        if each.status == "rate_limited":  # Or the notes would pile up.
            document["output"] = document.get("output", "").partition("\n\n")[2]
    if not document.get("tests"):
        # Gradescope shows the total unless a test is hidden, and the total tells of hidden checks.
        document["tests"] = [{"name": "Earlier result", "visibility": "after_published"}]
    return document


def with_history(document: Document, metadata: Metadata) -> Document:
    """Pass on which submissions were free: the next one sees no results but these."""
    free = sorted(_free_times(metadata))
    return document | {"extra_data": document["extra_data"] | {"free": free}} if free else document


def _free_times(metadata: Metadata) -> set[str]:
    free = set()
    for moment, each in metadata.history.items():
        free.update(each.free)
        if each.autograder_error or each.status in _FREE:
            free.add(moment.isoformat())
    return free


def with_late_penalty(document: Document, metadata: Metadata, settings: Gradescope) -> Document:
    """Take off a share of the points earned for each day begun since the student's due date."""
    rule, due = settings.late, metadata.due
    if not (rule and due and metadata.created_at and document["extra_data"]["status"] == "graded"):
        return document
    policy = LatePolicy(due, "UTC", rule.percent_per_day, rule.max_percent, rule.grace_minutes)
    days = policy.days_late(metadata.created_at, None)
    if not (share := policy.share_lost(days)):
        return document
    penalty = round(document["score"] * share, 6)
    note = (
        f"This submission is {days} day{'s' * (days > 1)} late, which costs {100 * share:g}% of "
        f"the points it earns. It was due {due:%Y-%m-%d %H:%M %Z}."
    )
    # The amount gives the total away, so it is shown no sooner than the last of the checks.
    used = [test["visibility"] for test in document["tests"]]
    last = max(used, key=SOONEST.index, default="visible")
    entry = {"name": "Late", "score": -penalty, "max_score": 0, "output": note, "visibility": last}
    return document | {
        "score": round(document["score"] - penalty, 6),
        "output": f"{note}\n\n{document['output']}",
        "tests": [*document["tests"], entry],
    }
