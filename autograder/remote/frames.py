"""Telling the student's own stack frames from a library's."""

import linecache
import sys
import traceback
from types import FrameType

from autograder.text import clip


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_students(frame: FrameType) -> bool:
    """Whether a frame runs a cell or a helper module."""
    package, file = module_of(frame).partition(".")[0], frame.f_code.co_filename
    installed = "site-packages" in file or "dist-packages" in file or file.startswith("<")
    library = installed or package in sys.stdlib_module_names or package == "autograder"
    return package == "__main__" or not library


def student_lines(error: BaseException) -> str:
    """The last few of the student's own lines on the way to an error."""
    lines: dict[str, None] = {}
    for frame, number in traceback.walk_tb(error.__traceback__):
        if is_students(frame):
            file, function = frame.f_code.co_filename, frame.f_code.co_name
            # We compile cells under names such as "cell 3"; a kernel's names are long paths.
            place = function if "/" in file or "\\" in file else file
            source = clip(linecache.getline(file, number or 0).strip(), 200)
            lines[f"  {place}, line {number}: {source}"] = None
    return "\n".join(list(lines)[-3:])
