# SPDX-License-Identifier: GPL-2.0-or-later
# The programs of tests/fixtures/recording.

RECORDED := tests/fixtures/recording

$(foreach name,server leaves runtime jit-events activity moves-code hits family naps,\
	$(eval $(call fixture,$(name),$(RECORDED)/$(name).c,-g)))

# Before glibc 2.34, dlopen() is in a library of its own.
DLOPEN := -Wl,--no-as-needed -ldl
$(eval $(call fixture,plugins,$(RECORDED)/plugins.c,-g $$(DLOPEN)))

FRAMES := -O2 -g -fno-builtin
$(eval $(call fixture,frames,$(RECORDED)/frames.c,$(FRAMES)))
$(eval $(call fixture,frames-static,$(RECORDED)/frames.c,$(FRAMES) -static))
$(eval $(call program_rule,frames-32,../recording/frames.c,gcc -m32 -fno-omit-frame-pointer $(FRAMES) $(BFD),gcc-multilib))
$(eval $(call program_rule,syscalls-32,../syscalls.c,gcc -m32 -D_GNU_SOURCE -static -pthread $(BFD),gcc-multilib))
$(eval $(call fixture,buffers,$(RECORDED)/buffers.c,$(FRAMES) -fno-stack-clash-protection))
$(eval $(call program_rule,buffers-32,../recording/buffers.c,gcc -m32 -pthread $(FRAMES) -fno-stack-clash-protection $(BFD),gcc-multilib))
$(call program,frames-clang,../recording/frames.c,clang -fno-omit-frame-pointer -momit-leaf-frame-pointer $(FRAMES) $(BFD))
$(call program,manual-server,../recording/manual-server.cc,g++ -O0 -g -pthread $(BFD))

PLUGIN := -fPIC -shared
$(eval $(call fixture,plugin-even.so,$(RECORDED)/plugin.c,$(PLUGIN) -DNAME=even_work))
$(eval $(call fixture,plugin-odd.so,$(RECORDED)/plugin.c,$(PLUGIN) -DNAME=odd_work))
$(eval $(call fixture,plugin-no-id.so,$(RECORDED)/plugin.c,$(PLUGIN) -DNAME=plugin_work -Wl$(comma)--build-id=none))

$(eval $(call fixture,pmu-model.so,tests/fixtures/pmu-model.c,$(PLUGIN) -ldl))

$(eval $(call fixture,waits,$(RECORDED)/waits.c,-g $$(DLOPEN)))
$(eval $(call fixture,waits-frameless,$(RECORDED)/waits.c,-g -fomit-frame-pointer $$(DLOPEN)))
$(eval $(call fixture,nap-even.so,$(RECORDED)/nap-plugin.c,$(PLUGIN) -DNAME=even_naps))
$(eval $(call fixture,nap-odd.so,$(RECORDED)/nap-plugin.c,$(PLUGIN) -DNAME=odd_naps))
