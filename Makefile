PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint faults bench pins

# Options go in ARGS, as in `make run ARGS="--port 9000"`.
run: .venv/product
	$(BIN)/vetka serve --demo $(ARGS)

test: .venv/tools
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

faults: .venv/tools
	$(BIN)/pytest tests/faults --kill-rounds 50 $(ARGS)

bench: .venv/tools
	$(BIN)/python -m bench $(ARGS)

# Pin the newest versions that pyproject.toml allows.
pins: .venv/tools
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev pyproject.toml --output-file requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements-dev.txt --editable .
	touch $@

.venv/tools: .venv/product
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	touch $@
