"""Reading an author's TOML, with errors that name the file, the line and the mend."""

import difflib
import re
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.errors import UsageError

T = TypeVar("T")


def read_toml(path: Path, kind: type[T]) -> T:
    """Parse and validate the file as a `kind`."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return msgspec.toml.decode(text, type=kind)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8. Save it as UTF-8.") from None
    except msgspec.ValidationError as error:
        line = _first_line_with(str(error), text, kind)
        raise UsageError(f"{path}:{line}: {error}. {_mend(str(error), kind)}") from None
    except msgspec.DecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        line = int(found[1]) if found else len(text.splitlines())
        raise UsageError(f"{path}:{line}: {error}. Mend the TOML syntax there.") from None


def place_of(path: Path, words: str) -> str:
    """`file:line` of the first line that holds the words."""
    before, found, _ = path.read_text(encoding="utf-8-sig").partition(words)
    line = before.count("\n") + 1 if found else 1
    return f"{path}:{line}"


def _first_line_with(complaint: str, text: str, kind: type) -> int:
    """msgspec gives no positions, so find the shortest prefix that draws the same complaint."""
    lines = text.splitlines()
    for count in range(1, len(lines)):
        try:
            msgspec.toml.decode("\n".join(lines[:count]), type=kind)
        except msgspec.DecodeError as error:
            if str(error) == complaint:
                return count
    return max(len(lines), 1)


def _mend(complaint: str, kind: type) -> str:
    if unknown := re.search(r"unknown field `(.*?)`", complaint):
        tables = msgspec.json.schema(kind)["$defs"].values()
        known = [key for table in tables for key in table.get("properties", ())]
        nearest = difflib.get_close_matches(unknown[1], known, n=1)
        return f"Did you mean `{nearest[0]}`?" if nearest else "Remove it."
    return "Add it." if "missing required field" in complaint else "Change that value."
