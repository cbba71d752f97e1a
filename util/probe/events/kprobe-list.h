/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kprobes that the kernel has in place. tracefs also lists those that it dropped when their
 * module was loaded, and only debugfs tells them apart. It starts zeroed, and reads when asked.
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
