# Every target sets up .venv by itself. `make PYTHON=python3.13 test` picks the interpreter.

PYTHON ?= python3
BIN := .venv/bin
REQUIRE := PYTHON='$(PYTHON)' sh tools/require.sh
INSTALL := SAPHIR_BUILD=pure $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# Under PYTHONDONTWRITEBYTECODE, each run of the compiler would otherwise compile its own source.
BYTECODE := $(BIN)/python -m compileall -q src

.PHONY: test-windows test-arm check-arm bench-arm
.PHONY: test-gpu
.PHONY: test-stress bench-openmp bench-python demo test test-install test-projects lint bench bench-instructions rules fuzz fuzz-readers

demo: .venv/.saphir
	@$(REQUIRE) binutils libc6-dev libgcc
	@$(BYTECODE)
	@$(BIN)/python -m tools.demo

test: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc
	@$(BYTECODE)
	$(BIN)/python -m pytest -n auto

# Installs from a wheel, and from the last commit by its git URL, outside the checkout.
test-install: .venv/.dev
	@$(REQUIRE) binutils libc6-dev libgcc git
	$(BIN)/python -m pytest -m install tests/install

COMPILED := build/compiled

# Installs the compiled build in an environment of its own, which borrows the tools of .venv.
.PHONY: compiled test-compiled
compiled: $(COMPILED)/.ready

$(COMPILED)/.ready: setup.py $(shell find src/saphir tools/compiled -type f ! -name '*.pyc') | .venv/.dev
	@$(REQUIRE) gcc libc6-dev
	$(BIN)/python -m venv --clear $(COMPILED)
	@echo "Compiling saphir takes a few minutes."
	PYTHONPATH= SAPHIR_BUILD=compiled $(COMPILED)/bin/pip install --quiet --no-deps .
	realpath .venv/lib/python*/site-packages >$$(echo $(COMPILED)/lib/python*/site-packages)/dev.pth
	@touch $@

# `FLAGS=tests/install` only compares the two builds.
test-compiled: compiled
	@$(REQUIRE) binutils
	@$(BYTECODE)
	PYTHONPATH= $(COMPILED)/bin/python -m pytest -n auto $(FLAGS)

# Builds small projects and Python extensions with CC=saphir-cc. `FLAGS='-k cmake'` picks some.
test-projects: .venv/.dev
	@$(REQUIRE) binutils libc6-dev libgcc cmake ninja-build meson automake libtool ccache distcc \
		libuv1-dev libev-dev liblua5.4-dev
	@$(BYTECODE)
	$(BIN)/python -m pytest -m projects tests/projects $(FLAGS)

# The tests of the Python API's cache and memory, at full size.
test-stress: .venv/.dev
	@$(BYTECODE)
	$(BIN)/python -m pytest -m stress -rP tests/api

bench-python: .venv/.saphir
	$(INSTALL) -e '.[bench]'
	@$(BYTECODE)
	$(BIN)/python -m benchmarks.python_calls
	$(BIN)/python -m benchmarks.python_kernels

# On a real GPU if there is one, and else on a stand-in for its driver.
test-gpu: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc
	@$(BYTECODE)
	$(BIN)/python -m pytest -n auto -m 'stress or not stress' tests/gpu tests/openmp/test_offloading.py
	$(BIN)/python -m benchmarks.gpu $(FLAGS)

