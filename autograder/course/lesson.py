"""The lesson: Markdown whose `python` fences are the notebook's code cells."""

import re

from autograder.course.assignment import Assignment


def lesson_cells(assignment: Assignment) -> list[str]:
    """The code that the lesson gives every student."""
    if not assignment.lesson.is_file():
        return []
    text = assignment.lesson.read_text(encoding="utf-8-sig")
    return re.findall(r"(?ms)^```python\b.*?\n(.*?)^```", text)
