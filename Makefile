# Every target first creates .venv and installs the pinned packages into it.
PYTHON ?= python3
NOTEBOOKS ?= my-notebooks

BIN := .venv/bin
READY := .venv/.installed
BUILD := $(BIN)/jupyter-book build . --warningiserror --keep-going
TOOL := PYTHONPATH=book/_ext $(BIN)/python -m
MANAGE := $(BIN)/python book/coursework/manage.py
# Each core runs one test file at a time, so BLAS gets no threads of its own.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
IN_COURSE := $${COURSE:+--course "$$COURSE"}

export PATH := $(CURDIR)/$(BIN):$(PATH)
# Recipes read these from the environment, so an odd path stays one piece of text.
export NOTEBOOKS SUBMISSIONS ROSTER ASSIGNMENT COLUMN SEED COURSE TIMEOUT MEMORY
export ALLOW_UNCONFINED QUESTIONS SEEDS CHAPTERS ENVIRONMENT

.PHONY: help book update pdf lab coursework grade mark exam bubblewrap
.PHONY: test test-all notebooks seeds lint bench clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1: /p' Makefile

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11 ...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

book: $(READY) clean ## Run every chapter and write the site to _build/html
	$(BUILD)

update: $(READY) ## The same, but rerun only the chapters that a change can affect
	$(BUILD)

pdf: update ## Print the whole book to _build/book.pdf (needs Chromium or Chrome)
	$(TOOL) booktools.pdf

lab: update ## Open the notebooks in JupyterLab; your edits in my-notebooks are kept
	$(TOOL) booktools.lab "$$NOTEBOOKS"
	$(BIN)/jupyter lab "$$NOTEBOOKS/README.ipynb"

coursework: $(READY) ## Write the student notebooks to my-courses/coursework/release
	$(MANAGE) release $${SEED:+--seed "$$SEED"} $(IN_COURSE)

# Grading confines the notebooks with bubblewrap. Where Debian or Ubuntu lacks it, unpack
# the system's own package into .venv, which needs no root. If that fails, grading says so.
APT := apt-get -qq -o Dir::State::Lists=$$PWD/lists -o Dir::Cache=$$PWD -o Debug::NoLocking=1
bubblewrap: $(READY)
	@command -v bwrap >/dev/null || ! command -v apt-get >/dev/null || ( \
	echo "Unpacking bubblewrap into .venv"; mkdir -p .venv/apt/lists/partial && cd .venv/apt \
	&& $(APT) update && $(APT) download bubblewrap && dpkg-deb -x bubblewrap_*.deb . \
	&& cp usr/bin/bwrap ../bin/ ); rm -rf .venv/apt

grade: bubblewrap ## Grade SUBMISSIONS=download.zip with ROSTER=export.csv, or a folder
	$(MANAGE) grade "$$SUBMISSIONS" $${ROSTER:+--roster "$$ROSTER"} \
	$${ASSIGNMENT:+--assignment "$$ASSIGNMENT"} $${COLUMN:+--column "$$COLUMN"} \
	$${TIMEOUT:+--timeout "$$TIMEOUT"} $${MEMORY:+--memory "$$MEMORY"} \
	$(if $(filter yes,$(ALLOW_UNCONFINED)),--allow-unconfined) $(IN_COURSE)

mark: $(READY) ## Open nbgrader to mark the written answers
	$(MANAGE) mark $(IN_COURSE)

exam: $(READY) ## Write an exam and its key from the bank's QUESTIONS=1,4,7,9,12
	$(MANAGE) exam "$$QUESTIONS" $(IN_COURSE)

test: lint bubblewrap ## Lint; test the library, its docstrings, every chapter and one graded course
	$(PYTEST) -m "not extended"

test-all: test ## The same, and then the site, the browser, packaging and all of grading
	$(PYTEST) -m extended

notebooks: $(READY) ## Run the built notebooks on the oldest and the newest packages, at quick effort
	PYTHONPATH=book/_ext:book/coursework $(BIN)/python -m booktools.versions \
	$${ENVIRONMENT:+--environments $$ENVIRONMENT} $${CHAPTERS:+--chapters $$CHAPTERS}

seeds: $(READY) ## List the verdicts and checks that SEEDS="1 2" move, in CHAPTERS or all
	$(TOOL) booktools.seeds --seeds 0 $${SEEDS:-1} $${CHAPTERS:+--chapters $$CHAPTERS}

lint: $(READY) ## Run ruff, mypy and import-linter, and actionlint if it is installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	if command -v actionlint >/dev/null; then actionlint; fi

bench: $(READY) ## Time the library against its peers, for the Performance page
	$(BIN)/python tests/benchmarks/run.py

clean: ## Remove the built site and its PDF; grades are kept
	rm -rf _build/html _build/jupyter_execute _build/.doctrees _build/book.pdf
