PYTHON ?= python3
BIN := .venv/bin
# Bytecode is written as it is used, not at install. Without any, every start takes seconds longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint release-check bench

demo: .venv/.base
	@run=runs/demo-$$(date +%Y%m%d-%H%M%S); \
	$(BIN)/mtsim run planner hoarder greedy random --games 20k --seed 1 --out $$run && \
	$(BIN)/mtsim report $$run
	@echo "To use mtsim yourself: . $(BIN)/activate"

PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test: .venv/.dev
	$(PYTEST) -m "not slow"

release-check: .venv/.dev
	$(PYTEST) -m slow
	tests/installed.sh
	tests/lowest.sh

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.bench
	$(BIN)/python benchmarks/speed.py $(if $(YARDSTICK),--yardstick "$(YARDSTICK)")

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	@echo "Installing mtsim into .venv, which takes a minute or two."
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	@touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	@touch $@ .venv/.base
