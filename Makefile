PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
STAGES := mocap retarget refine train viz

.PHONY: install demo test lint format clean

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@

demo: install
	$(BIN)/mocap2e1 demo

test: install
	$(BIN)/pytest

# mypy and import-linter do not follow `package-dir`, so they read a tree of links in the installed
# layout. `make -k lint` runs every check even if one fails.
lint: lint-style lint-types lint-layers

.PHONY: lint-style lint-types lint-layers layout
lint-style:
	$(BIN)/ruff check
	$(BIN)/ruff format --check

lint-types: layout
	cd .layout && $(abspath $(BIN))/mypy --config-file ../pyproject.toml -p mocap2e1

lint-layers: layout
	cd .layout && $(abspath $(BIN))/lint-imports --no-cache --no-logo ../pyproject.toml

layout:
	@mkdir -p .layout/mocap2e1
	@find .layout/mocap2e1 -maxdepth 1 -type l ! -exec test -e {} \; -delete
	@for path in mocap2e1/* $(STAGES); do ln -sfn ../../$$path .layout/mocap2e1/$${path##*/}; done

format:
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

clean:
	rm -rf .layout build dist demo *.egg-info
