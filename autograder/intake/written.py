"""How a written question looks in the template, and finding its answer in whatever comes back."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from autograder.intake.definitions import defines, parse
from autograder.records import Cell, Outline, Written
from autograder.text import clean

MAX_ANSWER_CHARACTERS = 50_000
PLACEHOLDER = "*Write your answer here.*"

_LABEL = r"[#*_ ]{0,9}Written question[ `]+(?P<id>[\w-]+)`?(?: \([\d.]+ points?\))?[.:*]*"
_LABELS = re.compile(_LABEL, re.IGNORECASE)
_HEADING = re.compile(r"^(#{1,6} |<!-- (BEGIN|END) QUESTION)", re.MULTILINE)
_UNANSWERED = re.compile(
    r"[*_]?(Write your answer here|Type your answer here, replacing this text)\.[*_]?"
)
# How Jupyter and Colab carry text cells into a script: as comments, or as bare strings.
_SCRIPT_TEXT = re.compile(r'^((?:#.*\n)+)|^r?"""([^"]*(?:"(?!"")[^"]*)*)"""$', re.MULTILINE)
_SCRIPT_MARKER = re.compile(r"^# ?(%%|In ?\[).*", re.MULTILINE)


def question_cells(id: str, written: Written) -> tuple[Cell, Cell]:
    """The prompt, and the cell for the answer. What follows must be code, a heading or a prompt."""
    points = f"{written.points:g} point{'' if written.points == 1 else 's'}"
    prompt = f"**Written question `{id}` ({points}).**\n\n{written.prompt.strip()}"
    return Cell("text", prompt), Cell("text", PLACEHOLDER, {"autograder": {"answer": id}})


def find_answers(cells: Sequence[Cell], outline: Outline) -> dict[str, str]:
    """The Markdown that the student wrote for each question they answered."""
    if not outline.written:
        return {}
    cells = [part for cell in cells if cell.source.strip() for part in _split(cell)]
    prompts = _find_prompts(cells, outline)
    parts: dict[str, list[str]] = {id: [] for id in outline.written}
    for index, cell in enumerate(cells):
        if id := prompts.get(index):
            parts[id].append(_beside_prompt(cell.source, id, outline.written[id].prompt))
        elif (id := _tag(cell)) in parts:
            parts[id].append(_prose(cell, outline.starter) or cell.source)
        else:
            continue
        has_begun = index not in prompts or bool(parts[id][-1].strip())
        for later in range(index + 1, len(cells)):
            if later in prompts or _tag(cells[later]) in parts:
                break
            if _is_heading(cells[later]) and not _heads_answer(cells, later, has_begun):
                break
            if text := _prose(cells[later], outline.starter):
                parts[id].append(text)
                has_begun = True
            elif has_begun or _is_given(cells[later].source, outline):
                break
    answers = {id: _join(found) for id, found in parts.items()}
    return {id: answer for id, answer in answers.items() if answer}


def _join(parts: list[str]) -> str:
    texts = (_UNANSWERED.sub("", text).strip() for text in parts)
    answer = "\n\n".join(dict.fromkeys(filter(None, texts)))
    if len(answer) > MAX_ANSWER_CHARACTERS:
        return f"{answer[:MAX_ANSWER_CHARACTERS]}\n\n[Cut at {MAX_ANSWER_CHARACTERS:,} characters.]"
    return answer


def _tag(cell: Cell) -> str:
    ours = cell.metadata.get("autograder")
    return str(ours.get("answer")) if isinstance(ours, dict) else ""


def _split(cell: Cell) -> Iterator[Cell]:
    """Part the cells that were merged with a prompt, by hand or by export to a script."""
    if "written question" not in cell.source.lower():
        yield cell
    elif cell.kind == "code" and not cell.source.startswith("**"):
        pieces = _SCRIPT_TEXT.split(_SCRIPT_MARKER.sub("", cell.source) + "\n")
        for index, piece in enumerate(pieces):
            if piece and piece.strip():
                text = _uncomment(piece) if index % 3 == 1 else piece
                yield from _split(Cell("text", text)) if index % 3 else [Cell("code", piece)]
    else:
        labels = [match.start() for match in _LABELS.finditer(cell.source)]
        headings = [match.start() for match in _HEADING.finditer(cell.source)]
        cuts = sorted({0, *labels, *headings}) if labels else [0]
        for start, end in zip(cuts, [*cuts[1:], None], strict=True):
            yield Cell("text", cell.source[start:end], cell.metadata)


def _find_prompts(cells: Sequence[Cell], outline: Outline) -> dict[int, str]:
    """Which cells open which question: by its label, or else its words, or else its id."""
    texts = {index: cell.source for index, cell in enumerate(cells) if cell.kind == "text"}
    prompts = {
        index: label["id"]
        for index, text in texts.items()
        if (label := _LABELS.match(text)) and label["id"] in outline.written
    }
    for id, written in outline.written.items():
        for pattern in (_words(written.prompt), _bare_id(id)):
            if pattern and id not in prompts.values():
                found = {index: id for index, text in texts.items() if re.search(pattern, text)}
                prompts = found | prompts
    return prompts


def _bare_id(id: str) -> str:
    return rf"(?i)\A[#*` ]*{re.escape(id)}[*`]*([:.\n][*`]*|\Z)"


def _words(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))


def _beside_prompt(source: str, id: str, prompt: str) -> str:
    """What was typed into the prompt's own cell."""
    label = _LABELS.match(source) or re.match(_bare_id(id), source)
    rest = re.sub(_words(prompt), "", source[label.end() if label else 0 :], count=1)
    given = {line.strip() for line in prompt.splitlines()} - {""}
    return "\n".join(line for line in rest.splitlines() if line.strip() not in given)


def _is_heading(cell: Cell) -> bool:
    return cell.kind == "text" and bool(_HEADING.match(cell.source.lstrip()))


def _heads_answer(cells: Sequence[Cell], index: int, has_begun: bool) -> bool:
    """Whether a heading is the student's own, not the start of the lesson's next part."""
    if re.match(r"\s*#+ [*_]*(my )?answer\b", cells[index].source, re.IGNORECASE):
        return True
    following = cells[index + 1 : index + 2]
    return not has_begun and any(_is_heading(c) or _LABELS.match(c.source) for c in following)


def _is_given(code: str, outline: Outline) -> bool:
    """Whether a code cell is the template's, and not an experiment put before the answer."""
    given = set(outline.starter.splitlines()) - {""}
    return (
        "grader." in code
        or not given.isdisjoint(code.splitlines())
        or any(defines(code, name) for name in outline.names)
    )


def _prose(cell: Cell, starter: str) -> str:
    """A cell's text, if it is words: in a code cell, comments, strings or bare sentences."""
    source = cell.source.strip()
    if cell.kind == "text":
        return source
    if source in starter or re.search(
        r"(?m)^(def |class |import |[%!]|\w+ *= |\w+\.\w+\()", source
    ):
        return ""
    tree = parse(source)
    if not tree or not tree.body:
        return _uncomment(source)
    strings = []
    for statement in tree.body:
        match statement:
            case ast.Expr(ast.Constant(str(text))) | ast.Expr(
                ast.Call(ast.Name("print"), [ast.Constant(str(text))])
            ):
                strings.append(clean(text))
            case _:
                return ""
    return "\n\n".join(strings)


def _uncomment(source: str) -> str:
    return re.sub(r"(?m)^# ?", "", source)
