/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The registered kprobes, from kprobes/list in debugfs. kprobe_events also lists those that the
 * kernel dropped when their module was loaded. It starts zeroed, and reads the list on first use.
 */
#pragma once

#include "elf/kallsyms.h"

struct kprobe_list {
	char *list;
	struct kallsyms kallsyms;
};

#define AUTO_KPROBE_LIST GUARD(kprobe_list__free)

/* Whether @module is loaded and surely has no probe at @place, which is SYMBOL[+OFFSET]. */
bool kprobe_list__lacks(struct kprobe_list *kprobes, const char *module, const char *place);
void kprobe_list__free(struct kprobe_list *kprobes);
