// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/guest.h"

#include "base/text.h"

#define DEFAULT_GUEST 0
#define GUEST_KERNEL_PREFIX "[guest.kernel"
#define ID_ENTRY_SIZE 32 /* id, index, CPU and tid */

/* After the entries, 'perf inject --guest-data' lists the machine's pid and the vCPU of each. */
void guests__read_id_index(struct guests *guests, const struct record *record)
{
	struct cursor body = record->body;
	struct cursor entries = cursor__take_array(&body, cursor__u64(&body), ID_ENTRY_SIZE);

	while (entries.left && body.left) {
		struct cursor entry = cursor__take(&entries, ID_ENTRY_SIZE);
		s32 pid = (s32)cursor__u64(&body);

		cursor__u64(&body);
		if (pid > 0)
			hashmap__set(&guests->pids, cursor__u64(&entry), pid + 1ULL);
	}
}

static s32 pid_of(const struct guests *guests, u64 id, s32 fallback)
{
	u64 known = hashmap__get(&guests->pids, id);

	return known ? (s32)(known - 1) : fallback;
}

static struct guest *get(struct guests *guests, s32 pid)
{
	struct guest *guest = hashmap__get_pointer(&guests->by_pid, (u32)pid);

	if (!guest) {
		guest = xcalloc(1, sizeof(*guest));
		guest->pid = pid;
		guest->threads.detects_tid_reuse = true;
		hashmap__set_pointer(&guests->by_pid, (u32)pid, guest);
	}
	return guest;
}

static void apply_mmap(struct guests *guests, struct dsos *dsos, const struct record *record,
		       const struct mmap_record *mmap)
{
	bool in_kernel =
		(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_GUEST_KERNEL;
	bool is_image = in_kernel && starts_with(mmap->path, GUEST_KERNEL_PREFIX);
	/* The mappings of a guest's kernel have the hypervisor's pid. */
	struct guest *guest = get(
		guests, pid_of(guests, record->id, in_kernel ? max(mmap->pid, 0) : DEFAULT_GUEST));
	/* The path is "[guest.kernel.kallsyms]" followed by the name of the reference symbol. */
	AUTO_FREE char *path =
		xstrndup(mmap->path, is_image ? strcspn(mmap->path, "]") + 1 : strlen(mmap->path));
	/* No inode of the host has this generation. */
	struct dso_key key = { path, (u32)guest->pid, .generation = UINT64_MAX };
	struct map map = { .start = mmap->start,
			   map__end_of(mmap->start, mmap->size),
			   in_kernel ? mmap->start : mmap->offset,
			   dsos__get(dsos, &key, DSO_GUEST),
			   mmap->executable };

	map.dso->level = in_kernel ? 'g' : 'u';
	if (in_kernel)
		kernel_space__map(&guest->kernel, &guest->threads.history, map, is_image);
	else
		address_space__map(
			threads__get_alive(&guest->threads, mmap->pid, mmap->tid, record->time)
				->space,
			&guest->threads.history, map);
}

bool guests__apply(struct guests *guests, struct dsos *dsos, const struct record *record)
{
	struct mmap_record mmap;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!mmap_record__decode(record, &mmap))
			return false;
		apply_mmap(guests, dsos, record, &mmap);
		return true;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return threads__apply(
			&get(guests, pid_of(guests, record->id, DEFAULT_GUEST))->threads, record);
	default:
		return true;
	}
}

const struct guest *guests__find(const struct guests *guests, u64 id, s32 pid)
{
	return hashmap__get_pointer(&guests->by_pid, (u32)pid_of(guests, id, pid)) ?:
		       hashmap__get_pointer(&guests->by_pid,
					    (u32)pid_of(guests, id, DEFAULT_GUEST));
}

const struct thread *guests__find_thread(const struct guests *guests, u64 id, s32 tid)
{
	const struct guest *guest =
		hashmap__get(&guests->pids, id) ? guests__find(guests, id, 0) : NULL;

	return guest ? hashmap__get_pointer(&guest->threads.by_tid, (u32)tid) : NULL;
}

void guests__retire(struct guests *guests, u64 now)
{
	hashmap__for_each(entry, &guests->by_pid)
		threads__retire(&((struct guest *)entry->pointer)->threads, now);
}

void guests__free(struct guests *guests)
{
	hashmap__for_each(entry, &guests->by_pid) {
		struct guest *guest = entry->pointer;

		threads__free(&guest->threads);
		kernel_space__clear(&guest->kernel);
		free(guest);
	}
	hashmap__free(&guests->by_pid);
	hashmap__free(&guests->pids);
}
