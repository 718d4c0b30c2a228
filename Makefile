PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install -q -c constraints.txt

.PHONY: demo install run test lint soak bench

# Without the embedding model's packages, the demo goes by words.
demo: .venv/installed
	@$(MAKE) --no-print-directory -s .venv/installed-embeddings || echo "Going on without the extra 'local'."
	$(BIN)/signoff demo

install: .venv/installed-local

run: install | signoff.toml
	$(BIN)/signoff run

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/installed-dev
	$(BIN)/python -m tests.soak
	$(BIN)/python -m tests.soak --replicas 3

bench: .venv/installed-dev
	$(BIN)/python -m tests.bench

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/installed-embeddings: .venv/installed
	$(INSTALL) -e '.[local]'
	touch $@

.venv/installed-local: .venv/installed
	$(INSTALL) -e '.[local,stripe]'
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) -e '.[dev]'
	touch $@

signoff.toml: | .venv/installed
	$(BIN)/signoff init
