# Short cuts over CMake. On Debian and Ubuntu each one first installs the packages that it needs.
#
#   make              build build/wavesmith
#   make example      assemble and list a kernel
#   make test         run the tests
#   make lint         check format, style and types
#   make conformance  compare instructions and whole files with LLVM 22
#   make bench        time wavesmith beside LLVM 22

BUILD ?= build
JOBS ?= $(shell nproc)
WERROR ?= OFF
CONFIGS ?=

# CMake reads this for a new build folder only, so one made without Ninja keeps working.
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja || command -v dpkg-query),Ninja,Unix Makefiles)

PROGRAM = $(BUILD)/wavesmith
CONFIGURE = cmake -S . -B $(BUILD) -DWAVESMITH_WERROR=$(WERROR) --log-level=WARNING
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: program everything example test lint llvm corpus conformance bench clean
.NOTPARALLEL:

program:
	@scripts/install-packages build
	$(CONFIGURE)
	$(COMPILE) --target wavesmith

everything:
	@scripts/install-packages build test
	$(CONFIGURE) -DWAVESMITH_TESTS=ON
	$(COMPILE)

example: program
	$(PROGRAM) as examples/saxpy.s -o $(BUILD)/saxpy.hsaco
	$(PROGRAM) dis --listing $(BUILD)/saxpy.hsaco

test: everything
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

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
	python3 -m conformance.debug_info $(PROGRAM)
	python3 -m conformance.resources $(PROGRAM)
	python3 -m conformance.checker $(PROGRAM)
	python3 -m conformance.hazards $(PROGRAM)

bench: program corpus
	python3 -m bench.speed $(PROGRAM)
	python3 -m bench.library $(PROGRAM)
	python3 -m bench.checker $(PROGRAM)

clean:
	rm -rf $(BUILD)
