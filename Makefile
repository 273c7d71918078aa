PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# Tests start many commands, and each would compile the package again.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest

.PHONY: demo test test-quick lint bench faults surface freeze docs

demo: .venv/.local
	@$(BIN)/onrecord demo $(ARGS)

test-quick: .venv/.test
	$(PYTEST) -n 3 --dist worksteal -m "not needs_program and not real_model"

test: test-quick
	$(PYTEST) -n 2 --dist worksteal -m "needs_program and not real_model"
	@# Alone, since a model slows sharply when it shares its cores.
	$(PYTEST) -m real_model

BENCHMARKS := calls scale everyday wall_time ratings site_speed \
	growth growth_answers growth_prose growth_tables growth_transcripts

bench: .venv/.test .venv/.bench .peers/bin/inspect
	set -e; for name in $(BENCHMARKS); do PYTHONPATH=tests $(BIN)/python tests/benchmarks/$$name.py; done

# Apart, so that the peer's packages change nothing of ours.
.peers/bin/inspect:
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet inspect-ai==0.3.298 openai==3.76.1

faults: .venv/.test
	PYTHONPATH=tests $(BIN)/python -m support.faults $(SEED)

surface: .venv/.test
	PYTHONPATH=tests $(BIN)/python -m support.surface

freeze: .venv/.test
	PYTHONPATH=tests $(BIN)/python -m support.freeze

docs: .venv/.test
	PYTHONPATH=tests $(BIN)/python -m support.reference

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
