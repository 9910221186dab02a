PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
W2V := $(BIN)/w2v
NATIVE := setup.py pyproject.toml $(wildcard csrc/*/* w2vcli/_native/*.pxd w2vcli/_native/*/*.pyx w2vcli/_native/*/*.pxd)

.PHONY: demo test recipes lint wheel sanitize races arm bench clean
.DELETE_ON_ERROR:

# Trains on CORPUS, or on the words of Python's standard library. OPTIONS go to w2v train.
demo: $(VENV)/built
	@mkdir -p demo
ifdef CORPUS
	$(W2V) train "$(CORPUS)" -o demo/vectors.bin $(OPTIONS)
	$(BIN)/python examples/sample_queries.py demo/vectors.bin 1 | $(W2V) neighbors demo/vectors.bin -n 5
	$(BIN)/python examples/sample_queries.py demo/vectors.bin 3 | $(W2V) analogy demo/vectors.bin -n 3
else
	$(BIN)/python examples/stdlib_words.py > demo/corpus.txt
	$(W2V) train demo/corpus.txt -o demo/vectors.bin --skip-gram --iter 15 $(OPTIONS)
	$(W2V) neighbors demo/vectors.bin monday socket thread -n 5
	printf 'encode decode encoder\nread reader write\n' | $(W2V) analogy demo/vectors.bin -n 3
endif
	@echo "The vectors are in demo/vectors.bin, and the command is $(W2V)"

# The tests start many processes, which PYTHONDONTWRITEBYTECODE would have each compile anew.
test: $(VENV)/built $(VENV)/tools
	$(BIN)/python -m compileall -q w2vcli
	$(BIN)/pytest -n auto --dist worksteal $(PYTEST)

# The recipes that need gigabytes of packages. These go into an environment of their own.
RECIPES_VENV ?= build/recipes
recipes: $(VENV)/built $(VENV)/tools
	test -d $(RECIPES_VENV) || $(PYTHON) -m venv $(RECIPES_VENV)
	$(RECIPES_VENV)/bin/pip install --quiet spacy torch sentence-transformers safetensors
	W2V_RECIPES=$(abspath $(RECIPES_VENV))/bin $(BIN)/pytest -m heavy tests/test_recipes.py $(PYTEST)

lint: $(VENV)/built $(VENV)/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/stubtest w2vcli._native --mypy-config-file pyproject.toml --ignore-disjoint-bases \
	    --allowlist tests/stubtest_allowed.txt
	$(BIN)/lint-imports --no-cache --no-logo

# A manylinux wheel for this Python, in dist/. It is built from the sdist, so nothing stale gets in.
wheel: $(VENV)/built $(VENV)/tools
	rm -rf build/wheel
	$(BIN)/python -m build --no-isolation --outdir build/wheel
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/auditwheel repair --wheel-dir dist build/wheel/*.whl

# The tests, on a copy built with ASan, UBSan and Cython's bounds checks. Needs gcc on Linux.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize: $(VENV)/built $(VENV)/tools
	rm -rf build/sanitize && mkdir -p build/sanitize
	cp -R setup.py pyproject.toml *.md csrc w2vcli tests docs examples build/sanitize
	cd build/sanitize && W2V_BOUNDSCHECK=1 W2V_CFLAGS="-O1 -g $(SANITIZERS)" LDFLAGS="$(SANITIZERS)" \
	    $(abspath $(BIN))/python setup.py -q build_ext --inplace --force
	cd build/sanitize && PYTHONPATH=$$PWD PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 \
	    LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	    $(abspath $(BIN))/pytest -n auto -m "not builds and not heavy" $(PYTEST)

# Hogwild races by design. A reproducible run must not.
races: $(VENV)/built $(VENV)/tools
	rm -rf build/races && mkdir -p build/races
	cp -R setup.py pyproject.toml README.md csrc w2vcli tests build/races
	cd build/races && W2V_CFLAGS="-O1 -g -fsanitize=thread" LDFLAGS=-fsanitize=thread \
	    $(abspath $(BIN))/python setup.py -q build_ext --inplace --force
	cd build/races && PYTHONPATH=$$PWD OPENBLAS_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1 \
	    setarch -R env LD_PRELOAD="$$(gcc -print-file-name=libtsan.so)" $(abspath $(BIN))/python \
	    -m pytest -s tests/training/test_reproducible.py tests/training/test_contrastive.py \
	    -k "any_number and not softmax or ignores_the_number" $(PYTEST)

# Cross-compiles for 64-bit ARM, and runs the core tests and the comparison with x86-64 under QEMU.
ARM_LEARNING := tests/training/test_learning.py::test_planted_analogies_are_learned
ARM_TESTS ?= tests/arm/same_bytes.py tests/native \
    "$(ARM_LEARNING)[1-True-negative]" "$(ARM_LEARNING)[1-False-negative]" \
    tests/training/test_optimizer.py tests/subwords/test_method.py \
    tests/formats/test_vector_files.py tests/corpus/test_counting.py tests/corpus/test_prose.py \
    tests/analysis/test_nearest.py \
    tests/training/test_contrastive.py::test_a_step_is_that_of_the_reference
arm: $(VENV)/built $(VENV)/tools
	tests/arm/run $(abspath $(BIN))/python -m "not builds and not heavy" $(ARM_TESTS) $(PYTEST)

# SUITES names the benchmarks to run, as docs/measurements.md says. QUICK=1 is a smoke test.
bench: $(VENV)/built $(VENV)/tools
	$(if $(CORPUS),,$(error name a plain-text corpus: make bench CORPUS=file))
	$(BIN)/python -m benchmarks "$(CORPUS)" $(SUITES) $(if $(QUICK),--quick) \
	    $(if $(QUESTIONS),--questions "$(QUESTIONS)") $(if $(PAIRS),--pairs "$(PAIRS)") \
	    $(if $(EVENTS),--events "$(EVENTS)") $(if $(SINCE),--since "$(SINCE)") \
	    $(if $(GRAPH),--graph "$(GRAPH)") $(if $(LABELLED),--labelled "$(LABELLED)") \
	    $(if $(COLLECTION),--collection "$(COLLECTION)") \
	    $(if $(SPEECHES),--speeches "$(SPEECHES)") $(if $(SEEDS),--seeds $(SEEDS)) \
	    $(if $(KEEP_PEERS),--keep-peers)

clean:
	rm -rf .venv build demo dist *.egg-info w2vcli/_native/*.so w2vcli/_native/*/*.so .*_cache
	find . -name __pycache__ -prune -exec rm -rf {} +

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/built: $(NATIVE) | $(BIN)/pip
	@echo "Building w2v; this takes a minute the first time."
	$(BIN)/pip install --quiet --editable .
	@touch $@

# The packages of all extras, by name: installing ".[dev]" would compile everything again.
# pip would make bytecode on one core, and for the packages' own tests too.
$(VENV)/tools: pyproject.toml | $(VENV)/built
	$(BIN)/python -c "import re; from importlib.metadata import requires; \
	    print(*(re.sub(r'(;| and) *extra *==.*', '', r) for r in requires('w2vcli') if r[:6] != 'w2vcli'), sep='\n')" \
	    > $@.txt
	$(BIN)/pip install --quiet --no-compile --requirement $@.txt
	$(BIN)/python -m compileall -qq -j 0 -x '/tests?/' $(VENV)/lib || true
	@touch $@
