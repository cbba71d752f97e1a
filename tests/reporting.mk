# SPDX-License-Identifier: GPL-2.0-or-later
# The programs of tests/fixtures/reporting, built by the rules of probing.mk.

R := ../reporting

$(eval $(call fixture,stage,tests/fixtures/reporting/stage.c))

SCENE := -O1 -g -fPIC -shared -nostdlib -Wl,-Bsymbolic
$(call program,scene,$(R)/scene.c,gcc $(SCENE) $(BFD))
$(call program,scene-lld,$(R)/scene.c,gcc $(SCENE) $(LLD))
$(call program,scene-arm64,$(R)/scene.c,$(ARM64) $(SCENE) -fasynchronous-unwind-tables)
$(call program,scene-arm64-signed,$(R)/scene.c,$(ARM64) $(SCENE) -fasynchronous-unwind-tables \
	-mbranch-protection=standard -Xlinker -zpac-plt)

$(call program,branchy,$(R)/branchy.c,gcc -O1 -g -fno-omit-frame-pointer $(FIXED) $(BFD) -Xlinker --emit-relocs)

FAULTS := -O2 -g -fno-builtin -fomit-frame-pointer
$(call program,faults-gcc,$(R)/faults.c,gcc $(FAULTS) $(PIE) $(BFD))
$(call program,faults-clang,$(R)/faults.c,clang $(FAULTS) $(PIE) $(LLD))

$(call program,garden-gcc,$(R)/garden.cc,g++ -O1 -g -fno-ipa-sra $(BFD))
$(call program,garden-clang,$(R)/garden.cc,clang++ -O2 -g $(LLD))

$(FIXTURES)/orchard: private override MAKEFLAGS :=
$(call program,orchard,$(R)/orchard.rs,rustc -g -Copt-level=1 -Csymbol-mangling-version=v0)

ifeq ($(FIXTURE_ARCH),aarch64)
SIGNED := -O2 -g -mbranch-protection=standard $(PIE)
$(call program,stepper-gcc,$(R)/stepper.c,gcc $(SIGNED) $(BFD))
$(call program,stepper-gcc-O0,$(R)/stepper.c,gcc $(SIGNED) -O0 -mbranch-protection=pac-ret+leaf+b-key $(BFD))
$(call program,stepper-clang,$(R)/stepper.c,clang $(SIGNED) $(LLD))
$(call program,stepper-debug-frame,$(R)/stepper.c,gcc $(SIGNED) -fno-asynchronous-unwind-tables -fno-unwind-tables $(BFD))
$(call program,stepper-frameless,$(R)/stepper.c,gcc $(SIGNED) -fomit-frame-pointer $(BFD))
$(call program,sleeper,$(R)/sleeper.c,gcc $(SIGNED) $(BFD))
endif
