/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which CPU this machine has. */
#pragma once

#include "base/arena.h"

/* The texts of /proc/cpuinfo for the first CPU. Each may be NULL. */
struct cpu_info {
	const char *model_name;
	const char *vendor, *family, *model, *stepping; /* x86 has all four */
};

struct cpu_info cpu_info__read(struct arena *arena);
/* The main id register of an arm64 CPU, as hex text, or NULL. The caller frees it. */
char *cpu_info__midr(int cpu);
/* The rate of x86's time stamp counter in Hz, or 0 if the CPU does not say. */
double cpu_info__tsc_frequency(void);
