"""`autograder export`: deciding whose grade is ready, and writing it in the format asked for."""

from __future__ import annotations

import csv
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from autograder.errors import UsageError
from autograder.exports.lms import Grades, Tell, fill_sheet
from autograder.gradebook import Gradebook, Standing
from autograder.gradebook.database import FILENAME
from autograder.gradebook.sheet import inert, number
from autograder.intake.roster import read_roster
from autograder.records import Outline
from autograder.reports.results_json import standing_json

_MAX_NAMED = 20


def export(
    folder: Path,
    format: str,
    out: Path,
    say: Callable[[str], None],
    *,
    roster: Path | None = None,
    column: str | None = None,
    scale: bool = False,
    partial: bool = False,
) -> int:
    """Write the file, `say` what the TA should know, and return the number of grades in it."""

    def tell(remark: str, about: Sequence[str]) -> None:
        more = f" and {len(about) - _MAX_NAMED} more" if len(about) > _MAX_NAMED else ""
        if about:
            say(f"{remark}: {', '.join(about[:_MAX_NAMED])}{more}.")

    sheet = read_roster(roster) if roster else None
    for kept in roster, folder / "grades.csv", folder / "report.html", *folder.glob(f"{FILENAME}*"):
        if kept and out.exists() and kept.exists() and out.samefile(kept):
            what = "the roster" if kept is roster else kept
            raise UsageError(f"--out would overwrite {what}. Choose another name.")
    with Gradebook.open(folder) as book:
        outline, settings, standings = book.outline, book.gradescope, list(book.standings())
        if book.unfinished:
            raise UsageError("The last run of `grade` has not finished. Run it again first.")
    # Otter's file has automatic marks alone, so written ones join it only once marking has begun.
    with_written = format != "otter" or any(w.mark for s in standings for w in s.written.values())
    ready = _ready(standings, tell, hold_unmarked=with_written and not partial)
    if not ready:
        raise UsageError("No grade is ready to export.")

    count = len(ready)
    if format == "gradescope":
        results = {key: standing_json(outline, one, settings) for key, one in ready.items()}
        text = json.dumps(results, indent=1) + "\n"
    elif format == "otter":
        text = _csv(_otter_rows(outline, standings, ready, with_written=with_written))
    else:
        grades = Grades(
            name=outline.name,
            title=outline.title,
            most=standings[0].total_max,
            students=[one.student for one in standings if one.result.status != "missing"],
            totals={key: one.total for key, one in ready.items() if one.total is not None},
        )
        rows, count = fill_sheet(format, grades, sheet, tell, column=column, scale=scale)
        if not count:
            raise UsageError("No grade has a row in that sheet. Is it this assignment's?")
        text = _csv(rows, csv.QUOTE_ALL if format == "blackboard" else csv.QUOTE_MINIMAL)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(text.encode())
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UsageError(f"{error.filename}: {error.strerror}. Choose another --out.") from None
    return count


def _ready(
    standings: Sequence[Standing], tell: Tell, *, hold_unmarked: bool
) -> dict[str, Standing]:
    unmarked = [one.student.key for one in standings if one.total is not None and one.unmarked]
    if hold_unmarked:
        effect = "are left out until you mark them in `autograder review`, or add --partial"
    else:
        effect = "have no points for them in this file, or those of an earlier answer"
    tell(f"Students with unmarked written answers ({len(unmarked)}) {effect}", unmarked)
    doubtful = [one.student.key for one in standings if one.total is not None and one.attention]
    tell(f'See "Needs attention" in report.html before you upload ({len(doubtful)})', doubtful)
    ungraded = defaultdict(list)
    for one in standings:
        if one.total is None:
            ungraded[one.result.status].append(one.student.key)
    for status, keys in ungraded.items():
        tell(f"No grade is exported for status `{status}` ({len(keys)})", keys)
    return {
        one.student.key: one
        for one in standings
        if one.total is not None and not (hold_unmarked and one.unmarked)
    }


def _otter_rows(
    outline: Outline,
    standings: Sequence[Standing],
    ready: dict[str, Standing],
    *,
    with_written: bool,
) -> Iterable[list[str]]:
    written = {id: one.points for id, one in outline.written.items() if with_written}
    points = dict(sorted((outline.questions | written).items()))
    most = outline.max_score + sum(written.values())
    yield ["file", *points, "total_points_earned", "percent_correct", "grading_status"]
    yield ["points-per-question", *map(number, points.values()), number(most), "1", "--"]
    for one in standings:
        key = one.student.key
        name = one.student.source.rpartition("/")[2]
        file = name if name.startswith(f"{key}.") else key
        if key not in ready or one.total is None:
            status = one.result.status if one.total is None else "unmarked"
            yield [file, *[""] * (len(points) + 2), status]
            continue
        scores = one.scores | {id: answer.score for id, answer in one.written.items()}
        total = one.total - (0 if with_written else one.written_score)
        cells = [*map(scores.get, points), total, round(total / most, 4) if most else None]
        yield [file, *map(number, cells), "Completed"]


def _csv(rows: Iterable[list[str]], quoting: int = csv.QUOTE_MINIMAL) -> str:
    text = io.StringIO()
    # Dashes alone are no formula, and Moodle and Otter both give them a meaning.
    csv.writer(text, quoting=quoting).writerows(  # type: ignore[arg-type]
        [cell if cell in ("-", "--") else inert(cell) for cell in row] for row in rows
    )
    return text.getvalue()
