PYTHON ?= python3
VENV ?= .venv
PARALLEL ?= --numprocesses 2 --dist loadfile
BIN := $(VENV)/bin

.PHONY: demo test quick lint

demo: $(VENV)/installed
	@if $(BIN)/hemicycle models fetch; then voice=auto; else voice=mfcc; \
		echo "The demo goes on with --voice-model mfcc. That suits its three clear voices, but not real recordings."; fi; \
		$(BIN)/hemicycle run examples/sample --out out/sample --voice-model $$voice --captions --reextract
	$(BIN)/hemicycle name out/sample --register examples/members.csv
	@$(BIN)/hemicycle name out/sample --portraits examples/portraits || echo "The demo goes on without the portraits."
	$(BIN)/hemicycle report out/sample

test: $(VENV)/installed-for-tests
	$(BIN)/python -m pytest $(PARALLEL)

quick: $(VENV)/installed-for-tests
	$(BIN)/python -m pytest $(PARALLEL) -m "not (browser or cluster or kubernetes or slow)"

lint: $(VENV)/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[captions]"
	touch $@

$(VENV)/installed-for-tests: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@ $(VENV)/installed
