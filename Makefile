PYTHON ?= python3
BIN := .venv/bin
# Bytecode is written as it is used, not at install. Without any, every start takes seconds longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint release-check bench expert study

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

# The shipped model, from nothing. SCALE=1 gives a weak one in a minute or two.
SCALE ?= 100
MODEL ?= src/mtsim/bots/expert.npz
TRAIN := $(BIN)/mtsim train --against planner

expert: .venv/.base
	work=$$(mktemp -d) && \
	$(TRAIN) --out $$work/1.npz --fresh --self-play 0.5 --variety 0.4 --games $$((2 * $(SCALE)))e3 --seed 1 && \
	$(TRAIN) --out $$work/2.npz --from $$work/1.npz --self-play 0.15 --variety 0.6 --games $$((8 * $(SCALE)))e3 --seed 2 && \
	$(TRAIN) --out $$work/3.npz --from $$work/2.npz --self-play 0.1 --variety 0.35 --games $$((3 * $(SCALE)))e3 --seed 3 && \
	mv $$work/3.npz $(MODEL)

study: .venv/.base
	$(BIN)/python reports/study.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	@echo "Installing mtsim into .venv, which takes a minute or two."
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	@touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	@touch $@ .venv/.base
