"""Measuring an assignment's checks with right answers, known mistakes and mutants."""
