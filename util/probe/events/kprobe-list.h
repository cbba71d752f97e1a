/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kprobes that the kernel has in place. tracefs also lists those that it dropped when their
 * module was loaded, and only debugfs tells them apart. It starts zeroed, and reads when asked.
 */
#pragma once

#include "elf/kallsyms.h"

struct armed_probes {
	char *list;
	struct kallsyms kallsyms;
};

#define AUTO_ARMED GUARD(armed_probes__free)

/* Whether @module is loaded and surely has no probe at @place, which is SYMBOL[+OFFSET]. */
bool armed_probes__lack(struct armed_probes *armed, const char *module, const char *place);
void armed_probes__free(struct armed_probes *armed);
