"""The zip that Gradescope runs, and `otter run` too."""
