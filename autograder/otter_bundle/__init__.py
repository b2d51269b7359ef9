"""Grading with an Otter `autograder.zip`, without Otter, a kernel or Docker."""
