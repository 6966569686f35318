name: tox

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tox:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install tox
      - run: tox
      - run: tox -e package
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: reports/latest
