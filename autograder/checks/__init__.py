"""Checks: how they are marked, collected and run."""
