/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Facts about the running kernel and its modules. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/build-id.h"
#include "base/error.h"
#include "base/vec.h"

#define MODULES_PATH "/proc/modules"

struct loaded_module {
	const char *name;
	u64 address, size; /* the address is 0 when the kernel hides it */
	bool out_of_tree;
};

typedef VEC(struct loaded_module) loaded_module_vec;

/* These give a build-id of size 0 if it is not known. */
struct build_id kernel__build_id(void);
struct build_id kernel__build_id_at(const char *notes_path);
struct build_id kernel__module_build_id(const char *name);

const char *kernel__release(struct arena *arena);
/* @version is such as "6.1" or "6.12.14". */
bool kernel__is_at_least(const char *version);
/* A setting under /proc/sys/kernel. */
long kernel__setting(const char *name, long fallback);
/* Such as "integrity", or NULL when the kernel is not locked down. */
const char *kernel__lockdown(struct arena *arena);
/* Whether it refuses kprobes on notrace functions, as most kernels do. */
bool kernel__refuses_notrace(void);
/* This process's vdso; empty if it has none. */
struct cursor kernel__vdso(void);

/* Reads MODULES_PATH or a copy of it, sorted by address. Without the file there are no modules. */
void kernel__read_modules(const char *path, struct arena *arena, loaded_module_vec *modules);
bool kernel__has_module(const char *name);
/* Where a section of a loaded module is, or was until it was freed; 0 if that is not known. */
u64 kernel__module_section(const char *module, const char *section);
/* Appends the paths of the module files that are installed for the running kernel under @root. */
void kernel__installed_modules(const char *root, struct arena *arena, string_vec *paths);

/* A netlink socket for uevents, which report module loads and unloads; or -1. */
int kernel__watch_modules(void);
/* Reads its pending uevents, says whether one was about a module, and appends the CPUs that came
 * online. */
bool kernel__read_uevents(int watch, int_vec *new_cpus);
/* Reads them too, and appends the names of the modules that have been loaded. */
void kernel__modules_added(int watch, struct arena *arena, string_vec *names);
/* Opens /dev/kmsg at its end; or returns -1. */
int kernel__watch_log(void);
/* Appends the messages that have been logged since. */
void kernel__read_log(int watch, struct buf *text);
/* The size of the kernel's code in memory, or 0 if that is hidden from us. */
u64 kernel__code_size(void);
