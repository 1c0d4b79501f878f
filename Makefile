PYTHON ?= python3
BIN := .venv/bin

# The tests start hundreds of processes, each of which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint kafka schemas

demo: .venv/installed
	@$(BIN)/python examples/demo.py $(if $(URL),"$$URL")

test: .venv/dev-installed
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

kafka: .venv/installed
	$(BIN)/python tests/support/broker.py

schemas: .venv/installed
	$(BIN)/python -m webgloss.schemas.json_schemas schemas/data

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	@touch $@ .venv/installed
