PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test fuzz lint peers

install: .venv/installed  ## Install Corpus and its tools in .venv, and put the default models and kernels in your cache.

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q corpus actors
	$(BIN)/corpus models add en es it ocr
	touch $@

demo: install  ## Process the example documents with Ray, and show the result.
	rm -rf out/demo
	$(BIN)/corpus run examples/documents -o out/demo --workers 2
	$(BIN)/python examples/show.py out/demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

fuzz: install  ## Run the property tests with random seeds, more examples, and bounds checks in the kernels.
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest --numprocesses 2 -m hypothesis --hypothesis-profile fuzz

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

peers: .venv-peers/installed  ## Install the tools that the benchmarks compare with, in a separate environment.

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement benchmarks/peers.txt
	touch $@
