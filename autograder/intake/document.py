"""Telling a notebook from a script from anything else, by content, and reading its cells."""

from __future__ import annotations

import binascii
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from autograder.errors import Unreadable
from autograder.intake.files import MB
from autograder.records import Cell
from autograder.text import clean

MAX_CELLS = 5_000
MAX_SOURCE_CHARACTERS = 2 * MB
MAX_JSON_VALUES = 4_000_000
MAX_METADATA_DEPTH = 64
MAX_FIGURES = 24
MAX_FIGURE_BYTES = 4 * MB  # All of them together.

_PNG = b"\x89PNG\r\n\x1a\n"
_OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"PK\x03\x04": "a zip or an office document",
    rb"(?i)\s*<(!doctype|html|\?xml|head|body)": "a web page",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"Rar!|7z\xbc\xaf|\x1f\x8b": "an archive other than a zip",
    rb"\{\\rtf": "a rich-text document",
    rb"version https://git-lfs": "a Git LFS pointer",
}
_PYTHON = re.compile(r"(?m)^(def \w+ ?\(|class \w+ ?[(:]|import \w|from [\w.]+ import )")
_BINARY = re.compile(rb"[\x00-\x08]")
_PASTED_PICTURE = re.compile(r"data:image/\w{1,9};base64,[\w+/=]*")


class Document(Struct, frozen=True, kw_only=True):
    """A notebook or a script."""

    name: str
    cells: tuple[Cell, ...]
    is_notebook: bool = False
    metadata: dict[str, Any] = {}
    figures: tuple[bytes, ...] = ()

    @property
    def size(self) -> int:
        return sum(len(cell.source) for cell in self.cells)

    @property
    def code(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells if cell.kind == "code")


def read_document(name: str, content: bytes) -> Document:
    """Parse the content, whatever its name claims it is."""
    for signature, kind in _OTHER_FORMATS.items():
        if re.match(signature, content[:200]):
            raise Unreadable(f"{name} is {kind}, not a notebook or a Python script.")
    text = content.decode(json.detect_encoding(content), "replace")
    if text.lstrip().startswith("{"):
        document = _read_notebook(name, text)
    elif (
        _PYTHON.search(text)
        or not text.strip()
        or (name.lower().endswith(".py") and not _BINARY.search(content))
    ):
        document = Document(name=name, cells=(Cell("code", _source(text)),))
    else:
        raise Unreadable(f"{name} is not a notebook (it is not JSON) or a Python script.")
    if not any(cell.source.strip() for cell in document.cells):
        raise Unreadable(f"{name} is empty.")
    if document.size > MAX_SOURCE_CHARACTERS:
        limit = MAX_SOURCE_CHARACTERS // MB
        raise Unreadable(f"{name} holds more than the limit of {limit} MB of code and text.")
    return document


def _read_notebook(name: str, text: str) -> Document:
    if len(text) > MAX_JSON_VALUES and sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        raise Unreadable(f"{name} holds more than the limit of {MAX_JSON_VALUES:,} JSON values.")
    try:
        notebook = json.loads(text, strict=False)
        if "worksheets" in notebook and "cells" not in notebook:
            notebook = _upgrade(name, notebook)
        if not isinstance(notebook.get("cells"), list):
            raise Unreadable(f"{name} is JSON, but not a notebook: it has no list of cells.")
        if len(notebook["cells"]) > MAX_CELLS:
            raise Unreadable(f"{name} has more than the limit of {MAX_CELLS:,} cells.")
        cells = _objects(notebook["cells"])
        return Document(
            name=name,
            cells=tuple(map(_cell, cells)),
            is_notebook=True,
            metadata=_metadata(notebook),
            figures=_figures(cells),
        )
    except RecursionError:
        limit = f"the limit of {MAX_METADATA_DEPTH} levels"
        raise Unreadable(f"{name} is nested deeper than {limit}.") from None
    except ValueError as error:
        raise Unreadable(f"{name} {_damage(text, error)}.") from None


def _damage(text: str, error: ValueError) -> str:
    if "\n<<<<<<< " in text:
        return "is not valid JSON: it holds an unresolved Git merge conflict"
    if isinstance(error, json.JSONDecodeError) and "\n" not in text[error.pos :].rstrip():
        return f"is not valid JSON: it seems truncated, as it breaks off at line {error.lineno}"
    return f"is not valid JSON ({error})"


def _upgrade(name: str, notebook: dict[str, Any]) -> Any:
    """Only old versions go through nbformat, which rejects a current one over missing metadata."""
    import nbformat

    library: Any = nbformat
    version = 2 if notebook.get("nbformat") == 2 else 3
    notebook |= {"nbformat": version, "metadata": _metadata(notebook)}
    for sheet in _objects(notebook["worksheets"]):
        for cell in _objects(sheet.get("cells")):
            cell.update(metadata=_metadata(cell), outputs=_objects(cell.get("outputs")))
    try:
        return library.convert(library.versions[version].to_notebook_json(notebook), 4)
    except Exception as error:  # On a malformed notebook it fails wherever it trips.
        raise Unreadable(f"{name} is a damaged version {version} notebook.") from error


def _cell(cell: dict[str, Any]) -> Cell:
    source = _source(cell.get("source", cell.get("input")))
    if cell.get("cell_type") in ("markdown", "raw", "heading"):
        return Cell("text", _PASTED_PICTURE.sub("", source), _metadata(cell))
    return Cell("code", source, _metadata(cell))


def _source(lines: object) -> str:
    if isinstance(lines, list):
        lines = "".join(line for line in lines if isinstance(line, str))
    if not isinstance(lines, str):
        return ""
    return clean(lines).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _metadata(owner: dict[str, Any]) -> dict[str, Any]:
    metadata = owner.get("metadata")
    if not isinstance(metadata, dict):
        return {}
    # Saved widget state runs to megabytes, and nothing reads it.
    return {clean(key): _plain(value, 1) for key, value in metadata.items() if key != "widgets"}


def _plain(value: Any, depth: int) -> Any:
    """A copy that every encoder downstream accepts."""
    if depth > MAX_METADATA_DEPTH:
        raise RecursionError
    if isinstance(value, dict):
        return {clean(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, int | float) and not abs(value) < 2**63:
        return None
    return clean(value) if isinstance(value, str) else value


def _figures(cells: list[dict[str, Any]]) -> tuple[bytes, ...]:
    figures: list[bytes] = []
    room = MAX_FIGURE_BYTES
    for encoded in _encoded_figures(cells):
        if len(figures) < MAX_FIGURES and len(encoded) * 3 // 4 <= room:
            with suppress(ValueError):
                if (figure := binascii.a2b_base64(encoded)).startswith(_PNG):
                    figures.append(figure)
                    room -= len(figure)
    return tuple(figures)


def _encoded_figures(cells: list[dict[str, Any]]) -> Iterator[str]:
    for cell in cells:
        for output in _objects(cell.get("outputs")):
            if isinstance(data := output.get("data"), dict) and "image/png" in data:
                yield _source(data["image/png"])
