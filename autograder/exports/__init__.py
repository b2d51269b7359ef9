"""Grades in the files that other systems import."""
