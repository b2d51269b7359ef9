"""The changes that staff make. Each is a form, saved before it is answered."""

from __future__ import annotations

from flask import Blueprint, g, request

from autograder.errors import UsageError
from autograder.gradebook import Conflict, Gradebook, Mark, RubricItem
from autograder.reports.pages import points
from autograder.review.aliases import key_of

actions = Blueprint("actions", __name__)


def _points() -> float:
    typed = request.form["points"]
    try:
        return float(typed.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise UsageError(f"Points must be a number such as 2 or -0.5, not `{typed}`.") from None


def _whole(field: str) -> int:
    return request.form.get(field, 0, type=int)


@actions.post("/mark/<question>/<who>")
def mark(question: str, who: str) -> dict[str, object]:
    """Set a mark, or clear it if the form is empty."""
    book: Gradebook = g.book
    key, form = key_of(book, who), request.form
    items, comment = tuple(form.getlist("item", type=int)), form.get("comment", "").strip()
    mark = None
    if form["points"].strip() or items or comment:
        mark = Mark(answer_id=form["answer_id"], points=_points(), items=items, comment=comment)
    with book.transaction():
        book.save_mark(key, question, mark, version=_whole("version"))
        saved = book.standing(key).written[question]
        # Holding a slip such as 25 for 2.5 to the maximum would hide it. Raising undoes the save.
        if mark and not 0 <= mark.points <= saved.max_score:
            raise UsageError(f"Points must be from 0 to {points(saved.max_score)}.")
    return {"version": saved.version, "score": points(saved.score), "state": saved.state}


@actions.post("/rubric/<question>")
def rubric(question: str) -> dict[str, object]:
    book: Gradebook = g.book
    id, version = _whole("id"), _whole("version")
    if "remove" in request.form:
        book.remove_item(RubricItem(question, "", 0, id, version))
        return {}
    item = book.save_item(
        RubricItem(question, request.form["text"].strip(), _points(), id, version)
    )
    return {"id": item.id, "points": item.points}


@actions.post("/adjust/<who>")
def adjust(who: str) -> dict[str, object]:
    book: Gradebook = g.book
    key, form = key_of(book, who), request.form
    if "remove" in form:
        book.remove_adjustment(key, _whole("remove"))
        return {}
    with book.transaction():
        # Two tabs that each give back the same lost marks would give them twice.
        if form.getlist("seen", type=int) != [one.id for one in book.standing(key).adjustments]:
            raise Conflict("Someone else has adjusted this score. Look at theirs first.")
        book.adjust(key, _points(), form["reason"].strip(), form.get("question") or None)
    return {}
