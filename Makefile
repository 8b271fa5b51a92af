PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
SLOW := test_assignments test_book test_promises test_site test_studies test_wheel report/test_command

.PHONY: book test quick lab lint studies bench lock clean

book: $(READY)  ## Run the chapters that changed, and leave the site in _build/html
	$(BIN)/python -m book.build

test: lint  ## Run everything: ruff, mypy, the package's tests, every chapter, the strict build
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadgroup

quick: $(READY)  ## Run the package's tests alone: no chapter, study, site, course, wheel or kernel
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadgroup -m "not slow" \
		$(patsubst %,--ignore=tests/%.py,$(SLOW))

lab: $(READY)  ## Open the chapters in JupyterLab
	$(BIN)/jupyter lab book

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

studies: $(READY)  ## Regenerate the tables in book/studies
	$(BIN)/python -m book.studies.gam_coverage
	$(BIN)/python -m book.studies.hard_designs
	$(BIN)/python -m book.studies.graph_recovery
	$(BIN)/python -m book.studies.graph_recovery_design
	$(BIN)/python -m book.studies.power_grid
	$(BIN)/python -m book.studies.ordinal_coverage
	$(BIN)/python -m book.studies.ordinal_designs
	$(BIN)/python -m book.studies.edpm_coverage
	$(BIN)/python -m book.studies.linear_mediation

bench: $(READY)  ## Time the package beside its peers
	$(BIN)/python -m benchmarks.mediate
	$(BIN)/python -m benchmarks.discover
	$(BIN)/python -m benchmarks.bayes_mediate
	$(BIN)/python -m benchmarks.ordinal
	$(BIN)/python -m benchmarks.grid
	$(BIN)/python -m benchmarks.waits

lock: $(READY)  ## Regenerate requirements.lock from pyproject.toml
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --quiet -o requirements.lock

clean:
	rm -rf _build dist

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit(\
	"bridge-lite needs Python 3.11 to 3.13. Name one, as in: make book PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.lock -e .
	touch $@
