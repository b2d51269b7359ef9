"""Grading a class: what is pending, who grades it, and the files that come of it."""
