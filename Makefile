VERSION = 0.2.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
SBINDIR ?= $(PREFIX)/sbin
DATADIR ?= $(PREFIX)/share
LIBEXECDIR ?= $(PREFIX)/libexec
WRAPPERDIR = $(LIBEXECDIR)/rc-tools
UNITDIR ?= $(PREFIX)/lib/systemd/system
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/rc-tools
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

CFLAGS ?= -O2
INSTALL ?= install
PKG_CONFIG ?= pkg-config
BATS ?= bats
BUILD ?= build

# Debian 12 has no libjq.pc.  -isystem, because jv.h does not pass our warnings.
ifndef JQ_LIBS
JQ_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libjq 2>/dev/null))
JQ_LIBS := $(shell $(PKG_CONFIG) --libs libjq 2>/dev/null || echo -ljq)
endif

# Only rc-rank links it.
ifndef PCRE2_LIBS
PCRE2_CFLAGS := $(shell $(PKG_CONFIG) --cflags libpcre2-8 2>/dev/null)
PCRE2_LIBS := $(shell $(PKG_CONFIG) --libs libpcre2-8 2>/dev/null || echo -lpcre2-8)
endif

# Only rc-parse links it, and statically if it can: loading it adds a tenth to every start.
ifndef YAML_LIBS
YAML_CFLAGS := $(shell $(PKG_CONFIG) --cflags yaml-0.1 2>/dev/null)
YAML_LIBS := $(or $(filter /%,$(shell $(CC) $(CFLAGS) -print-file-name=libyaml.a 2>/dev/null)), \
	$(shell $(PKG_CONFIG) --libs yaml-0.1 2>/dev/null),-lyaml)
endif

# Tables leave out the columns that are zero, hence the one exception.
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef -Wcast-qual \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers
RC_CFLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DRC_VERSION='"$(VERSION)"' -Ilib -Icmd \
	$(JQ_CFLAGS) $(PCRE2_CFLAGS) $(YAML_CFLAGS) $(WARNINGS)

