# Publishes the book. In the repository's settings, set Pages > Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages-${{ github.ref }}
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Let bubblewrap make the namespaces that grading needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build the book and run every test
        run: .ci/run
        env:
          SMALLSAMPLE_BROWSER: google-chrome # comes with the runner
          SMALLSAMPLE_SITE_URL: ${{ vars.SITE_URL }} # only for a domain of your own
      - name: Publish the PDF beside the site
        run: cp _build/book.pdf _build/html/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # Deployment waits for neither of these, since others' releases can fail them.
  versions:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        environment: [oldest, newest]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/download-artifact@v8
        with:
          name: github-pages
      - name: Unpack the site
        run: mkdir -p _build/html && tar -xf artifact.tar -C _build/html
      - name: Run the published notebooks and the solutions
        run: make notebooks
        env:
          ENVIRONMENT: ${{ matrix.environment }}

  library:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install --constraint constraints.txt --editable ".[dev]"
      - name: Test the library and its docstrings
        run: python -m pytest lib tests --ignore tests/site --ignore tests/coursework
        env:
          MPLBACKEND: Agg # These runners have a screen, and no test needs a window.

  deploy:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Colab and Binder open a notebook only from a repository, so a branch holds them.
  notebooks:
    needs: deploy
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: github-pages
      - name: Replace the branch "notebooks"
        run: |
          tar -xf artifact.tar
          cd notebooks
          echo python-3.11 > runtime.txt
          git init --quiet
          git add -- *.ipynb runtime.txt
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --quiet --message "Notebooks built from $GITHUB_SHA"
          git push --force "$REMOTE" HEAD:refs/heads/notebooks
        env:
          REMOTE: https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}
