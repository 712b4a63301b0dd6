name: Claims under other seeds and versions

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  claims:
    strategy:
      fail-fast: false
      matrix:
        stage: [live, colab, seeds, colab_claims, newest, recordings]
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run ${{ matrix.stage }}
