# logcol. Everything that is built goes under $(BUILD).
#   make            build            make test      run the tests
#   make deps       install packages make demo      run the main job, on LOG=file if given
#   make install    PREFIX, DESTDIR  make bench     time it against its peers
#   make dist       a tarball        make deb       a Debian package
#   make lint       static checks    make sanitize  the tests under ASan, UBSan and TSan
#   make interop    check against other programs: all of tests/interop, or ONLY='servers ...'
#   make fuzz       each fuzz target for SECONDS; needs clang-22 and libclang-rt-22-dev

VERSION = 0.1.0
PREFIX = /usr/local
ZSH_FUNCTIONS = zsh/site-functions
BUILD = .build
SHARED = ../shared
SECONDS = 60

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla -Wwrite-strings -Wno-unused-parameter
LANGUAGE = -std=c23 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilib --embed-dir=$(BUILD)/obj \
	-DLOGCOL_VERSION='"$(VERSION)"'
# Nothing unwinds at run time, and -g keeps the frames for debuggers.
SMALL = -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-plt \
	-falign-jumps=1 -falign-functions=1 -fno-inline-functions
# From glibc 2.36 on, relocations can be packed.
PACKED := $(shell grep -qs GLIBC_ABI_DT_RELR "$$($(CC) -print-file-name=libc.so.6)" && \
	echo -Wl,-z,pack-relative-relocs)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -pthread $(SMALL) $(CPPFLAGS) $(CFLAGS) $(FOR_SIZE)
# A program keeps only the code and the libraries that it calls.
LINK = $(CC) $(CFLAGS) -pthread -Wl,--gc-sections -Wl,--as-needed $(PACKED) $(LDFLAGS)
LDLIBS = -ldeflate -lisal -lz -lzstd -lpcre2-8 -lbsd -lm

# Debian's packages, each with a header or a program that shows it to be there.
BUILD_NEEDS = gcc:cc libc6-dev:stdio.h zlib1g-dev:zlib.h libpcre2-dev:pcre2.h \
	libbsd-dev:bsd/stdlib.h libdeflate-dev:libdeflate.h libxxhash-dev:xxhash.h \
	libzstd-dev:zstd.h libisal-dev:isa-l/igzip_lib.h
# A program that has needs of its own is built only where they are met.
NEEDS_colgeo = libmaxminddb-dev:maxminddb.h
NEEDS_colparquet = libsnappy-dev:snappy-c.h
$(BUILD)/bin/colgeo: LDLIBS += -lmaxminddb
$(BUILD)/bin/colparquet $(BUILD)/fuzzers/parquet: LDLIBS += -lsnappy
# gcc brings the sanitizers' libraries with it.
TEST_PACKAGES = libcmocka-dev bats python3 gzip zstd xz-utils mawk tzdata strace time binutils \
	procps bash-completion zsh fish
BENCH_PACKAGES = datamash goaccess miller
LINT_PACKAGES = clang-format-22 clang-tidy-22 shellcheck mandoc flake8 mypy

CHECK = CC='$(CC) $(CPPFLAGS)' tests/tools/packages check
ALL_PROGRAMS = $(sort $(basename $(notdir $(wildcard cmd/*.c))))
# Among the goals, deps will have met every need by the time that it matters.
LEFT_OUT := $(if $(filter deps,$(MAKECMDGOALS)),,$(foreach program,$(ALL_PROGRAMS),$(if \
	$(NEEDS_$(program)),$(shell $(CHECK) $(NEEDS_$(program)) 2>/dev/null || echo $(program)))))
PROGRAMS = $(filter-out $(LEFT_OUT),$(ALL_PROGRAMS))
PAGES = $(filter-out $(LEFT_OUT:%=man/%.1),$(wildcard man/*.[157]))
BINARIES = $(PROGRAMS:%=$(BUILD)/bin/%)
# Without threads_set a test has one thread, and so no race to find.
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(if $(filter thread,$(SANITIZER)),$(shell \
	grep -l threads_set tests/unit/test_*.c),$(wildcard tests/unit/test_*.c)))
FUZZERS = logs expr stream partial $(patsubst col%,%,$(filter colparquet,$(PROGRAMS)))
PARQUET_READER = codec cursor footer literal print thrift
LOGGEN = $(BUILD)/bin/loggen
REPORT_PAGE = $(BUILD)/obj/report.html.gz
LIBRARY = $(BUILD)/liblogcol.a
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
ENVIRONMENT = BIN='$(abspath $(BUILD)/bin)' SHARED='$(abspath $(SHARED))'

.PHONY: all clean deps lint-deps needs install uninstall dist deb test demo bench interop fuzz lint sanitize format
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

all: $(BINARIES)
	@$(foreach program,$(LEFT_OUT),echo '$(program) is left out: it needs' \
	    '$(firstword $(subst :, ,$(NEEDS_$(program)))).' >&2;)

# So that "make -j deps test" installs before it builds.
needs: | $(filter deps,$(MAKECMDGOALS))
	@$(CHECK) $(BUILD_NEEDS)
	@version=$$($(CC) -dumpversion); [ "$${version%%.*}" -ge 16 ] || \
	    { echo "logcol needs GCC 16 or later, and $(CC) is $$version. CC= names another." >&2; exit 1; }

deps:
	tests/tools/packages install $(BUILD_NEEDS) $(TEST_PACKAGES) \
	    $(foreach program,$(ALL_PROGRAMS),$(NEEDS_$(program)))

lint-deps: | $(filter deps,$(MAKECMDGOALS))
	tests/tools/packages install $(LINT_PACKAGES)

$(BUILD)/obj/%.o: %.c Makefile | needs
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# Code that runs for each row or value is built for speed, and all the rest for size.
HOT = base/arena base/decimal base/dict base/escape base/hash base/instant base/intset base/scan \
	base/sort block/column block/numbers block/rebuild block/weave input/text_block log/combine \
	log/cut log/gather log/interpret log/lexicon log/match log/notation_* log/parse log/spell \
	log/stencil log/stencil_pattern output/cell output/printer query/accumulator query/batch \
	query/compare query/flags query/function_* query/group query/holistic \
	query/records query/runs query/shards query/sieve query/slab query/sortkey \
	query/tally store/scatter store/trace stream/codes_* stream/fields stream/list_* \
	stream/plan stream/sparse stream/tokens
$(call objects,lib/*/*.c cmd/*.c cmd/*/*.c): FOR_SIZE = -Oz
$(call objects,$(HOT:%=lib/%.c) cmd/colparquet/chunk.c cmd/colparquet/pages.c): FOR_SIZE =

$(LIBRARY): $(call objects,lib/*/*.c)
	@rm -f $@
	$(AR) rcs $@ $^

$(BINARIES): $(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $$(call objects,cmd/$$*/*.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LDLIBS)

# The report's HTML, CSS and scripts are built into its program.
$(BUILD)/obj/cmd/logreport/document.o: $(REPORT_PAGE)
$(REPORT_PAGE): cmd/logreport/assemble $(wildcard $(addprefix cmd/logreport/*.,html css js))
	@mkdir -p $(@D)
	$< >$@

$(LOGGEN): $(call objects,tests/bench/loggen/*.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lm

$(BUILD)/bin/linesum: $(BUILD)/obj/tests/bench/linesum.o
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(call objects,tests/unit/support*.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

# Without checksums, changed bytes get as far as the decoders. Seeds are written without them too.
$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(call objects,tests/fuzz/support.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=libdeflate_crc32 -o $@ $^ $(LIBRARY) $(LDLIBS)
$(BUILD)/fuzzers/parquet: $(call objects,$(PARQUET_READER:%=cmd/colparquet/%.c))

SHARE = '$(DESTDIR)$(PREFIX)'/share
BASH_COMPLETIONS = $(SHARE)/bash-completion/completions
FISH_COMPLETIONS = $(SHARE)/fish/vendor_completions.d

# Each shell finds a link to its script, and the script finds "candidates" beside itself.
install: all
	install -d '$(DESTDIR)$(PREFIX)/bin' $(SHARE)/logcol $(SHARE)/$(ZSH_FUNCTIONS) \
	    $(BASH_COMPLETIONS) $(FISH_COMPLETIONS)
	install -m 755 $(BINARIES) '$(DESTDIR)$(PREFIX)/bin'
	for page in $(PAGES); do \
	    install -D -m 644 $$page $(SHARE)/man/man$${page##*.}/$${page#man/} || exit; done
	install -D -m 644 -t $(SHARE)/logcol/examples man/examples/*.*
	install -m 755 man/examples/partial-by-ssh $(SHARE)/logcol/examples
	install -m 755 completions/candidates $(SHARE)/logcol
	install -m 644 completions/logcol.* $(SHARE)/logcol
	sed -i 's/@PROGRAMS@/$(PROGRAMS)/' $(SHARE)/logcol/logcol.*
	ln -sf ../../logcol/logcol.zsh $(SHARE)/$(ZSH_FUNCTIONS)/_logcol
	for program in $(PROGRAMS); do \
	    ln -sf ../../logcol/logcol.bash $(BASH_COMPLETIONS)/$$program && \
	    ln -sf ../../logcol/logcol.fish $(FISH_COMPLETIONS)/$$program.fish || exit; done

uninstall:
	for page in man/*.[157]; do rm -f $(SHARE)/man/man$${page##*.}/$${page#man/}; done
	for program in $(ALL_PROGRAMS); do rm -f '$(DESTDIR)$(PREFIX)'/bin/$$program \
	    $(BASH_COMPLETIONS)/$$program $(FISH_COMPLETIONS)/$$program.fish; done
	rm -rf $(SHARE)/logcol $(SHARE)/$(ZSH_FUNCTIONS)/_logcol

dist:
	@tests/tools/dist '$(BUILD)' logcol-$(VERSION)

deb: | needs
	@MAKE='$(MAKE)' tests/tools/deb '$(BUILD)' $(VERSION)

test: all $(LOGGEN) $(UNIT_TESTS)
	for test in $(UNIT_TESTS); do $$test || exit; done
	$(ENVIRONMENT) bats tests/cli

# Linked in, these libraries cost each of the tests' thousands of processes far less to start.
SANITIZE_address = -fsanitize=address,undefined -fno-sanitize-recover=all -static-libasan -static-libubsan
SANITIZE_thread = -fsanitize=thread
sanitize: | needs
	$(foreach kind,$(or $(ONLY),address thread),$(MAKE) BUILD=$(BUILD)/$(kind) SANITIZER=$(kind) \
	    CFLAGS='-O1 -g1 $(SANITIZE_$(kind))' test &&) true

demo: all $(LOGGEN)
	@$(ENVIRONMENT) tests/tools/demo '$(BUILD)/demo' $(if $(LOG),'$(LOG)')

bench: all $(LOGGEN) $(BUILD)/bin/linesum
	tests/tools/packages install $(TEST_PACKAGES) $(BENCH_PACKAGES)
	$(ENVIRONMENT) python3 tests/bench/bench.py $(ARGS)

# apt may also start the servers that it installs as services, so use a machine that is for tests.
interop: all $(LOGGEN)
	$(ENVIRONMENT) tests/tools/interop $(ONLY)

fuzz:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang-22 FOR_SIZE= SMALL= CPPFLAGS=-D__SANITIZE_ADDRESS__ \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
	    $(FUZZERS:%=$(BUILD)/fuzz/fuzzers/%)
	tests/fuzz/run $(BUILD)/fuzz $(SECONDS) $(FUZZERS)

lint: $(REPORT_PAGE) | $(filter deps lint-deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' all \
	    $(patsubst $(BUILD)/%,$(BUILD)/strict/%,$(LOGGEN) $(UNIT_TESTS))
	tests/tools/lint $(LANGUAGE)

format:
	find cmd lib tests -name '*.[ch]' -exec clang-format-22 -i {} +

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,lib/*/*.c cmd/*.c cmd/*/*.c tests/*/*.c tests/*/*/*.c))
