/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options of kperf kvm that say which side to measure, and where a guest kernel's files are. */
#pragma once

#include "base/arena.h"
#include "base/build-id.h"
#include "base/error.h"
#include "base/vec.h"

/* It stands for every guest that has no files or mappings of its own. */
#define DEFAULT_GUEST 0
#define GUEST_KERNEL_PREFIX "[guest.kernel"

/* It borrows its strings, each of which may be NULL. A zeroed one is for commands other than kvm.
 */
struct guest_options {
	bool includes_guests, excludes_guests, excludes_host;
	const char *kallsyms, *modules, *vmlinux; /* of the default guest */
	const char *mount; /* has the root of each guest, under the pid of its hypervisor */
};

/* Those of one guest. Each may be NULL. */
struct guest_files {
	const char *kallsyms, *modules, *vmlinux, *notes;
};

static inline bool guest_options__has_default(const struct guest_options *options)
{
	return options->kallsyms || options->modules || options->vmlinux;
}

static inline bool guest_options__has_files(const struct guest_options *options)
{
	return options->mount || guest_options__has_default(options);
}

/* What recordings call the kernel of the guest with this pid. It may be in @arena. */
const char *guest__kernel_name(s32 pid, struct arena *arena);

/* Fails if a file cannot be read, or is not of its kind. */
struct error *guest_options__check(const struct guest_options *options);
/* Appends the pids that have a directory under ->mount. */
void guest_options__list_mounted(const struct guest_options *options, int_vec *pids);
bool guest_options__is_mounted(const struct guest_options *options, s32 pid);
/* The mounted files of a guest, or else the default ones. Paths may be in @arena. */
struct guest_files guest_options__files(const struct guest_options *options, s32 pid,
					struct arena *arena);
/* Its size is 0 if the files do not tell. */
struct build_id guest_files__build_id(const struct guest_files *files);
