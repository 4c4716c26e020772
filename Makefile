PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
GENERATED ?= sdk
COMPILED := $(shell find sdk referee -name '*.pyx' -o -name '*.pxd')
COMPILED += $(wildcard $(subst /_,/,$(COMPILED:.pxd=.py)))
BUILT_FROM := pyproject.toml constraints.txt hatch_build.py $(COMPILED)

.PHONY: demo test lint format proto bench constraints

demo: .venv/installed
	$(BIN)/croupier demo

test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	for released in tests/releases/*/proto; do \
		$(BIN)/buf breaking proto --against $$released || exit; \
	done

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

proto: .venv/installed-dev
	$(BIN)/python -m grpc_tools.protoc -I proto --python_out=$(GENERATED) --pyi_out=$(GENERATED) \
		proto/croupier/v1/referee.proto

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.throughput

constraints: .venv/installed-dev
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(BUILT_FROM) | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: $(BUILT_FROM) | $(BIN)/python
	$(INSTALL) '.[dev]'
	@# Its declared dependencies come to gigabytes and clash with ours. Those that it uses, Ray brings.
	$(BIN)/python -m pip install --quiet --no-deps --constraint constraints.txt kaggle-environments
	@touch $@ .venv/installed
