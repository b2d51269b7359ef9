"""Calling a student's code from another process, with only plain data in between."""
