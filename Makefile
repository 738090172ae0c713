# make report SET="soybean.C=1 digits.trials=20" overrides parameters.
PYTHON ?= python3
BIN := .venv/bin
# Wheels only: a missing wheel is an immediate error, not minutes of compilation.
INSTALL := $(BIN)/pip install --quiet --only-binary :all:
OVERRIDES = $(foreach pair,$(SET),--set '$(subst ','\'',$(pair))')

.PHONY: report watch submit test test-unit bench lock clean pango

report: .venv/installed pango
	@$(BIN)/report build $(OVERRIDES)

watch submit: .venv/installed pango
	@$(BIN)/report $@ $(OVERRIDES)

test: .venv/installed-dev pango
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto --dist worksteal -ra

test-unit: .venv/installed-dev pango
	$(BIN)/pytest -n auto -ra tests/unit

bench: .venv/installed-dev pango
	$(BIN)/python -m benchmarks $(JOBS)

# Pins versions for all platforms. UPGRADE=--upgrade selects the newest that pyproject.toml allows.
COMPILE = $(BIN)/uv pip compile pyproject.toml --universal --only-binary :all: \
	--no-annotate --no-header --quiet $(UPGRADE)
lock: .venv/installed-dev
	$(COMPILE) --output-file requirements-dev.txt --extra dev
	$(COMPILE) --output-file requirements.txt --constraint requirements-dev.txt

clean:
	rm -rf build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or later is required. Select it with: make report PYTHON=python3.15")'
	@echo "Setting up .venv, which takes a minute or two the first time."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) --requirement requirements.txt --editable .
	@$(BIN)/python -m compileall -q report
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(INSTALL) --requirement requirements-dev.txt
	@touch $@

# If Pango cannot be installed, the build still writes the HTML, then prints the install command.
pango: .venv/installed
	@test -e .venv/pango || ! $(BIN)/python scripts/install_pango.py || touch .venv/pango
