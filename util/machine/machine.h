/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The recorded machine at one moment of the replay: its threads, and what was mapped where. It
 * starts zeroed, and owns its threads and dsos.
 */
#pragma once

#include "binary/dso.h"
#include "machine/thread.h"

struct machine {
	struct dso_context context;
	u64 now; /* the time of the record in hand */
	struct threads threads;
	struct rb_tree dsos;
	u32 dso_count;
	/* Modules and generated code lie over the kernel's map, which old files make too long. */
	struct address_space kernel_space;
	struct map kernel_map;
	struct intern_table build_paths;
	VEC(struct build_id_record) build_ids; /* by the id of the path */
	const char *kernel_path;
	bool is_64_bit; /* so a vdso at a low address is the other one, for 32-bit programs */
};

/* Says which build a path had. This comes before the records that map it. */
void machine__add_build_id(struct machine *machine, const struct build_id_record *build);

/* Applies a record that is not a sample. Returns false if it is too short, or ->threads is full. */
bool machine__apply(struct machine *machine, const struct record *record);
struct dso *machine__map(struct machine *machine, const struct mmap_record *mmap);
/* What a process's mapping is by its path. A file in a memfd may turn out to be generated code. */
enum dso_kind machine__kind_of_mapping(const struct mmap_record *mmap);

const struct map *machine__find_map(struct machine *machine, struct thread *thread,
				    unsigned int cpumode, u64 address);
/* The dso that stands for unmapped addresses at a privilege level. */
struct dso *machine__unknown_dso(struct machine *machine, unsigned int cpumode);
void machine__free(struct machine *machine);

/* If a callchain entry marks a change of privilege level, applies it and returns true. */
static inline bool callchain__switch_context(u64 entry, unsigned int *cpumode)
{
	if (entry < (u64)PERF_CONTEXT_MAX)
		return false;
	*cpumode = entry == (u64)PERF_CONTEXT_USER	   ? PERF_RECORD_MISC_USER :
		   entry == (u64)PERF_CONTEXT_KERNEL	   ? PERF_RECORD_MISC_KERNEL :
		   entry == (u64)PERF_CONTEXT_HV	   ? PERF_RECORD_MISC_HYPERVISOR :
		   entry == (u64)PERF_CONTEXT_GUEST_KERNEL ? PERF_RECORD_MISC_GUEST_KERNEL :
							     PERF_RECORD_MISC_GUEST_USER;
	return true;
}