bench-openmp: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc
	$(INSTALL) -e '.[bench]'
	@$(BYTECODE)
	$(BIN)/python -m benchmarks.openmp $(FLAGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make bench AGAINST=main` compares with that commit instead, by counts of instructions.
bench: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc $(if $(AGAINST),git valgrind)
	@$(BYTECODE)
	$(BIN)/python -m $(if $(AGAINST),benchmarks.against '$(AGAINST)',benchmarks) $(FLAGS)

# `make bench-instructions FLAGS=--ablate` shows what each pass is worth.
bench-instructions: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc valgrind
	@$(BYTECODE)
	$(BIN)/python -m benchmarks.instructions $(FLAGS)

# How good the tests are: see docs/testing.md.
.PHONY: coverage faults
coverage: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc
	$(BIN)/python -m tools.branch_coverage $(FLAGS)

faults: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc $(ARM_TOOLS)
	@$(BYTECODE)
	$(BIN)/python -m tools.faults $(FLAGS)

# Regenerates docs/explorer.png. It needs chromium.
.PHONY: screenshot
screenshot: .venv/.dev
	$(BIN)/python -m tools.screenshot

# Rewrites the output that the manual shows, after a change to the compiler.
docs: .venv/.dev
	@$(BYTECODE)
	$(BIN)/python -m tools.manual --update

# Measures, writes the figures into the manual and the README, and draws the plots.
figures: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc
	@$(BYTECODE)
	@mkdir -p build
	$(BIN)/python -m benchmarks lua packages scalar vector kernels --json build/figures.json $(FLAGS)
	$(MAKE) plots JSON=build/figures.json

plots: .venv/.dev
	$(INSTALL) -e '.[bench]'
	$(BIN)/python -m benchmarks.figures $(JSON)

# Regenerates the matchers after a change to a .rules file.
rules: .venv/.dev
	$(BIN)/python -m saphir.rules

# Proves the simplification rules that are new or changed. `FLAGS=--all` proves them all again.
.PHONY: prove
prove: .venv/.dev
	$(BIN)/python -m saphir.rules.prover $(FLAGS)

# Validates each pass run on the .sir tests and on Lua, which takes about seven minutes.
.PHONY: validate
validate: .venv/.dev
	@$(REQUIRE) libc6-dev
	@$(BYTECODE)
	$(BIN)/python -m tools.validate $(FLAGS)

# Random programs against their references. `FLAGS='loops=500 ir=2000'` runs fewer.
fuzz: .venv/.dev
	@$(REQUIRE) binutils libc6-dev gcc csmith libcsmith-dev
	@$(BYTECODE)
	$(BIN)/python -m tools.fuzz $(FLAGS)

fuzz-readers: .venv/.saphir
	$(INSTALL) -e '.[fuzz]'
	$(BIN)/python -m tools.fuzz_readers c $(FLAGS)
	$(BIN)/python -m tools.fuzz_readers sir $(FLAGS)

ARM := --target aarch64-linux-gnu
ARM_TOOLS := qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross

# The Python doors, in an AArch64 Python under qemu.
test-arm: build/arm/.ready
	@$(BYTECODE)
	PYTHONPATH=$(CURDIR)/src SAPHIR_TEST_GCC=aarch64-linux-gnu-gcc \
	SAPHIR_TEST_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu' \
	$(CURDIR)/build/arm/bin/python -m pytest tests/api tests/frontend/python \
		tests/runtime/test_interpret.py $(FLAGS)

# The long checks of AArch64 code. `SUITE=folder` adds a folder of C programs.
check-arm: .venv/.dev
	@$(REQUIRE) gcc csmith libcsmith-dev $(ARM_TOOLS)
	@$(BYTECODE)
	$(BIN)/python -m tools.abi_fuzz $(ARM)
	$(BIN)/python -m benchmarks.lua_suite $(ARM) --flags=-fverify
	$(BIN)/python -m tools.fuzz csmith=300 --march armv8-a
	$(if $(SUITE),$(BIN)/python -m tools.compare $(ARM) $(SUITE))

bench-arm: .venv/.dev
	@$(REQUIRE) gcc $(ARM_TOOLS)
	@$(BYTECODE)
	$(BIN)/python -m benchmarks.instructions $(ARM) $(FLAGS)

build/arm/.ready: tools/arm_python.sh constraints.txt | .venv/.dev
	@$(REQUIRE) $(ARM_TOOLS)
	PYTHON=$(BIN)/python sh tools/arm_python.sh build/arm -c constraints.txt \
		numpy platformdirs pytest cffi distributed hypothesis joblib rich scipy sympy
	@touch $@

# The Python doors, in a Windows Python under Wine. Its streams are pipes, which Wine serves best.
test-windows: build/windows/.ready
	: | { PYTHONPATH=$(CURDIR)/src build/windows/python -m pytest -p no:cacheprovider \
		tests/systems/test_windows.py tests/api tests/frontend/python $(FLAGS) 2>&1; \
		echo $$? >build/windows/status; } | cat
	@exit $$(cat build/windows/status)

build/windows/.ready: tools/windows_python.sh constraints.txt | .venv/.dev
	@$(REQUIRE) wine
	PYTHON=$(BIN)/python sh tools/windows_python.sh build/windows -c constraints.txt \
		platformdirs pytest cffi distributed hypothesis joblib mpmath rich sympy
	@touch $@

$(BIN)/pip:
	@$(REQUIRE) python3-venv
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("saphir needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv

.venv/.saphir: pyproject.toml | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.saphir
