PYTHON ?= python3
# The first release cannot write its letters on Python 3.11.2.
RELEASE_PYTHON ?= python3
BIN := .venv/bin
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)

# A copy without the git history has no releases to compare with, and those tests are skipped.
RELEASES := $(shell for commit in $$(grep -v '^[^0-9a-f]' tests/release/commits.txt 2>/dev/null); do \
	git cat-file -e $$commit 2>/dev/null && echo .releases/$$commit/.venv/installed; done)

# Without compiled files, each process that a test starts would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick test-lowest lint install releases lock

demo: install
	$(BIN)/pbem demo $(ARGS)

# A file stays in one process, so that what its tests share is set up once.
test: install releases
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

quick: install
	$(BIN)/pytest -n auto --dist worksteal -m "not slow" $(ARGS)

# On the oldest libraries that pyproject.toml allows: the quick tests, and the slow ones that use
# libraries in ways of their own (mail, the daemon, PostgreSQL and ratings).
test-lowest: | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .lowest
	$(UV) pip compile --quiet --python .lowest --resolution lowest-direct --all-extras \
		-o .lowest/requirements.txt pyproject.toml
	$(UV) pip install --quiet --python .lowest -r .lowest/requirements.txt --group test --editable .
	.lowest/bin/pytest -n auto --dist worksteal -m "not slow" $(ARGS)
	.lowest/bin/pytest -n auto --dist worksteal -m slow $(ARGS) \
		tests/mail tests/daemon tests/store/test_dialects.py tests/service/campaigns/test_results.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

# Compiled now, as a user who may not write there would wait a second more for every command.
.venv/installed: pyproject.toml requirements.lock | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip sync --quiet --python .venv --require-hashes --compile-bytecode requirements.lock
	$(UV) pip install --quiet --python .venv --no-deps --editable .
	$(BIN)/python -m compileall -q pbem
	touch $@

releases: $(RELEASES)

# Each release has the libraries of its own lock file.
.releases/%/.venv/installed: | $(UV)
	mkdir -p .releases/$*
	git archive $* | tar -x -C .releases/$*
	$(UV) venv --quiet --allow-existing --python $(RELEASE_PYTHON) $(@D)
	$(UV) pip sync --quiet --python $(@D) --require-hashes .releases/$*/requirements.lock
	$(UV) pip install --quiet --python $(@D) --no-deps --editable .releases/$*
	touch $@

# This format pins versions and hashes but no download addresses, so it works behind any mirror.
lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --generate-hashes --all-extras \
		--group dev --custom-compile-command "make lock" -o requirements.lock pyproject.toml

# Debian's Python comes with pip or with venv, or with both; either will do.
.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv || \
		($(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv)
