name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency: ${{ github.workflow }}-${{ github.ref }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  publish:
    needs: test
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      # A recording is named after the code that made it, so only the lessons that changed run again.
      - uses: actions/cache@v4
        with:
          path: build/recordings
          key: recordings-${{ hashFiles('requirements.txt') }}-${{ github.sha }}
          restore-keys: recordings-${{ hashFiles('requirements.txt') }}-
      - name: Build the site, decks, wheel and notebooks
        env:
          NNTS_REPOSITORY: ${{ github.repository }}
        run: |
          python -m pip install -r requirements.txt -r requirements-publish.txt
          npm install --prefix tools
          python -m tools.site
      # Colab opens notebooks from a branch, and not from a web site.
      - name: Replace the branch "published" by the wheel and the notebooks for Colab
        run: |
          git switch --orphan published
          cp -r build/site/colab build/site/*.whl .
          git add colab ./*.whl
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit -m "Publish $GITHUB_SHA"
          git push --force origin published
      - uses: actions/upload-pages-artifact@v4
        with:
          path: build/site
      - id: deploy
        uses: actions/deploy-pages@v4
