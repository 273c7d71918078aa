PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint bench

demo: .venv/.local
	@$(BIN)/onrecord demo $(ARGS)

test: .venv/.test
	$(BIN)/pytest -n 2 -m "not real_model"
	@# Alone, since a model slows sharply when it shares its cores.
	$(BIN)/pytest -m real_model

bench: .venv/.test .venv/.bench
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/wall_time.py
	$(BIN)/python tests/benchmarks/ratings.py
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/site_speed.py

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "onrecord needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# One stamp for each extra, so the demo does not wait for the test tools.
.venv/.local .venv/.test .venv/.lint .venv/.bench: .venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[local,$*]'
	@touch $@
