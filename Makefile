# Short cuts over CMake. On Debian and Ubuntu each one first installs the packages that it needs.
#
#   make              build build/wavesmith
#   make install      install it under PREFIX
#   make deb          make a Debian package
#   make example      assemble a kernel, run it and show the result
#   make vsix         pack the extension for VS Code
#   make test         run the tests
#   make sanitize     run them under ASan and UBSan
#   make fuzz         run each fuzz target for ten minutes
#   make lint         check format, style and types
#   make conformance  compare instructions and whole files with LLVM 22
#   make bench        time wavesmith beside LLVM 22; AITER=CHECKOUT adds a GEMM under `run`

BUILD ?= build
JOBS ?= $(shell nproc)
WERROR ?= OFF
PROFILE ?= ON
CONFIGS ?=
PREFIX ?= /usr/local
AITER ?=
FUZZ_TARGETS ?=
FUZZ_SECONDS ?= 600

# CMake reads this for a new build folder only, so one made without Ninja keeps working.
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja || command -v dpkg-query),Ninja,Unix Makefiles)

PROGRAM = $(BUILD)/wavesmith
CONFIGURE = cmake -S . -B $(BUILD) -DWAVESMITH_WERROR=$(WERROR) --log-level=WARNING
# The profile-guided step is for the program that people keep. A new build folder that is only to
# be tried or tested goes without it, and one that exists stays as it is.
CONFIGURE_FAST = $(CONFIGURE) -DWAVESMITH_PROFILE=$(PROFILE)
CONFIGURE_TRIAL = $(CONFIGURE) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DWAVESMITH_PROFILE=OFF)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
TEST = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

.PHONY: program everything installable install deb example vsix test sanitize fuzz lint
.PHONY: llvm corpus conformance bench clean
.NOTPARALLEL:

program:
	@scripts/install-packages build
	$(CONFIGURE_FAST)
	$(COMPILE) --target wavesmith

everything:
	@scripts/install-packages build test
	$(CONFIGURE_TRIAL) -DWAVESMITH_TESTS=ON
	$(COMPILE)

installable:
	@scripts/install-packages build package
	$(CONFIGURE_FAST)
	$(COMPILE)

install: installable
	cmake --install $(BUILD) --strip --prefix $(PREFIX)

deb: installable
	cd $(BUILD) && cpack

example:
	@scripts/install-packages build
	$(CONFIGURE_TRIAL)
	$(COMPILE) --target wavesmith
	examples/run_saxpy.sh $(PROGRAM) $(BUILD)

vsix:
	@command -v npm >/dev/null || scripts/install-packages npm
	cd editors/vscode && npm ci --no-audit --no-fund && npm test && npm run package

test: everything
	$(TEST)

# A finding must not look like the exit status of bad input. msgpack-c reserves whatever a count in
# its input claims, and copes when that fails.
sanitize fuzz: export ASAN_OPTIONS = abort_on_error=1:allocator_may_return_null=1:max_allocation_size_mb=512
sanitize fuzz: export UBSAN_OPTIONS = abort_on_error=1:print_stacktrace=1
sanitize fuzz: export CXX = clang++-22
sanitize: override BUILD := $(BUILD)/sanitize
fuzz: override BUILD := $(BUILD)/fuzzing

sanitize:
	@scripts/install-packages build test sanitize
	$(CONFIGURE) -DWAVESMITH_TESTS=ON -DWAVESMITH_SANITIZE=ON
	$(COMPILE)
	$(TEST)

fuzz:
	@scripts/install-packages build test sanitize
	$(CONFIGURE) -DWAVESMITH_FUZZ=ON
	$(COMPILE) --target fuzzers
	python3 -m fuzz.run $(BUILD) --seconds $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint: everything
	@scripts/install-packages lint
	scripts/lint $(BUILD)

llvm:
	@scripts/install-packages llvm

corpus: llvm
	python3 -m conformance.corpus --if-missing

conformance: program corpus
	python3 -m conformance.generate --if-missing $(CONFIGS)
	python3 -m conformance.instructions '$(PROGRAM) mc' $(CONFIGS)
	for mode in assemble link roundtrip edit; do \
	  python3 -m conformance.objects $$mode $(PROGRAM) || exit; \
	done
	for mode in sources macros random; do \
	  python3 -m conformance.c_preprocessor $$mode $(PROGRAM) || exit; \
	done
	python3 -m conformance.linker $(PROGRAM)
	python3 -m conformance.debug_info $(PROGRAM)
	python3 -m conformance.resources $(PROGRAM)
	python3 -m conformance.checker $(PROGRAM)
	python3 -m conformance.hazards $(PROGRAM)
	python3 -m conformance.conventions $(PROGRAM)
	python3 -m conformance.random_kernels $(PROGRAM)
	python3 -m conformance.cooperative $(PROGRAM)
	python3 -m conformance.operations $(PROGRAM)
	python3 -m conformance.opencl_math $(PROGRAM)
	python3 -m conformance.rocrand $(PROGRAM)
	python3 -m conformance.cut_waits $(PROGRAM)
	python3 -m conformance.chains $(PROGRAM)
	python3 -m conformance.named_programs $(PROGRAM)
	$(COMPILE)
	PYTHONPATH=$(BUILD)/python python3 -m conformance.named_kernels

bench: program corpus
	python3 -m bench.speed $(PROGRAM)
	python3 -m bench.library $(PROGRAM)
	python3 -m bench.checker $(PROGRAM)
	python3 -m bench.editor $(PROGRAM)
	python3 -m bench.batch $(PROGRAM)
	python3 -m bench.names $(PROGRAM)
	python3 -m bench.scaling $(PROGRAM)
	python3 -m bench.emulator $(PROGRAM) $(if $(AITER),--aiter $(AITER))
	$(if $(AITER),python3 -m bench.estimate $(PROGRAM) $(AITER))
	$(COMPILE) --target in_process
	$(BUILD)/in_process conformance/programs/tiny_kernel.s gfx906

clean:
	rm -rf $(BUILD)
