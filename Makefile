PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

PROGRAMS := $(VENV)/programs
UDM_OPENCLAW ?= $(VENV)/openclaw
NPM_INSTALL := npm install --silent --ignore-scripts --omit=optional --no-audit --no-fund

.PHONY: demo programs test-openclaw test lint format screenshots docs bench soak

demo: $(VENV)/.app
	$(BIN)/udm-tui --demo

test: $(VENV)/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(PYTEST_ARGS)

# The real mem0, MCP memory server and Hermes memory classes, for tests/real.
programs: $(VENV)/.dev
	$(NPM_INSTALL) --prefix $(PROGRAMS) @modelcontextprotocol/server-memory@2026.8.31
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[mem0]'
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --no-deps --upgrade --target $(PROGRAMS)/hermes hermes-agent==0.19.0

test-openclaw: $(VENV)/.dev $(UDM_OPENCLAW)/node_modules/openclaw/openclaw.mjs
	UDM_OPENCLAW=$(UDM_OPENCLAW) UDM_TEST_REQUIRE=openclaw $(BIN)/pytest tests/real/test_openclaw*.py $(PYTEST_ARGS)

# OpenClaw needs Node 24, which micromamba fetches from conda-forge.
$(UDM_OPENCLAW)/node_modules/openclaw/openclaw.mjs:
	micromamba create --yes --quiet --prefix $(abspath $(UDM_OPENCLAW))/node --channel conda-forge nodejs=24
	PATH="$(abspath $(UDM_OPENCLAW))/node/bin:$$PATH" $(NPM_INSTALL) --prefix $(UDM_OPENCLAW) openclaw@2026.9.6

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

screenshots: $(VENV)/.dev
	$(BIN)/python -m tests.app.scenes screenshots

docs: $(VENV)/.dev
	$(BIN)/python -m tests.project.pages

bench: $(VENV)/.dev
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[bench]'
	$(BIN)/python -m tests.bench $(BENCH_ARGS)

soak: $(VENV)/.dev
	$(BIN)/python -m tests.soak $(SOAK_ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "udm-tui needs Python 3.11 or later: make PYTHON=python3.12 …")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.app
