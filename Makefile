# orjson has no build for a newer Python yet.
PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint faults installs bench pins

# Options go in ARGS, as in `make run ARGS="--port 9000"`.
run: $(VENV)/product
	$(BIN)/vetka serve --demo $(ARGS)

test: $(VENV)/tools
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: $(VENV)/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

faults: $(VENV)/tools
	$(BIN)/pytest tests/faults --kill-rounds 50 $(ARGS)

# Install a wheel and a git URL into new environments, and try them. It downloads the dependencies.
installs: $(VENV)/tools
	$(BIN)/pytest -n 2 tests/shipping/installed.py $(ARGS)

bench: $(VENV)/tools
	$(BIN)/python -m bench $(ARGS)

# Pin the newest versions that pyproject.toml allows.
pins: $(VENV)/tools
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version $(PYTHON_VERSION) \
		--no-header --no-annotate --extra dev pyproject.toml --output-file requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/product: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements-dev.txt --editable .
	touch $@

$(VENV)/tools: $(VENV)/product
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	touch $@
