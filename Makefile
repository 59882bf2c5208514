# Every target sets up what it needs. PYTHON is any Python from 3.11 on.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
NODE_READY := node_modules/ready
# Where the browser can be installed, its tests must not be skipped.
NEEDS_BROWSER := $(if $(shell command -v apt-get),CI_BROWSER=1)
PYTEST := $(NEEDS_BROWSER) $(BIN)/python -m pytest -n 2 --dist loadfile
# With it, every process would compile Orange anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: browser demo test lint dist test-stacks release screenshots

demo: $(READY)
	$(BIN)/python -m scripts.demo

test: $(READY) browser
	$(PYTEST) -m 'not release'

lint: $(READY) $(NODE_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	node_modules/.bin/eslint orangecontrib/pairsvm/exporting/page
	node_modules/.bin/tsc

dist: $(READY)
	rm -rf dist
	$(BIN)/python -m build --no-isolation >/dev/null
	$(BIN)/twine check --strict dist/*

test-stacks: dist
	$(BIN)/python -m scripts.stacks windows installers newest

release: lint dist browser
	$(PYTEST)
	$(BIN)/python -m scripts.stacks --whole windows installers qt6.5 qt6.8 oldest-numba \
		intel-mac-numba arm newest

screenshots: $(READY) browser
	$(BIN)/python -m scripts.screenshots

browser:
	sh scripts/system-libraries.sh $(PYTHON) chromium chromium-driver

$(NODE_READY): package.json package-lock.json
	command -v npm >/dev/null || sh scripts/system-libraries.sh $(PYTHON) nodejs npm
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# Installing also rebuilds the offline help from doc/.
$(READY): pyproject.toml setup.py $(wildcard doc/*.md doc/images/*)
	sh scripts/system-libraries.sh $(PYTHON)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --reinstall-package Orange3-PairSVM \
		--editable '.[qt,test,lint,benchmarks]'
	touch $@
