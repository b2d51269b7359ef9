PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint audit gradescope bench pins

demo: .venv/installed
	$(BIN)/autograder demo perceptron --students 30 --out demo

test: .venv/installed
	$(BIN)/pytest -n auto --timeout 180

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

audit: .venv/installed
	$(BIN)/autograder audit

bench: .venv/installed
	$(BIN)/python benchmarks/against_otter.py
	$(BIN)/python benchmarks/course.py
	$(BIN)/python benchmarks/pages.py
	$(BIN)/python benchmarks/endurance.py

# Needs root. The mounts of its throwaway root end with the namespace.
gradescope: .venv/installed
	unshare --mount $(BIN)/pytest tests/gradescope/rehearsal.py

pins: .venv/installed
	$(BIN)/uv pip compile --quiet --python-platform linux --python-version 3.10 --no-header \
		--no-annotate --extra course pyproject.toml -o autograder/gradescope/pins.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate \
		--extra all --group dev pyproject.toml -o requirements-dev.txt

.venv/installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@
