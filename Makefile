# Each target makes the virtual environment that it needs.
PYTHON ?= python3

.PHONY: demo test lint install

demo: install
	.venv/bin/edge-lpr demo

install: .venv/installed

test: .venv/installed-dev
	.venv/bin/pytest -n auto --maxprocesses 4

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --disable-pip-version-check uv
	.venv/bin/uv pip install --quiet --python .venv --editable '.[dev]'
	touch $@ .venv/installed
