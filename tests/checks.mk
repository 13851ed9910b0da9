# The tests and the linters. The Makefile includes this file.

# `make test` is quick, and must set itself up on any system. So it leaves to `make test-all` the
# programs that run ./grade many times, and those that need the libraries of class grading.
ALL_UNIT_TESTS := $(patsubst tests/unit/%.c,build/tests/%,$(wildcard tests/unit/*_test.c))
SLOW_TESTS := $(patsubst %,build/tests/%_test,confine sim bench accident student submission explain \
                  busy_card lab_parts sim_machine_code) $(filter build/tests/class_%,$(ALL_UNIT_TESTS))
QUICK_TESTS := $(filter-out $(SLOW_TESTS),$(ALL_UNIT_TESTS))
TEST_SUPPORT := $(call objects,tests/support/*.c)

build/obj/tests/%.o: EXTRA_OPTIONS = -Itests $(TOOL_FLAGS)

build/tests/%_test: build/obj/tests/unit/%_test.o $(TEST_SUPPORT) $(ENGINE)
	$(call link,-rdynamic $(TOOL_FLAGS) -lcmocka)

build/tests/sim_print_test: build/obj/grader/sim/execute/print.o
build/tests/sim_clock_test: build/obj/grader/sim/races/clock.o
build/tests/sim_device_test build/tests/sim_queues_test build/tests/sim_speed_test \
    build/tests/sim_machine_code_test: $(SIMULATOR)
build/tests/sim_observers_test: $(call objects,grader/sim/observers/*.c grader/server/traffic.c)
build/tests/races_test build/tests/races_oracle_test: $(call objects,tests/races/*.c) \
    $(call folders,sim/races sim/memory)

# A lab's test includes its grader.c, and is linked with the files of its grader/ folder.
$(foreach lab,$(LAB_TARGETS),$(eval build/tests/$(lab)_test: $(call objects,labs/$(lab:lab%=%)-*/grader/*.c)))

include tests/conformance/rules.mk
include tests/mutants/rules.mk
include tests/mistakes/rules.mk
include tests/steady/rules.mk
include tests/speed/rules.mk
include tests/fuzz/rules.mk

build/tests/fake_cudart.so: build/obj/tests/fixtures/fake_cudart.o
	$(call link,-shared)

# In the simulator a seed settles everything, so with this one a commit passes always or never.
FIXED_SEED := SEEDS="$${SEEDS:-1}"

TOGETHER := $(FIXED_SEED) JOBS=1 tests/together.sh

# The cache starts empty, so that every run tests the compiler driver.
test: $(PROGRAMS) $(QUICK_TESTS) build/tests/fake_cudart.so
	@rm -rf build/tests/cache
	@$(TOGETHER) 'PART=sample tests/course_test.sh --sim' tests/checks_test.sh $(QUICK_TESTS)

test-all: $(PROGRAMS) $(SLOW_TESTS) build/tests/fake_cudart.so build/bin/ship conformance build/bin/class
	@$(TOGETHER) $(patsubst %,tests/%_test.sh,package ci class term chaos handouts) \
	    $(LAB_TARGETS:%='PART=rest tests/course_test.sh --sim %') \
	    'tests/fair_test.sh --sim' 'tests/shaped_test.sh --sim' 'tests/conformance/run.sh --sim-only' \
	    $(patsubst %,tests/%_test.sh,run mutants report setup includes) $(SLOW_TESTS)

test-gpu: $(PROGRAMS) conformance
	@tests/course_test.sh --gpu
	@tests/shaped_test.sh --gpu
	@tests/fair_test.sh --gpu
	@tests/conformance/run.sh

# The three targets above cover all of this. Status 3 says that there is no card.
.PHONY: test-fair
test-fair: $(PROGRAMS) build/tests/fake_cudart.so build/tests/busy_card_test
	@build/tests/busy_card_test
	@$(FIXED_SEED) tests/fair_test.sh --sim
	@tests/fair_test.sh --gpu || [ $$? -eq 3 ]

sources = $(sort $(shell find ci common grader handouts labs solutions tests scripts templates/package -type f -name '$(1)'))

format:
	"$(clang_format)" -i $(call sources,*.[ch]) $(call sources,*.cu)

.PHONY: lint-format lint-includes lint-c lint-cppcheck lint-shell lint-lua lint-python lint-cuda
lint: lint-format lint-includes lint-c lint-cppcheck lint-shell lint-lua lint-python lint-cuda

lint-format:
	@"$(clang_format)" --dry-run --Werror $(call sources,*.[ch]) $(call sources,*.cu)

lint-includes:
	@tests/includes.sh grader tests/includes.txt

# Compiled in full, since some warnings come only from the optimiser.
lint-c: $(patsubst %.c,build/lint/%.o,$(call sources,*.c))

build/lint/%.o: %.c build/flags
	@mkdir -p $(@D)
	@"$(cc)" $(C_OPTIONS) -Itests $(TOOL_FLAGS) -O2 -Werror -MMD -MP -c $< -o $@

-include $(wildcard build/lint/*/*.d build/lint/*/*/*.d build/lint/*/*/*/*.d)

lint-cppcheck:
	@cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability --inline-suppr \
	    --std=c11 --library=posix,gnu -D_GNU_SOURCE -Igrader -Icommon -Itests $(call sources,*.c)

lint-shell:
	@shellcheck -x .ci/run ci/gradescope/run_autograder tests/fixtures/tools/* $(call sources,*.sh)

lint-lua:
	@luacheck --quiet handouts/pipeline

# Classroom 50's entry point. Debian calls pyflakes pyflakes3.
lint-python:
	@"$$(command -v pyflakes3 || echo pyflakes)" $(call sources,*.py)
	@mypy --strict --no-error-summary --cache-dir=build/lint/mypy $(call sources,*.py)

lint-cuda: $(PROGRAMS)
	@./grade build all --strict
