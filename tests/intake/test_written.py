"""A written answer is found wherever the student put it, and the lesson is never taken for one."""

import pytest
from intake_samples import BLANK, OUTLINE, SOLVED

from autograder.intake.written import MAX_ANSWER_CHARACTERS, find_answers, question_cells
from autograder.records import Cell

PROMPT, EMPTY = question_cells("why", OUTLINE.written["why"])
NEXT = question_cells("when", OUTLINE.written["when"])
HEADING = Cell("text", "## Part 2\n\nNow for means.")
ANSWER = "It commutes: $a + b = b + a$."


def text(source):
    return Cell("text", source)


def code(source):
    return Cell("code", source)


ANSWERED = {
    "in place": [PROMPT, Cell("text", ANSWER, EMPTY.metadata)],
    "no metadata": [PROMPT, text(ANSWER)],
    "under the placeholder": [PROMPT, text(f"{EMPTY.source}\n\n{ANSWER}")],
    "in a new cell": [PROMPT, EMPTY, text(""), text(ANSWER)],
    "in the prompt": [text(f"{PROMPT.source}\n\n{ANSWER}"), EMPTY],
    "over the prompt's words": [text(f"**Written question `why` (3 points).**\n{ANSWER}")],
    "label deleted": [text("Why does the order not matter?"), text(ANSWER)],
    "own notebook": [text("### why"), text(ANSWER)],
    "prompt deleted": [Cell("text", ANSWER, EMPTY.metadata)],
    "moved": [Cell("text", ANSWER, EMPTY.metadata), code(SOLVED), PROMPT],
    "pasted twice": [PROMPT, text(ANSWER), PROMPT, text(ANSWER)],
    "bare in a code cell": [PROMPT, code(ANSWER)],
    "comment": [PROMPT, EMPTY, code(f"# {ANSWER}")],
    "string": [PROMPT, code(f'"""{ANSWER}"""')],
    "printed": [PROMPT, code(f'print("{ANSWER}")')],
    "prompt made code": [code(PROMPT.source), text(ANSWER)],
    "merged": [text("\n\n".join([HEADING.source, PROMPT.source, ANSWER, HEADING.source]))],
}
FOLLOWERS = {
    "code": [code(BLANK), text("Lesson.")],
    "check": [code('grader.check("add")')],
    "heading": [HEADING, code(SOLVED)],
    "prompt": list(NEXT),
    "nothing": [],
}


@pytest.mark.parametrize("case", ANSWERED)
def test_an_answer_is_found(case):
    for following in FOLLOWERS.values():
        cells = [text("# Sums"), code(SOLVED), *ANSWERED[case], *following]
        assert find_answers(cells, OUTLINE) == {"why": ANSWER}


@pytest.mark.parametrize("following", FOLLOWERS)
def test_an_unanswered_question_is_absent(following):
    for cells in ([PROMPT, EMPTY], [PROMPT, text(EMPTY.source)], [PROMPT, text("")], [PROMPT]):
        assert find_answers([*cells, *FOLLOWERS[following]], OUTLINE) == {}


def test_an_answer_may_span_cells_and_have_headings():
    parts = ["### My answer", "First.", "Second."]
    cells = [PROMPT, *map(text, parts), NEXT[0], text("# Outliers\nSkew."), HEADING]
    assert find_answers(cells, OUTLINE) == {"why": "\n\n".join(parts), "when": "# Outliers\nSkew."}


def test_the_students_code_does_not_hide_the_answer_below_it():
    cells = [PROMPT, code("trial = add(1, 2)"), text(ANSWER), HEADING]
    assert find_answers(cells, OUTLINE) == {"why": ANSWER}


def commented(source):
    return "".join(f"# {line}\n" for line in source.splitlines())


@pytest.mark.parametrize(
    "script",
    [
        f"{commented(PROMPT.source)}\n{commented(ANSWER)}\n{commented(HEADING.source)}\n# In[3]:\n",
        f"# %% [markdown]\n{commented(PROMPT.source)}\n# %% [markdown]\n{commented(ANSWER)}\n",
        f'"""{PROMPT.source}\n\n{ANSWER}\n\n{HEADING.source}\n"""\n',
    ],
    ids=["nbconvert", "jupytext", "colab"],
)
def test_an_answer_survives_export_to_a_script(script):
    assert find_answers([code(f"{SOLVED}\n{script}\n{SOLVED}")], OUTLINE) == {"why": ANSWER}


def test_an_endless_answer_is_cut():
    answer = find_answers([PROMPT, text("x" * 2 * MAX_ANSWER_CHARACTERS)], OUTLINE)["why"]
    assert answer.count("x") == MAX_ANSWER_CHARACTERS
    assert "Cut at" in answer
