PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
STAGES := mocap retarget refine train viz

.PHONY: install demo test check-package lint lint-style lint-types lint-layers layout format clean

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt -e '.[dev]'
	$(BIN)/python -m mocap2e1.cli.warmup
	@touch $@

demo: install
	$(BIN)/mocap2e1 demo
	@printf "\nFor those commands, first run: . $(BIN)/activate\n"

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

check-package:
	PYTHON=$(PYTHON) bash .ci/check-package

# `make -k lint` runs every check even if one fails.
lint: lint-style lint-types lint-layers

lint-style:
	$(BIN)/ruff check
	$(BIN)/ruff format --check

# mypy and import-linter do not follow `package-dir`, so they read links in the installed layout.
lint-types: layout
	cd .layout && $(abspath $(BIN))/mypy --config-file ../pyproject.toml -p mocap2e1 $(addprefix -p ,$(wildcard recipes))

lint-layers: layout
	cd .layout && $(abspath $(BIN))/lint-imports --no-cache --no-logo ../pyproject.toml

layout:
	@mkdir -p .layout/mocap2e1
	@find .layout -maxdepth 2 -type l ! -exec test -e {} \; -delete
	@for path in mocap2e1/* $(STAGES); do ln -sfn ../../$$path .layout/mocap2e1/$${path##*/}; done
	@ln -sfn ../recipes .layout/recipes

format:
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

clean:
	rm -rf .layout build dist *.egg-info
