PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test test-slow bench lint docs constraints

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/earspan demo

# Three workers on two cores, since some tests spend much of their time waiting. Idle BLAS threads
# would spin on those cores.
test test-slow: export OPENBLAS_NUM_THREADS = 1
# Or, where this is set, each command that a test starts would compile every module again.
test test-slow: export PYTHONDONTWRITEBYTECODE =
test: setup
	$(BIN)/pytest -m "not slow" --numprocesses 3 --dist loadfile --no-loadscope-reorder

# Browsers, clusters, killed runs and the longest builds.
test-slow: setup
	$(BIN)/pytest -m slow --numprocesses 3 --dist loadfile --no-loadscope-reorder

# The figures of docs/performance.md. Leave the machine quiet meanwhile.
bench: setup
	$(BIN)/python -m benchmarks.speed

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The pages that are generated from the declarations.
docs: setup
	$(BIN)/python docs/generate.py

# Needs uv. Pins every package for all supported Pythons, with no addresses.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt
