"""A fast, sandboxed autograder for machine-learning notebooks."""
