import csv
import re
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest
from click.testing import CliRunner
from synthetic_class import write_class

from autograder.cli import main
from autograder.gradebook import Gradebook
from autograder.review.aliases import alias
from autograder.review.app import create_app
from autograder.review.publisher import Publisher
from autograder.review.source import split_starter

WHO = alias("descent", "s0003")
MARK = f"mark/step_size/{WHO}"


@pytest.fixture
def book(tmp_path):
    write_class(tmp_path, 12)
    with Gradebook.open(tmp_path) as book:
        yield book


@pytest.fixture
def client(book):
    return create_app(book.folder, "token", Publisher(book.folder)).test_client()


def form(book, points):
    shown = book.standing("s0003").written["step_size"]
    return {"answer_id": shown.answer_id, "version": shown.version, "points": points}


def test_nothing_is_served_or_saved_without_the_token_and_the_right_host(client, book):
    for path in ("", "static/review.js", f"figure/{WHO}/0", MARK):
        assert (
            "script-src 'self';" in client.get(f"/token/{path}").headers["Content-Security-Policy"]
        )
        assert client.get(f"/token/{path}").status_code == 200
        for prefix in ("/", "/toke/", "/tökén/"):
            assert client.get(prefix + path).status_code == 403
        assert client.get(f"/token/{path}", headers={"Host": "other.invalid"}).status_code == 400
    assert client.post(f"/{MARK}", data=form(book, "4")).status_code == 403
    assert book.standing("s0003").written["step_size"].mark is None


def test_no_page_names_a_student_until_asked(client):
    pages = ["/token/", f"/token/{MARK}", f"/token/student/{WHO}"]
    assert not any(re.search("s0003|Sample Student|007003", client.get(p).text) for p in pages)
    client.set_cookie("names", "shown")
    assert all("Sample Student 3" in client.get(page).text for page in pages)


@pytest.mark.parametrize("search", ["007003", "S0003", "student, 3 sample", WHO[:6]])
def test_a_student_is_found_by_id_name_or_alias(client, search):
    page = client.get("/token/", query_string={"search": search}).text
    assert re.findall(r"student/(\w+)", page) == [WHO]


@pytest.mark.parametrize("points", ["25", "-1", "nan", "inf", "two"])
def test_impossible_points_are_refused(client, book, points):
    response = client.post(f"/token/{MARK}", data=form(book, points))
    assert (response.status_code, response.text[:14]) == (400, "Points must be")
    assert book.standing("s0003").written["step_size"].version == 0


def test_the_same_adjustment_from_two_tabs_counts_once(client, book):
    data = {"points": "1,5", "reason": "Regrade"}
    statuses = [client.post(f"/token/adjust/{WHO}", data=data).status_code for _ in range(2)]
    assert statuses == [200, 409]
    assert book.standing("s0003").adjustment == 1.5


def test_code_is_split_into_given_and_own_and_cut_with_a_word():
    runs = split_starter("def f():\n    a = 1\n\n    b = 2\nf()", "def f():\n\nf()")
    assert runs == [(True, ["def f():"]), (False, ["    a = 1", "", "    b = 2"]), (True, ["f()"])]
    assert "too long" in split_starter("a\n" * 10_000, "")[-1][1][-1]


def test_unknown_things_are_refused_and_a_student_without_work_has_a_page(client):
    for path in ("mark/nope", "mark/step_size/nope", "student/nope", f"figure/{WHO}/1"):
        assert client.get(f"/token/{path}").status_code in (400, 404)
    assert "no score to adjust" in client.get(f"/token/student/{alias('descent', 's0009')}").text


def test_the_command_serves_on_loopback_and_leaves_the_files_up_to_date(book):
    command = [sys.executable, "-m", "autograder", "review", str(book.folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", address)
            body = "&".join(f"{name}={value}" for name, value in form(book, "2.5").items())
            build_opener(ProxyHandler({})).open(address + MARK, body.encode()).close()
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 0
    with (book.folder / "grades.csv").open() as file:
        assert list(csv.DictReader(file))[3]["step_size"] == "2.5"
    assert "<b>2.5</b> / 4" in (book.folder / "students/s0003/feedback.html").read_text("utf-8")


def test_a_wrong_folder_or_a_missing_extra_is_one_line(tmp_path, monkeypatch):
    run = CliRunner().invoke(main, ["review", str(tmp_path)])
    assert run.exit_code == 2 and "holds no gradebook" in run.output
    monkeypatch.setitem(sys.modules, "flask", None)
    monkeypatch.delitem(sys.modules, "autograder.review.app")
    run = CliRunner().invoke(main, ["review", str(tmp_path)])
    assert run.exit_code == 2 and "pip install 'ml-autograder[review]'" in run.output
