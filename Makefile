# Every target sets up what it needs. PYTHON is any Python from 3.11 on.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint dist test-stacks screenshots

demo: $(READY)
	$(BIN)/python -m scripts.demo

test: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

dist: $(READY)
	rm -rf dist
	$(BIN)/python -m build
	$(BIN)/twine check --strict dist/*

test-stacks: dist
	$(BIN)/python -m scripts.stacks

screenshots: $(READY)
	$(BIN)/python -m scripts.screenshots

# Installing also rebuilds the offline help from doc/.
$(READY): pyproject.toml setup.py $(wildcard doc/*.md doc/images/*)
	sh scripts/system-libraries.sh $(PYTHON)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[qt,test,lint,benchmarks]'
	touch $@
