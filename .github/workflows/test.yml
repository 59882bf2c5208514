name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: sh scripts/system-libraries.sh python
      - if: runner.os == 'macOS'
        run: brew install libomp # Orange's xgboost needs it
      - run: python -m pip install --editable '.[qt,test,benchmarks]'
      - run: python -m pytest -n 2 --dist loadfile
      - run: python -m build && python -m twine check --strict dist/*
      - run: python -m scripts.stacks installers newest
