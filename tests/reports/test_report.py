import random
import re
from collections import Counter

import chromium
import pytest
from playwright.sync_api import expect
from synthetic_class import OUTLINE, original_code, write_class, write_hostile_class

from autograder.batch.publish import publish
from autograder.gradebook import Gradebook, Student
from autograder.records import Result, Work
from autograder.reports.report import write_report


@pytest.fixture(scope="module")
def browser():
    with chromium.launch() as browser:
        yield browser


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    write_class(folder, 110)
    with Gradebook.open(folder) as book:
        publish(book)
        yield book


@pytest.fixture
def page(browser, book):
    with chromium.open_page(browser) as page:
        page.goto((book.folder / "report.html").as_uri())
        yield page


def counts(page, selector):
    return [int(text.strip("%") or 0) for text in page.locator(selector).all_text_contents()]


def column(page, number):
    return page.locator(f"tbody tr:not([hidden]) td:nth-child({number})").all_inner_texts()


def test_its_figures_agree_with_the_gradebook(page, book):
    results = [one.result for one in book.standings() if one.result.status == "graded"]
    questions = [question for result in results for question in result.questions]
    tenths = Counter(result.score // 4 for result in results)
    assert counts(page, ".histogram b") == [tenths[tenth] for tenth in range(11)]
    passed = Counter(q.id for q in questions if q.score == q.max_score)
    assert counts(page, "summary.rate b") == [round(passed[id] / 1.07) for id in OUTLINE.questions]
    mistakes = Counter((q.id, q.diagnosis) for q in questions if q.diagnosis)
    assert counts(page, "#mistakes summary b") == sorted(mistakes.values(), reverse=True)
    alike = Counter((q.id, q.behaviour) for q in questions if q.behaviour and not q.diagnosis)
    assert counts(page, "#undiagnosed summary b") == sorted(alike.values(), reverse=True)
    expect(page.locator("#attention summary")).to_contain_text(["KeyError", "read", "No submi"])


def test_a_group_shows_its_hidden_detail_and_leads_to_a_students_feedback(page):
    page.click("#undiagnosed summary")
    expect(page.locator("#undiagnosed pre.notice")).to_contain_text("expected 0.75")
    name = page.inner_text("#undiagnosed a")
    page.click("#undiagnosed a")
    expect(page.locator("dialog pre.notice").first).to_be_visible()
    page.click("dialog a")
    expect(page.locator("header")).to_contain_text(f"Feedback for {name}")
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_table_sorts_by_number_with_no_score_last_and_searches(page):
    for descending in (False, True):
        page.click("th:has-text('Total')")
        totals = column(page, 3)
        assert totals[-3:] == ["\N{EN DASH}"] * 3
        assert totals[:-3] == sorted(totals[:-3], key=float, reverse=descending)
    for query, number in [("007042", 42), ("MISSING", 59), ("108 sámple", 108)]:
        page.fill("[type=search]", query)
        assert column(page, 1) == [f"Sample Student {number}"]


def test_similar_code_stands_side_by_side_function_by_function(page):
    expect(page.locator("#similar summary")).to_have_count(2)
    page.click("#similar summary")
    left, right = (page.locator(".listing").nth(side) for side in (0, 1))
    function = re.search(r"def \w+", left.inner_text())[0]
    expect(left).to_contain_text(f"{function}(X")
    expect(right).to_contain_text(f"{function}(data")
    assert left.bounding_box()["y"] == right.bounding_box()["y"]


def test_students_text_stays_text_even_without_the_policy(browser, tmp_path):
    write_hostile_class(tmp_path, chromium.HOSTILE)
    with Gradebook.open(tmp_path) as book:
        publish(book)
    with chromium.open_page(browser, bypass_csp=True) as page:
        page.goto((tmp_path / "report.html").as_uri())
        for click in ("#mistakes summary", "#similar summary", "tbody a", "dialog a"):
            page.click(click)
            expect(page.locator("main")).to_contain_text(chromium.HOSTILE)
            assert page.evaluate("[window.pwned, document.images.length]") == [None, 0]
        assert page.url.endswith("feedback.html")


@pytest.mark.parametrize(("teams", "alike"), [("", False), ("xx", False), ("xy", True)])
def test_a_team_is_not_similar_to_itself_and_a_class_may_be_empty(tmp_path, teams, alike):
    work = Work(code=original_code(random.Random(0)))
    with Gradebook.create(tmp_path, OUTLINE) as book:
        for n, team in enumerate(teams):
            book.save_result(Student(key=f"s{n}", team=team), Result(status="error"), work)
        write_report(book, tmp_path / "report.html")
    assert ("match on" in (tmp_path / "report.html").read_text(encoding="utf-8")) == alike
