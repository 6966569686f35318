name: tox

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tox:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux, os: ubuntu-latest }
          - { name: macos, os: macos-latest, options: "--skip-env 'lint|types'" }
          - { name: windows, os: windows-latest, options: "--skip-env 'lint|types'" }
          - { name: lowest, os: ubuntu-latest, options: -e lowest }
          - { name: newest, os: ubuntu-latest, options: -e newest }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install tox
      - run: tox ${{ matrix.options }}
      - run: tox -e package
        if: matrix.name != 'lowest' && matrix.name != 'newest'
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-${{ matrix.name }}
          path: reports/latest
          if-no-files-found: ignore

  # Debian 12 has the Coq 8.16 that the proofs are written for.
  proofs:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update
      - run: apt-get install -y --no-install-recommends coq libcoq-coquelicot libcoq-interval
      - run: python -m pip install tox
      - run: tox -e proofs,claims,replay
