PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -q
# One more than the cores, since many tests wait for a crawl's delays or a browser.
TEST_PROCESSES := $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
# These start Kafka, PostgreSQL, OpenSearch, a SPARQL server and an S3 server.
SERVER_TESTS := tests/streams/runners/kafka tests/sinks/external

# The tests start hundreds of processes, each of which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-servers lint kafka schemas

demo: .venv/installed
	@$(BIN)/python examples/demo.py $(if $(URL),"$$URL")

test: .venv/dev-installed
	$(PYTEST) -n $(TEST_PROCESSES) --maxprocesses 5 $(addprefix --ignore=,$(SERVER_TESTS))

test-servers: .venv/dev-installed
	$(PYTEST) -n auto --maxprocesses 4 $(SERVER_TESTS)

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
	$(BIN)/python -m pip install -qq -e .
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -qq -e '.[dev]'
	@touch $@ .venv/installed
