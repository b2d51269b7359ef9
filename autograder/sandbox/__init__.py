"""Warm, confined processes for student code."""
