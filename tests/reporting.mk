# SPDX-License-Identifier: GPL-2.0-or-later
# The programs of tests/fixtures/reporting, built by the rules of probing.mk.

R := ../reporting

$(eval $(call fixture,stage,tests/fixtures/reporting/stage.c))

SCENE := -O1 -g -fPIC -shared -nostdlib -Wl,-Bsymbolic
$(call program,scene,$(R)/scene.c,gcc $(SCENE) $(BFD))
$(call program,scene-lld,$(R)/scene.c,gcc $(SCENE) $(LLD))
$(call program,scene-arm64,$(R)/scene.c,$(ARM64) $(SCENE) -fasynchronous-unwind-tables)

$(call program,branchy,$(R)/branchy.c,gcc -O1 -g -fno-omit-frame-pointer $(FIXED) $(BFD) -Xlinker --emit-relocs)

FAULTS := -O2 -g -fno-builtin -fomit-frame-pointer
$(call program,faults-gcc,$(R)/faults.c,gcc $(FAULTS) $(PIE) $(BFD))
$(call program,faults-clang,$(R)/faults.c,clang $(FAULTS) $(PIE) $(LLD))

$(call program,garden-gcc,$(R)/garden.cc,g++ -O1 -g -fno-ipa-sra $(BFD))
$(call program,garden-clang,$(R)/garden.cc,clang++ -O2 -g $(LLD))

$(FIXTURES)/orchard: private override MAKEFLAGS :=
$(call program,orchard,$(R)/orchard.rs,rustc -g -Copt-level=1 -Csymbol-mangling-version=v0)
