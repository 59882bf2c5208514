name: Tests

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: sudo sh scripts/system-libraries.sh "$(command -v python)"
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: |
          sudo sh scripts/system-libraries.sh "$(command -v python)"
          # Ubuntu's AppArmor denies the user namespaces that Chromium's sandbox needs.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          echo CI_BROWSER=1 >> "$GITHUB_ENV"
      - if: runner.os == 'macOS'
        run: brew install libomp # Orange's xgboost needs it
      - run: python -m pip install --editable '.[qt,test,benchmarks]'
      - run: python -m pytest -n 2 --dist loadfile
      - run: python -m build && python -m twine check --strict dist/*
      - run: python -m scripts.stacks installers newest
