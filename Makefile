PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo reviews-model test lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt torch
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,onnx]"
	touch $@

demo: $(INSTALLED)
	$(BIN)/tmm train recipes/demo.yaml --output_dir runs/demo
	$(BIN)/python examples/find_aspects.py runs/demo
	$(BIN)/tmm predict data/sample/reviews.csv --model runs/demo --output runs/demo-reviews.jsonl --overwrite
	$(BIN)/tmm report runs/demo-reviews.jsonl --by hotel --date date --output runs/demo-report.html

reviews-model: $(INSTALLED)
	$(BIN)/tmm train recipes/reviews-minilm.yaml --output_dir runs/reviews-minilm

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
