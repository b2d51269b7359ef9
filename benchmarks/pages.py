"""Times the report, feedback and review pages at 400 and 4,000 students. Exits 1 on a miss."""

import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from synthetic_class import OUTLINE, write_class

from autograder.batch.publish import publish
from autograder.gradebook import Gradebook
from autograder.reports.feedback import render_feedback
from autograder.reports.report import write_report
from autograder.review.aliases import alias
from autograder.review.app import open_server

REPORT_MS, PAGE_MS = 30_000, 200
MAX_GROWTH = 20  # For ten times the students; comparing all pairs would make it 100.


def milliseconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return 1000 * (time.perf_counter() - start)


def time_review(book: Gradebook) -> dict[str, float]:
    """The slowest of 20 real requests to each page, while the marks are being published."""
    times: dict[str, list[float]] = {}
    with open_server(book.folder) as (server, address):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = urlsplit(address)

        def ask(name: str, path: str, form: str | None = None) -> None:
            start, connection = time.perf_counter(), HTTPConnection(url.netloc)
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST" if form else "GET", url.path + path, form, headers)
            with connection.getresponse() as response:
                assert response.status < 400, response.read()
                response.read()
            times.setdefault(f"review: {name}", []).append(1000 * (time.perf_counter() - start))

        for key in book.keys()[-20:]:
            who, answer = alias(OUTLINE.name, key), book.standing(key).written["step_size"]
            ask("overview", "")
            ask("search", "?search=sample+student+12")
            ask("next unmarked", f"next/step_size?after={who}")
            ask("answer", f"mark/step_size/{who}")
            ask("save a mark", f"mark/step_size/{who}", f"answer_id={answer.answer_id}&points=3")
            ask("student", f"student/{who}")
        server.shutdown()
    return {name: max(all_times) for name, all_times in times.items()}


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        write_class(Path(folder), size)
        with Gradebook.open(Path(folder)) as book:
            publish(book)
            feedback = statistics.median(
                milliseconds(lambda one=one: render_feedback(OUTLINE, one))
                for one in book.standings()
            )
            report = milliseconds(lambda: write_report(book, book.folder / "report.html"))
            return {"one feedback page": feedback, "report": report, **time_review(book)}


def main() -> int:
    small, large = measure(400), measure(4000)
    print(f"{'ms, by students':24}{400:>9}{4000:>9}{'ratio':>7}")
    missed = False
    for name, taken in large.items():
        growth = taken / small[name]
        miss = (taken > REPORT_MS or growth > MAX_GROWTH) if name == "report" else taken > PAGE_MS
        missed |= miss
        print(f"{name:24}{small[name]:9.1f}{taken:9.1f}{growth:7.1f}{'  MISSED' * miss}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
