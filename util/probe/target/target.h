/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel, a module or a program, open for probing. It starts zeroed and owns what it opens. */
#pragma once

#include "binary/debug.h"
#include "elf/kallsyms.h"
#include "probe/target/btf.h"

/* As the user named it. Any member may be NULL. */
struct probe_scope {
	const char *executable; /* -x */
	const char *module;	/* -m: a name or a path */
	const char *vmlinux;	/* -k */
	int namespace_pid;	/* --target-ns, or 0 */
	const int_vec *pids;	/* -p: -x means the file that these processes have mapped */
	const char *root;	/* --symfs; the paths above are still those of this machine */
	bool keeps_mangled, keeps_kernel_mangled; /* --no-demangle, --no-demangle-kernel */
};

struct probe_target {
	enum binary_kind kind;
	const char *title;	 /* for messages */
	const char *path;	 /* of a program or a module's file; may be NULL for a module */
	const char *access_path; /* the same, unless it is replaced or in another mount namespace */
	const char *module;	 /* its name */
	struct build_id id;
	const char *release;
	struct search_paths paths;
	bool keeps_mangled; /* names are shown and matched only as they are stored */

	struct elf_file *binary, *symbol_file; /* either may be NULL */
	struct kallsyms kallsyms;	       /* read when needed */
	bool is_live;			       /* the symbols come from /proc/kallsyms */
	/* Sorted, except a kernel's: that would take longer than a look-up. */
	raw_symbol_vec symbols;
	const struct raw_symbol *base_symbol; /* _text or _stext, for kernel addresses */
	u64_vec function_starts;	      /* a kernel's, by symbol, or 0; quick to search */
	raw_symbol_vec stubs;		      /* see probe_target__stubs() */
	bool has_stubs;
	const struct arch *arch;   /* NULL if kperf has no tables for it */
	struct debug debug;	   /* see probe_target__index() */
	struct error *debug_error; /* "needs debug information, and ..." */
	struct kernel_types types; /* see probe_target__btf() */
	bool has_types;
	bool is_offline; /* the definitions are only printed, perhaps for another machine */
	u64 text_end;	 /* of the kernel; 0 until it is needed */
	struct arena arena;
	bool may_defer; /* the probes are temporary, so DEFERRED_FETCH is allowed */
};

#define AUTO_PROBE_TARGET GUARD(probe_target__close)

/* The target is closed after a failure too. */
struct error *probe_target__open(struct probe_target *target, const struct probe_scope *scope,
				 const struct cache *cache);
void probe_target__close(struct probe_target *target);

/* Refuses a kernel or a module that is not the build that is running. */
struct error *probe_target__check_running(const struct probe_target *target);

/* Opens the debug information on first use. Returns NULL if there is none. */
const struct name_index *probe_target__index(struct probe_target *target);
/* The same, with an error whose message starts "needs debug information". */
struct error *probe_target__need_debug(struct probe_target *target);

/* Loads the BTF of a kernel or module, or for a program the running kernel's. It may be empty. */
const struct kernel_types *probe_target__btf(struct probe_target *target);
/* /proc/kallsyms, which is empty if it cannot be read. */
const struct kallsyms *probe_target__kallsyms(struct probe_target *target);
/* The size of a symbol, or if it has none the distance to the next; 0 for the last. */
u64 probe_target__size_of(const struct probe_target *target, const struct raw_symbol *symbol);
/* The function that holds @address, or NULL. */
const struct raw_symbol *probe_target__function_at(const struct probe_target *target, u64 address);
/* The entries of a program's PLT, as NAME@plt. */
const raw_symbol_vec *probe_target__stubs(struct probe_target *target);
size_t probe_target__count_named(const struct probe_target *target, const char *name);
