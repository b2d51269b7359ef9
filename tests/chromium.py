"""A real browser for the tests of pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = (
    "</script></template></textarea></pre></title>\"'><script>window.pwned=1</script>"
    '<img src="bait.png" onerror="window.pwned=1"> {{ 7*7 }}'
)


@contextmanager
def launch():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH.")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser


@contextmanager
def open_page(browser, **options):
    """A tab that must end with no script error and no attempt at what its policy forbids."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(30_000)
        problems = []
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", lambda m: "Security Policy" in m.text and problems.append(m.text))
        context.on("request", lambda r: "bait" in r.url and problems.append(r.url))
        yield context.new_page()
    assert not problems
