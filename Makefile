PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	test -f demo/bitextile.toml || $(BIN)/bitextile init --example demo
	$(BIN)/bitextile refresh -C demo

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	@# One thread for each worker, since OpenMP collapses when its threads must share a core.
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test]'
	@# The reference for LASER's network. Its own pins are for a torch that is long gone.
	$(BIN)/pip install --quiet --no-deps laserembeddings==1.1.2
	touch $@
