"""The template environment that every page shares. It escapes whatever it is given."""

from __future__ import annotations

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.reports.chart import lay_out

TEMPLATES = Path(__file__).with_name("templates")


def points(value: float | None, sign: str = "-") -> str:
    """At most two decimals, and a dash for no score. `sign` is as in `format`."""
    if value is None:
        return "\N{EN DASH}"
    return f"{round(value, 2) + 0.0:{sign}.2f}".rstrip("0").rstrip(".")


def percent(part: int, whole: int) -> str:
    """Rounded, but 0% and 100% mean nobody and everybody."""
    rounded = round(100 * part / whole)
    return f"{min(max(rounded, 1), 99) if 0 < part < whole else rounded}%"


def prose(text: str) -> Markup:
    """Plain text, with what is between backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def environment(*folders: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(points=points, percent=percent, prose=prose, chart=lay_out)
    return templates


PAGES = environment()
