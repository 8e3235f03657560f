PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

# The tests start many processes, and each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest lint bench

demo: .venv/.product
	$(BIN)/tickcone serve --demo

test: .venv/.dev
	$(MAKE) --no-print-directory --jobs 2 lint pytest

# Four even on two cores, since the tests often wait for servers.
pytest: .venv/.dev
	$(BIN)/pytest --numprocesses 4 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/.product

# PRICES=FOLDER runs on your own price files, and ONLY="storage load" on some benchmarks.
bench: .venv/.dev .venv-peers/.installed
	$(BIN)/python -m benchmarks.run $(if $(PRICES),--prices "$(PRICES)") $(ONLY)

.venv-peers/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@
