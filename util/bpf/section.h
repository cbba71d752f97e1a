/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the name of a BPF program's section says about where it goes. Parsing does no I/O. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Its strings live in the arena that it was parsed with. */
struct section {
	const char *tracepoint; /* SUBSYSTEM:EVENT; NULL for a probe */
	const char *spec;
	const char *executable, *module; /* either may be NULL */
	bool inlines, force;
	bool is_libbpf_style; /* such as kprobe/FUNC */
};

/* ->inlines holds the default. */
struct error *section__parse(struct section *section, const char *name, struct arena *arena);
