/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that perf prints for the bits of sample_regs_user and sample_regs_intr. */
#pragma once

struct register_name {
	char text[16];
};

/* @arch is as uname gives it. The name is "unknown" for a bit or a machine that has none here. */
struct register_name sample_register__name(const char *arch, unsigned int bit);
