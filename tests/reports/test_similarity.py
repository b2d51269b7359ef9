import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic_class import OUTLINE, disguised, original_code

from autograder.reports.similarity import find_similar


def honest(size, seed=0):
    rng = random.Random(seed)
    return {f"s{n:03}": original_code(rng) for n in range(size)}


def found(code, starter=OUTLINE.starter):
    return [pair.students for pair in find_similar(code, code.get, starter)]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 40), st.integers())
def test_a_disguised_copy_is_found_and_nobody_else(size, seed):
    code = honest(size, seed)
    assert found({**code, "copy": disguised(code["s000"])}) == [("copy", "s000")]


@pytest.mark.parametrize(
    "edit",
    [
        lambda code: code.replace("    return", "    print(len(X), 'done')\n    return"),
        lambda code: code.replace(", axis=0)", ",\n        axis=0)"),
        lambda code: code.replace("\n", "\r\n").replace("    ", "\t"),
        lambda code: "%matplotlib inline\ndef broken(:\n  'unclosed\n" + code,
        lambda code: code.replace("See the lesson.", "Mine.\n    x = np.all(mine)\n    "),
    ],
)
def test_edits_do_not_hide_a_copy(edit):
    code = honest(20)
    assert found({**code, "copy": edit(code["s003"])}) == [("copy", "s003")]


def test_two_copied_functions_among_original_ones_are_found_and_located():
    code = honest(20)
    own, other = (code[key].split("def ") for key in ("s000", "s001"))
    code["s000"] = "def ".join([*own[:2], *other[2:4], *own[4:]])
    [pair] = find_similar(code, code.get, OUTLINE.starter)
    for passage in (pair.passages[0], pair.passages[1]):
        left, right = (
            [code[key].split("\n")[number] for number in sorted(numbers)]
            for key, numbers in zip(pair.students, passage, strict=True)
        )
        assert left == right and len(left) >= 5


def test_starter_code_is_no_lead_even_if_renamed():
    starter = original_code(random.Random(1))
    code = {"a": starter, "b": disguised(starter)}
    assert found(code, starter="") == [("a", "b")]
    assert found(code, starter) == []


def test_a_ring_is_found_but_not_what_much_of_the_class_shares():
    code = honest(100)
    ring = {f"ring{n}": code["s000"] for n in range(6)}
    crowd = {f"crowd{n}": code["s001"] for n in range(30)}
    assert {key for pair in found(code | ring | crowd) for key in pair} == {"s000", *ring}


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text("'\"\\#\n\r x.=(def", max_size=40))
def test_a_scrap_of_code_is_no_lead(text):
    assert found({"a": text, "b": text}) == []
