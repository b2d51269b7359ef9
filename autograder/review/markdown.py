"""Turns a student's Markdown and TeX into HTML that can neither run nor fetch anything."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_CHARACTERS = 20_000  # Some ten pages. Longer text is shown as it was typed.
MAX_LINES = 500  # Each unclosed `$$` searches the lines below it.
MAX_FORMULA = 2_000  # The converter recurses on the native stack.

# A few nested macros can double a formula's size until memory runs out.
_MACRO = re.compile(r"\\(?:[egx]?def|let|(?:re)?newcommand|providecommand)(?![a-zA-Z])")
_MATHS = ("math_inline", "math_inline_double", "math_block", "amsmath")


def _maths(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    tex, display = tokens[index].content, tokens[index].type != "math_inline"
    as_typed = Markup('<code title="This formula is shown as typed">{}</code>').format(tex)
    if len(tex) > MAX_FORMULA or _MACRO.search(tex):
        return str(as_typed)
    try:
        converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
        return converter.convert_with_local_state(tex, displaystyle=display)
    except LatexError:
        return str(as_typed)


# Without these rules, HTML, links and images stay the text that the student typed.
_parser = (
    MarkdownIt("js-default")
    .disable(["link", "image", "autolink", "reference"])
    .use(dollarmath_plugin, double_inline=True, allow_labels=False, allow_blank_lines=False)
    .use(amsmath_plugin)
)
for _kind in _MATHS:
    _parser.add_render_rule(_kind, _maths)


@lru_cache(maxsize=64)
def render_markdown(text: str) -> Markup:
    if len(text) > MAX_CHARACTERS or len(text.splitlines()) > MAX_LINES:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_parser.render(text))
