from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.review.markdown import MAX_CHARACTERS, MAX_FORMULA, render_markdown

PIECES = [
    *"$`*[]()<>{}|\n\"' ",
    *["$$", "```", "<script>", "<img src=x onerror=y>", "![a](bait.png)", "[a](javascript:1)"],
    *["<javascript:1>", "[a]: bait", r"\href{bait}{x}", r"\text{", r"\color{", r"\tag{", "&lt;"],
    *[r"\operatorname{", r"\begin{align}", r"\end{align}", r"\includegraphics{bait}", "$$ (a)"],
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10), st.sampled_from(["", "$", "$$"]))
def test_nothing_can_run_or_fetch(pieces, fence):
    class Inspector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "img", "a", "style", "iframe", "svg", "link")
            for name, value in attributes:
                assert not name.startswith("on") and name not in ("src", "href", "id")
                assert name != "style" or "url" not in value

    Inspector().feed(render_markdown(fence + "".join(pieces) + fence))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**a** and `b`", "<strong>a</strong> and <code>b</code>"),
        ("$a_1 * b_2 * c$", "<msub><mi>b</mi>"),
        ("So\n$$\n\\frac{a}{b}\n$$", '<math display="block"><mfrac>'),
        ("\\begin{align}a &= b\\end{align}", "<mtable"),
        ("|a|\n|-|\n|b|", "<td>b</td>"),
        (r"$\nonsense{<}$", r"\nonsense{&lt;}</code>"),
        ("if a <b and c> d", "a &lt;b and c&gt; d"),
    ],
)
def test_what_students_write_is_rendered_or_kept(text, html):
    assert html in render_markdown(text)


@pytest.mark.parametrize("opening", ["{", "x^{", r"\sqrt", r"\left(", r"\frac", r"\hat", "^"])
@pytest.mark.parametrize("length", [MAX_FORMULA - 1, MAX_CHARACTERS - 3])
def test_deep_maths_is_survived(opening, length):
    assert render_markdown("$" + opening * (length // len(opening)) + "1$").endswith("</p>\n")


@pytest.mark.parametrize(
    "text",
    [
        r"$\def\a#1{#1#1}" + r"\a{" * 40 + "x" + "}" * 40 + "$",
        r"$\newcommand\a[1]{#1#1}" + r"\a{" * 40 + "x" + "}" * 40 + "$",
        "|a" * 1500 + "\n" + "|-" * 1500 + "\n" + "a\n" * 100,
        "> " * 5000 + "x",
        "*[$" * 300_000,
    ],
    ids=["def", "newcommand", "table", "quotes", "long"],
)
def test_output_stays_in_proportion(text):
    assert len(render_markdown(text)) < 200 * len(text)
