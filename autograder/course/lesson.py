"""The lesson: Markdown whose `python` fences are the notebook's code cells."""

import re

from autograder.course.assignment import Assignment


def starter_code(assignment: Assignment) -> str:
    """The code that the lesson gives every student."""
    if not assignment.lesson.is_file():
        return ""
    text = assignment.lesson.read_text(encoding="utf-8-sig")
    return "\n".join(re.findall(r"(?ms)^```python\b.*?\n(.*?)^```", text))
