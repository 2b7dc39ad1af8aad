PYTHON ?= $(shell command -v python3.11 || command -v python3)
VENV := .venv
BIN := $(VENV)/bin

DATA ?= ../shared/data

.PHONY: docs demo test test-slow test-browser test-models test-opensearch test-windows check wheel-check bench fuzz

demo: $(VENV)/.core
	@PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

test: $(VENV)/.dev
	$(BIN)/pytest -n auto -m "quick or not (slow or browser or models or opensearch)"

test-slow: $(VENV)/.dev
	$(BIN)/pytest -n auto -m "slow and not quick"

test-browser test-models: test-%: $(VENV)/.dev
	$(BIN)/pytest -m "$* and not quick"

test-opensearch: $(VENV)/.dev
	bash .ci/opensearch with $(BIN)/pytest -m "opensearch and not quick"

test-windows:
	PYTHON=$(PYTHON) bash .ci/windows test $(TESTS)

check: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.dev
	$(BIN)/python docs/generate.py
	$(BIN)/python tests/compatibility/surface.py

wheel-check: $(VENV)/.dev
	bash .ci/wheel-check $(BIN)/python

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks --data $(DATA) --publish $(OPTIONS)

fuzz: $(VENV)/.fuzz
	$(BIN)/python fuzz/run.py

$(VENV)/.core: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.dev $(VENV)/.bench $(VENV)/.fuzz: $(VENV)/.%: $(VENV)/.core
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	@touch $@
