# SPDX-License-Identifier: GPL-2.0-or-later
# The programs that only the arm64 guest probes, built by the rules of tests/probing.mk.

ifeq ($(FIXTURE_ARCH),aarch64)
# The first has hints that any CPU runs. The second returns with retaa, which takes no probe.
PAC_HINTS := -mbranch-protection=standard
PAC_RETAA := -mbranch-protection=standard -march=armv8.5-a
$(call program,values-gcc-pac,$(VALUES),gcc -O2 -g $(PAC_RETAA) $(BFD))
$(call program,values-clang-pac,$(VALUES),clang -O2 -g $(PAC_HINTS) $(LLD))
$(call program,timed-gcc-pac,timed.c,gcc -O2 -g -D_GNU_SOURCE -pthread $(PAC_HINTS) $(BFD))
$(call program,timed-clang-pac,timed.c,clang -O2 -g -D_GNU_SOURCE -pthread $(PAC_RETAA) $(LLD))
$(call program,instructions,instructions-main.c instructions.S,gcc -O2 -g $(BFD))
$(foreach build,gcc-O2 clang-O2 clang-O0,$(call program,cases-$(build),cases.c,$(subst -, -,$(build)) -g $(BFD)))

# With this seed, gcc 12 puts a line's marker just after the inlined copy that holds the line.
test-programs: $(FIXTURES)/generated-4
$(FIXTURES)/generated-4: tests/differential/program.py
	@mkdir -p $@.sources
	@cd $@.sources && PYTHONPATH=$(abspath $(<D)) python3 -Bc \
		'import program; [open(name, "w").write(text) for name, text in program.Program(4).files().items()]'
	$(call say,BUILD,$@) cd $@.sources && g++ -g -w -fwrapv -Os -o ../$(@F) log.c part*.cc
endif