COMMANDS = $(notdir $(wildcard cmd/rc-*))
PROGRAMS = $(COMMANDS:%=$(BUILD)/%)
WRAPPERS = $(addprefix $(BUILD)/wrappers/,sbatch condor_submit cli_filter site_status)
HOOK = $(wildcard cmd/wrappers/cli_filter/*.lua)
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
FUZZERS = $(COMMANDS:%=$(BUILD)/fuzz/%)
LIBRARY = $(BUILD)/librc.a
FOLDERS = lib lib/* cmd/* cmd/*/*
SOURCES = $(wildcard $(FOLDERS:=/*.c) tests/*/*.c)
HEADERS = $(wildcard $(FOLDERS:=/*.h) tests/*/*.h)
PAGES = $(wildcard man/*.[1-8])
EXAMPLES = $(wildcard man/examples/*)
SCRIPTS = $(shell grep -rlE '^.!.*(sh|bats)( -p)?$$' .ci cmd man/examples tests --exclude-dir=data) \
	$(wildcard tests/*.bash tests/*/*.bash tests/*/*/*.bash completions/bash/*)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
objects_of = $(call objects,cmd/$(1)/*.c cmd/$(1)/*/*.c)
link = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(JQ_LIBS) $(libs_$*) -lm $(LDLIBS)
libs_rc-parse = $(YAML_LIBS)
libs_rc-rank = $(PCRE2_LIBS)
with_programs = RC_BUILD='$(abspath $(BUILD))'

all: $(PROGRAMS) $(WRAPPERS)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(RC_CFLAGS) -MMD -MP $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(LIBRARY): $(call objects,lib/*.c lib/*/*.c)
	rm -f $@
	$(AR) qcs $@ $^

# The program that rc-policy writes out: its parts, each of which may use those before it.
JOB_SUBMIT = job usage node classes hosts kinds trial fit confine submit update hooks
$(BUILD)/obj/job_submit.lua: $(JOB_SUBMIT:%=cmd/rc-policy/slurm/%.lua) Makefile
	@mkdir -p $(@D)
	awk 'FNR == 1 && NR > 1 { print "" } 1' $(filter %.lua,$^) >$@

$(BUILD)/obj/job_submit.o: $(BUILD)/obj/job_submit.lua
	{ echo 'const unsigned char job_submit_lua[] = {'; od -An -v -tu1 $< | sed 's/[0-9]\{1,\}/&,/g'; \
		echo '0 };'; } >$(@:.o=.c)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(@:.o=.c)

$(BUILD)/rc-policy $(BUILD)/fuzz/rc-policy: $(BUILD)/obj/job_submit.o

# What a unit test needs from outside the library, which must come after it in the link.
under_test_solver = $(call objects,cmd/rc-check-hetjob/solver/solver.c)

.SECONDEXPANSION:
$(PROGRAMS): $(BUILD)/%: $$(call objects_of,$$*) $(LIBRARY)
	$(link)

$(WRAPPERS): $(BUILD)/wrappers/%: $$(call objects,cmd/wrappers/*.c cmd/wrappers/$$*/*.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(link)

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $$(under_test_$$*) $(LIBRARY)
	@mkdir -p $(@D)
	$(link)

# Without CFLAGS: it is loaded into the programs, and must not be instrumented with them.
$(BUILD)/faults/starve.so: tests/faults/starve.c
	@mkdir -p $(@D)
	$(CC) $(RC_CFLAGS) -shared -fPIC -o $@ $< -ldl

$(BUILD)/fuzz/%.o: $(BUILD)/obj/cmd/%/main.o
	@mkdir -p $(@D)
	objcopy --redefine-sym main=command_main $< $@

$(FUZZERS): $(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/driver.o $(BUILD)/fuzz/%.o \
		$$(filter-out $(BUILD)/obj/cmd/$$*/main.o,$$(call objects_of,$$*)) $(LIBRARY)
	$(link) -fsanitize=fuzzer

-include $(SOURCES:%.c=$(BUILD)/obj/%.d)

deps:
	@CC='$(CC)' CPPFLAGS='$(JQ_CFLAGS) $(PCRE2_CFLAGS) $(YAML_CFLAGS) $(CPPFLAGS)' \
		.ci/deps $(filter deb rpm,$(MAKECMDGOALS))

# "make -j deps check" must not compile before the packages are there.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
$(call objects,$(SOURCES)) deb rpm: | deps
endif

COMPLETIONS = completions
completions: all
	set -e; for command in $(PROGRAMS); do \
		$$command --help | awk -v to='$(COMPLETIONS)' -f completions/generate.awk; \
	done

demo: all
	@PATH='$(abspath $(BUILD))':"$$PATH" man/examples/demo

# The tests tagged "slow" take seconds each, and the sanitized run leaves them out.
tags_check = !slow
tags_check-slow = slow
check check-slow: all $(UNIT_TESTS) $(BUILD)/faults/starve.so
	$(with_programs) $(BATS) $(BATSFLAGS) --filter-tags '$(tags_$@)' tests/cmd/* tests/all tests/install tests/unit \
		tests/differential/offline.bats

check-live: all
	$(with_programs) tests/live/run $(BATSFLAGS)
	$(if $(RC_LIVE),,$(with_programs) $(BATS) $(BATSFLAGS) tests/differential/live.bats)

check-packages: deb rpm
	$(with_programs) $(BATS) $(BATSFLAGS) tests/package

SUITE = trixie
SEED = 1
CLUSTERS = 100
LAB_ROOT ?= /var/cache/rc-tools/$(SUITE)
differential: all
	tests/live/lab/make-root '$(LAB_ROOT)' $(SUITE)
	$(with_programs) LAB_ROOT='$(LAB_ROOT)' \
		tests/differential/run --keep='$(BUILD)/differential/$(SUITE)' $(SEED) $(CLUSTERS)

# With SYSROOT, against that Debian tree's libraries: libjq 1.6 itself leaks on bad syntax.
SANITIZERS = -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
SANITIZE = BUILD=$(BUILD)/sanitized CC=clang CFLAGS='$(SANITIZERS) $(SYSROOT:%=--sysroot=%)'
ifdef SYSROOT
SYSLIBS = $(wildcard $(SYSROOT)/usr/lib/*-linux-gnu)
SANITIZE += LDFLAGS='-Wl,--dynamic-linker=$(wildcard $(SYSLIBS)/ld-linux-*.so.?) \
	-Wl,--disable-new-dtags,-rpath,$(SYSLIBS)'
endif

# By default a finding is exit 1, which would pass for a refusal.
check-sanitized:
	RC_SANITIZED=1 ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 $(MAKE) $(SANITIZE) check

fuzz:
	$(MAKE) $(SANITIZE) run-fuzzers

run-fuzzers: $(FUZZERS)
	$(with_programs) tests/fuzz/run $(FUZZFLAGS)

# Leaves each source with its counts in $(BUILD)/coverage/obj, as a .gcov file.
coverage:
	[ ! -d $(BUILD)/coverage ] || find $(BUILD)/coverage -name '*.gcda' -delete
	RC_COVERAGE=1 $(MAKE) BUILD=$(BUILD)/coverage CC=gcc CFLAGS='-O0 --coverage' check check-slow
	RC_BUILD=$(BUILD)/coverage tests/coverage $(wildcard $(FOLDERS:=/*.c))

bench: all
	$(with_programs) tests/bench/filters
	$(with_programs) tests/bench/scaling
	$(with_programs) tests/bench/check-hetjob
	$(with_programs) tests/bench/audit
	$(with_programs) tests/bench/rank
	$(with_programs) tests/bench/wrappers
	$(with_programs) tests/bench/steering
	$(with_programs) tests/bench/rank-check

lint: lint-format lint-tidy lint-shell lint-lua lint-man

lint-format:
	clang-format --dry-run --Werror $(SOURCES) $(HEADERS)

# The analyzer's steps for each function.  Its own default, 225000, takes five times as long.
TIDY_STEPS = 15000
lint-tidy: $(SOURCES:%=tidy/%)
tidy/%:
	clang-tidy --quiet $* -- $(RC_CFLAGS) $(CPPFLAGS) -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STEPS)

lint-shell:
	shellcheck -x $(SCRIPTS)

lint-lua: $(BUILD)/obj/job_submit.lua
	luacheck -q --std=min --read-globals slurm policy --globals slurm_job_submit slurm_job_modify \
		-- $<
	luacheck -q --std=lua51 --globals slurm slurm_job_submit slurm_job_modify -- tests/slurmctld.lua tests/data/usage
	luacheck -q --std=min --read-globals slurm \
		--globals slurm_cli_setup_defaults slurm_cli_pre_submit slurm_cli_post_submit -- $(HOOK)

lint-man:
	mandoc -Tlint -Wwarning $(PAGES)

UNITS = $(wildcard cmd/rc-snapshot/*@.*)

# Every installed file, as mode:source:destination.
MANIFEST = $(foreach c,$(COMMANDS),755:$(BUILD)/$c:'$(DESTDIR)$(BINDIR)/$c' \
		644:completions/bash/$c:'$(DESTDIR)$(BASHDIR)/$c' \
		644:completions/zsh/_$c:'$(DESTDIR)$(ZSHDIR)/_$c' \
		644:completions/fish/$c.fish:'$(DESTDIR)$(FISHDIR)/$c.fish') \
	$(foreach p,$(PAGES),644:$p:'$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $p))/$(notdir $p)') \
	$(foreach e,$(EXAMPLES),$(if $(filter-out .sh,$(suffix $e)),644,755):$e:'$(DESTDIR)$(DOCDIR)/$(e:man/%=%)') \
	$(foreach w,$(WRAPPERS),755:$w:'$(DESTDIR)$(WRAPPERDIR)/$(notdir $w)') \
	$(foreach h,$(HOOK),644:$h:'$(DESTDIR)$(WRAPPERDIR)/$(notdir $h)') \
	755:cmd/wrappers/rc-wrap:'$(DESTDIR)$(SBINDIR)/rc-wrap' \
	$(foreach u,$(UNITS),644:$u:'$(DESTDIR)$(UNITDIR)/$(notdir $u)') \
	644:README.md:'$(DESTDIR)$(DOCDIR)/README.md'

# What is installed from cmd is text that names the installation's folders.
install: all
	@set -e; for entry in $(MANIFEST); do \
		paths=$${entry#*:}; to=$${paths#*:}; echo "install $$to"; \
		(umask 022; mkdir -p "$${to%/*}"); $(INSTALL) -m "$${entry%%:*}" "$${paths%%:*}" "$$to"; \
		case $$paths in cmd/*) sed -i 's|@BINDIR@|$(BINDIR)|; s|@WRAPPERDIR@|$(WRAPPERDIR)|' "$$to" ;; esac; \
	done

uninstall:
	@set -e; for entry in $(MANIFEST); do rm -f "$${entry#*:*:}"; done
	@rmdir '$(DESTDIR)$(DOCDIR)/examples' '$(DESTDIR)$(DOCDIR)' '$(DESTDIR)$(WRAPPERDIR)' 2>/dev/null || true

RELEASE = rc-tools-$(VERSION)
dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(RELEASE).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--transform='s,^,$(RELEASE)/,S' \
		Makefile README.md cmd lib man tests completions .ci .clang-format .clang-tidy .shellcheckrc

deb rpm: dist
	.ci/package/build $@ $(BUILD)/$(RELEASE).tar.gz $(VERSION)

clean:
	rm -rf $(BUILD)

.PHONY: all deps completions demo check check-slow check-live check-packages check-sanitized fuzz run-fuzzers \
	coverage bench differential lint lint-format lint-tidy lint-shell lint-lua lint-man \
	install uninstall dist deb rpm clean
.DELETE_ON_ERROR:
