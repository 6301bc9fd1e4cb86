# Every target sets up what it needs in a virtual environment of its own.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-minimum test-windows lint benchmark clean

demo: $(VENV)/has-effortdb
	$(BIN)/effortdb run demo --report report

test: $(VENV)/has-test
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal

# With the oldest version of each package that pyproject.toml allows.
test-minimum: $(VENV)/has-test
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-minimum
	$(BIN)/uv pip install --quiet --python .venv-minimum --resolution lowest-direct \
		--requirements pyproject.toml --extra cluster
	$(BIN)/uv pip install --quiet --python .venv-minimum --editable . hypothesis openpyxl pytest
	.venv-minimum/bin/python -m pytest $(or $(TESTS),tests/cli tests/data tests/runner tests/schema)

test-windows: $(VENV)/has-test
	PATH="$(abspath $(BIN)):$$PATH" .ci/windows $(TESTS)

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

benchmark: $(VENV)/has-benchmark
	$(BIN)/python -m benchmarks

clean:
	rm -rf $(VENV) .venv-minimum .venv-windows build *.egg-info

$(VENV)/has-effortdb: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("effortdb needs Python 3.11 or later; try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/has-%: $(VENV)/has-effortdb
	$(INSTALL) --editable '.[$*]'
	touch $@
