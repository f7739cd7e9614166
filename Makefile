# Needs Python 3.11 or later. Everything is installed under this folder, from uv.lock.
PYTHON ?= python3
TORCH ?= torch==2.13.0
HARBOR_PYTHON ?= python3.12
RELEASE := 82921f9
UV := .uv/bin/uv
BIN := .venv/bin

.PHONY: install demo demo-lowest test test-quick bytecode test-trl test-verifiers test-harbor test-skyrl lint bench bench-quick schema lock

install: .venv/installed

demo: install
	$(BIN)/scrubgym demo

# The demo, and a start of the server, on the lowest version that pyproject.toml allows of each
# dependency. Run it after you add a dependency or use a newer feature of one.
demo-lowest: | $(UV)
	$(UV) venv --clear --python $(PYTHON) .venv-lowest
	$(UV) pip install --python .venv-lowest --resolution lowest-direct --editable .
	.venv-lowest/bin/scrubgym demo
	.venv-lowest/bin/python -c "from scrubgym.server import app"

# The files with the fewest tests are among the slowest, and xdist would leave them to the end.
test: bytecode
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# Leaves out the tests that are marked `slow`. CONTRIBUTING.md says which those are.
test-quick: bytecode
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m "not slow"

# Where PYTHONDONTWRITEBYTECODE is set, each process that a test starts would compile the package.
bytecode: install
	$(BIN)/python -m compileall -q scrubgym

# Real TRL runs, which download PyTorch and a small model. TORCH is what pip is asked for.
test-trl: .venv-trl/installed
	.venv-trl/bin/pytest -s tests/trainers/with_torch.py

# Real `vf-eval` runs. verifiers conflicts with openenv, which the other tests use.
test-verifiers: .venv-verifiers/installed
	.venv-verifiers/bin/pytest tests/trainers/with_verifiers.py

# Real `harbor run` trials, in bubblewrap. They need tmux, and Python 3.12 or later for Harbor.
test-harbor: install .venv-harbor/installed
	$(BIN)/pytest tests/trainers/with_harbor.py

# The SkyRL example, with the real skyrl-gym laid over .venv.
test-skyrl: install
	$(UV) run --no-sync --with skyrl-gym==0.4.0 python -m pytest tests/trainers/with_skyrl.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Such as: make bench BENCH="steps grading --repeats 5"
bench: bytecode .venv-peers/installed .venv-release/installed
	$(BIN)/python -m benchmarks $(BENCH)

# The same parts at smaller sizes, once each.
bench-quick: bytecode .venv-peers/installed .venv-release/installed
	$(BIN)/python -m benchmarks --quick $(BENCH)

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

# tab-err needs an older pandas than ours.
.venv-peers/installed: benchmarks/peers/requirements.txt | $(UV)
	$(UV) venv --clear --python $(PYTHON) .venv-peers
	$(UV) pip install --python .venv-peers --compile-bytecode -r $<
	touch $@

# Version 0.1.0, with the dependencies that it locked. A shallow clone needs `git fetch --unshallow`.
.venv-release/installed: | $(UV)
	$(UV) venv --clear --python $(PYTHON) .venv-release
	git archive --prefix source/ --output .venv-release/source.tar $(RELEASE)
	tar -x -f .venv-release/source.tar -C .venv-release
	UV_PROJECT_ENVIRONMENT="$(CURDIR)/.venv-release" $(UV) sync --project .venv-release/source \
		--locked --no-dev --no-editable --compile-bytecode --python $(PYTHON)
	$(UV) pip install --python .venv-release psutil  # The benchmarks measure memory with it.
	rm -r .venv-release/source .venv-release/source.tar
	touch $@

.venv-trl/installed: pyproject.toml
	$(PYTHON) -m venv .venv-trl
	.venv-trl/bin/python -m pip install --quiet $(TORCH)
	.venv-trl/bin/python -m pip install --quiet --editable '.[trl]' hypothesis pytest
	touch $@

.venv-verifiers/installed: pyproject.toml | $(UV)
	$(UV) venv --clear --python $(PYTHON) .venv-verifiers
	$(UV) pip install --python .venv-verifiers --editable . verifiers==0.4.0 datasets hypothesis pytest
	touch $@

.venv-harbor/installed: | $(UV)
	$(UV) venv --clear --no-python-downloads --python $(HARBOR_PYTHON) .venv-harbor
	$(UV) pip install --python .venv-harbor harbor==0.26.0
	touch $@
