PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint

install: .venv/installed | .env signoff.toml

run: install
	$(BIN)/signoff run

test: .venv/installed
	$(BIN)/pytest -q -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

.env:
	install -m 600 .env.example $@

signoff.toml:
	cp signoff.example.toml $@
