/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a profiled program is written in or runs on, so that advice can name its own options. */
#pragma once

#include "binary/dso.h"
#include "machine/map.h"

enum runtime {
	RUNTIME_C, /* and all that is none of the others */
	RUNTIME_RUST,
	RUNTIME_GO,
	RUNTIME_JVM,
	RUNTIME_NODE,
	RUNTIME_PYTHON,
	RUNTIME_COUNT,
};

/* The compiler of a binary, which it loads: C, Rust or Go. It may read all the binary's data. */
enum runtime runtime__of_binary(struct dso *dso, const struct dso_context *context);
/* The virtual machine that a process has mapped, or else RUNTIME_C. */
enum runtime runtime__of_process(const struct address_space *space,
				 const struct dso_context *context);
/* Whether it is the C library or its loader, by its name. */
bool runtime__is_libc(const struct dso *dso);
