# Needs Python 3.11 or later. Everything is installed under this folder, from uv.lock.
PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin

.PHONY: install demo test lint schema lock

install: .venv/installed

demo: install
	$(BIN)/scrubgym demo

test: install
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

schema: install
	$(BIN)/python -m scrubgym.recipes.schema > scrubgym/recipes/recipe.schema.json

lock: $(UV)
	$(UV) lock

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv==0.13.15
	find .uv -type l -delete  # uv needs none of them, and `openenv validate` refuses a tree with links.

.venv/installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --compile-bytecode --python $(PYTHON)
	touch $@
