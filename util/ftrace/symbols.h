/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names for the addresses in ftrace's records, from /proc/kallsyms. That is read again when a
 * module is loaded. It starts zeroed, and owns the functions, which never move.
 */
#pragma once

#include "base/hashmap.h"
#include "base/intern.h"
#include "elf/kallsyms.h"

struct ftrace_function {
	u32 index;	    /* counts from 0; functions of one name and module are one */
	const char *name;   /* the address, in hex, if there is no symbol */
	const char *module; /* NULL for the kernel proper */
	const char *title;  /* "NAME" or "NAME [MODULE]" */
};

struct ftrace_symbols {
	struct kallsyms kallsyms;
	struct buf modules; /* the names and addresses of those that it covers */
	size_t module_count;
	int uevents;		    /* a socket, if it is above 0 */
	size_t unannounced;	    /* new modules whose uevent is yet to come */
	bool is_in_doubt;	    /* a module was gone before its records were read */
	struct hashmap by_address;  /* a cache */
	struct intern_table titles; /* by index */
	VEC(struct ftrace_function *) functions;
	struct arena arena;
};

struct error *ftrace_symbols__read(struct ftrace_symbols *symbols);
/* Reads them again if there is a new module. Those of an unloaded one are kept until then. */
struct error *ftrace_symbols__update(struct ftrace_symbols *symbols);
const struct ftrace_function *ftrace_symbols__find(struct ftrace_symbols *symbols, u64 address);
void ftrace_symbols__free(struct ftrace_symbols *symbols);
