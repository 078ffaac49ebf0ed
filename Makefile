PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt

.PHONY: demo test quick lint pytest

demo: .venv/installed
	test -f demo/bitextile.toml || $(BIN)/bitextile init --example demo
	$(BIN)/bitextile refresh -C demo

test: .venv/installed-test
	$(MAKE) --jobs 2 --no-print-directory lint pytest

quick: .venv/installed-test
	$(MAKE) --jobs 2 --no-print-directory lint pytest MARKERS="not slow"

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# One thread for each worker, since OpenMP collapses when its threads must share a core.
# The tests compile what they import, which is far less than what is installed.
pytest: .venv/installed-test
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder -m "$(MARKERS)"

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@# pip would compile on one core. Some packages ship files that are not meant to compile.
	$(BIN)/python -m compileall -qq -j 0 .venv/lib bitextile || true
	touch $@

.venv/installed-test: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[test]'
	@# The reference for LASER's network. Its own pins are for a torch that is long gone.
	$(INSTALL) --no-deps laserembeddings==1.1.2
	touch .venv/installed $@
