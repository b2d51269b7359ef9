import threading
import time
from contextlib import contextmanager

import chromium
import pytest
from playwright.sync_api import expect
from synthetic_class import write_class, write_hostile_class

from autograder.gradebook import Gradebook, Mark, RubricItem
from autograder.review.aliases import alias
from autograder.review.app import open_server

WHO = alias("descent", "s0000")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with chromium.launch() as browser:
        yield browser


@contextmanager
def serving(browser, folder, **options):
    with open_server(folder) as (server, address):
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with chromium.open_page(browser, base_url=address, **options) as page:
                yield page
        finally:
            server.shutdown()


@pytest.fixture
def book(tmp_path):
    write_class(tmp_path, 3)
    with Gradebook.open(tmp_path) as book:
        yield book


@pytest.fixture
def page(browser, book):
    with serving(browser, book.folder) as page:
        page.goto(f"mark/step_size/{WHO}")
        yield page


def written(book, key="s0000"):
    return book.standing(key).written["step_size"]


def travel(page, keys):
    """Type keys of which the last leads to another page."""
    with page.expect_navigation():
        page.keyboard.type(keys)


def saved(page, keys, score):
    page.keyboard.type(keys)
    expect(page.locator("#state")).to_contain_text("marked, saved")
    expect(page.locator("#score")).to_have_text(score)


def test_a_question_is_marked_from_the_keyboard_and_repriced_afterwards(page, book):
    expect(page.locator("#answer mfrac")).to_be_visible()
    assert (
        page.locator("#figures img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 400
    )
    page.keyboard.type("srNo condition")
    expect(page.locator("#code .own >> nth=0")).to_be_visible()
    page.keyboard.press("Tab")
    travel(page, "-1\n")
    assert written(book).score == 3
    travel(page, "cFull of fun, 0 errors\nn")
    expect(page.locator("#code .own >> nth=0")).to_be_visible()
    travel(page, "p2.5\n1n")
    travel(page, "1fn")
    expect(page.locator("main")).to_contain_text("3 marked, 0 to mark")
    assert written(book).mark.comment == "Full of fun, 0 errors"
    assert sorted(written(book, key).score for key in ("s0001", "s0002")) == [1.5, 4]

    travel(page, "1")
    page.keyboard.type("e")
    page.fill("#edit [name=points]", "-2")
    travel(page, "\n")
    assert sorted(one.written["step_size"].score for one in book.standings()) == [0.5, 2, 4]
    feedback = book.folder / "students/s0000/feedback.html"
    deadline = time.monotonic() + 60
    while not (feedback.exists() and "<b>2</b> / 4" in feedback.read_text("utf-8")):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_items_count_up_or_down_and_a_mark_can_be_undone_or_kept(page, book):
    for text, points in [("Right idea", 1.5), ("Vague", -1)]:
        book.save_item(RubricItem("step_size", text, points))
    page.reload()
    saved(page, "1", "1.5")
    saved(page, "12", "3")
    saved(page, "2", "\N{EN DASH}")
    saved(page, "10", "0")
    saved(page, "u", "\N{EN DASH}")
    earlier = Mark(answer_id="earlier", points=2)
    book.save_mark("s0000", "step_size", earlier, version=written(book).version)
    page.reload()
    saved(page, "y", "2")
    assert written(book).state == "marked"


def test_neither_a_second_tab_nor_a_lost_connection_loses_a_mark(page, book):
    other = page.context.new_page()
    other.goto(page.url)
    saved(other, "f", "4")
    page.keyboard.type("0n")
    expect(page.locator("#problem")).to_contain_text("Someone else")
    assert (page.url, written(book).score) == (other.url, 4)
    with page.expect_navigation():
        page.click("#problem button")
    expect(page.locator("#score")).to_have_text("4")

    page.route("**/mark/**", lambda route: route.abort(), times=1)
    page.keyboard.type("0")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    travel(page, "n")
    assert written(book).score == 0


def test_an_automatic_mark_is_adjusted_and_names_are_shown_on_request(page, book):
    travel(page, "a")
    page.select_option("[name=question]", "predict")
    page.fill("[name=reason]", "A fair reading")
    page.fill("[name=points]", "2")
    travel(page, "\n")
    [adjustment] = book.standing("s0000").adjustments
    assert (adjustment.points, adjustment.question) == (2, "predict")
    with page.expect_navigation():
        page.click("text=Remove")
    assert not book.standing("s0000").adjustments
    page.click("text=Show names")
    expect(page.locator("header")).to_contain_text("Sample Student 0")


def test_students_text_stays_text_even_without_the_policy(browser, tmp_path):
    text = chromium.HOSTILE + r" ![a](bait.png) [a](javascript:pwned=1) $\text{<img src=bait>}$"
    write_hostile_class(tmp_path, text)
    who = alias("descent", "b")
    with serving(browser, tmp_path, bypass_csp=True) as page:
        page.goto("")
        with page.expect_navigation():
            page.click("text=Show names")
        for path in ("", f"mark/step_size/{who}", f"student/{who}"):
            page.goto(path)
            expect(page.locator("main")).to_contain_text(text)
            assert page.evaluate("window.pwned") is None
        page.goto(f"figure/{who}/0")
        assert page.evaluate("window.pwned") is None
