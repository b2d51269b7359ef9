"""The pages that staff read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from flask import Blueprint, Response, abort, g, redirect, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from autograder.gradebook import Gradebook, Student
from autograder.gradebook.entries import MarkState
from autograder.intake.people import squeeze
from autograder.reports.feedback import falls_short
from autograder.reports.pages import TEMPLATES, environment
from autograder.review.aliases import alias, key_of
from autograder.review.markdown import render_markdown
from autograder.review.source import split_starter

PAGE_SIZE = 50
SHORT = 6  # Characters of an alias that a page shows.
WAITING = ("unmarked", "changed")

views = Blueprint("views", __name__)
_pages = environment(Path(__file__).with_name("templates"))
_pages.filters.update(markdown=render_markdown, split_starter=split_starter)
_pages.globals.update(url_for=url_for, falls_short=falls_short)


def _render(template: str, **values: object) -> str:
    outline = g.book.outline
    named = request.cookies.get("names") == "shown"

    def label(student: Student) -> str:
        anonymous = f"Student {alias(outline.name, student.key)[:SHORT]}"
        return (student.person.name or student.key) if named else anonymous

    return _pages.get_template(template).render(
        outline=outline,
        named=named,
        label=label,
        alias=lambda student: alias(outline.name, student.key),
        fault=g.publisher.fault,
        **values,
    )


def _queue(book: Gradebook, question: str) -> dict[str, MarkState]:
    """How each answer stands, by alias and in marking order."""
    outline = book.outline
    if question not in outline.written:
        abort(404)
    states = book.mark_states(question)
    if question in book.dropped:
        states = dict.fromkeys(states, "marked")
    return dict(sorted((alias(outline.name, key), state) for key, state in states.items()))


def _search(book: Gradebook, search: str) -> Iterator[str]:
    """The keys of students with that alias, or with every word in their name or ids."""
    assignment, words = book.outline.name, [squeeze(word) for word in search.split()]
    if not words:
        yield from book.keys()
        return
    for one in book.students():
        text = squeeze("".join([one.key, one.person.name, *one.person.ids.values()]))
        if alias(assignment, one.key)[:SHORT] in words or all(word in text for word in words):
            yield one.key


@views.get("/")
def overview() -> str:
    book: Gradebook = g.book
    outline, search = book.outline, request.args.get("search", "")
    found = sorted(_search(book, search), key=lambda key: alias(outline.name, key))
    start = max(request.args.get("start", 0, type=int), 0)
    return _render(
        "overview.html",
        progress={id: Counter(_queue(book, id).values()) for id in outline.written},
        standings=list(book.standings(found[start : start + PAGE_SIZE])),
        search=search,
        found=len(found),
        start=start,
        page_size=PAGE_SIZE,
    )


@views.get("/next/<question>")
def next_answer(question: str) -> AnyResponse:
    """The next that waits for a mark, decided only now because others may be marking too."""
    after = request.args.get("after", "")
    waiting = [who for who, state in _queue(g.book, question).items() if state in WAITING]
    if not waiting:
        return redirect(url_for(".overview"))
    who = next((who for who in waiting if who > after), waiting[0])
    return redirect(url_for(".answer", question=question, who=who))


@views.get("/mark/<question>")
@views.get("/mark/<question>/<who>")
def answer(question: str, who: str = "") -> str:
    book: Gradebook = g.book
    queue = _queue(book, question)
    order = list(queue)
    who = who or next(iter(order), "")
    if who not in queue:
        abort(404)
    key, position = key_of(book, who), order.index(who)
    return _render(
        "answer.html",
        question=question,
        standing=book.standing(key),
        work=book.work(key),
        rubric=book.rubric(question),
        team=len(book.team(key)),
        position=position,
        count=len(order),
        marked=sum(state == "marked" for state in queue.values()),
        others_waiting=sum(state in WAITING for other, state in queue.items() if other != who),
        before=order[position - 1],
        after=order[(position + 1) % len(order)],
    )


@views.get("/student/<who>")
def student(who: str) -> str:
    book: Gradebook = g.book
    key = key_of(book, who)
    history = [event for event in book.history(key) if event.student]
    return _render(
        "student.html", standing=book.standing(key), work=book.work(key), history=history
    )


@views.get("/figure/<who>/<int:number>")
def figure(who: str, number: int) -> Response:
    figures = g.book.work(key_of(g.book, who)).figures
    if number >= len(figures):
        abort(404)
    return Response(figures[number], mimetype="image/png")


@views.get("/base.css")
def base_style() -> Response:
    return Response((TEMPLATES / "base.css").read_bytes(), mimetype="text/css")
