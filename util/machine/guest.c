// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/guest.h"

#include "base/text.h"
#include "io/log.h"
#include "machine/guest-layout.h"

#define ID_ENTRY_SIZE 32 /* id, index, CPU and tid */

/* After the entries, 'perf inject --guest-data' lists the machine's pid and the vCPU of each. */
void guests__read_id_index(struct guests *guests, const struct record *record)
{
	struct cursor body = record->body;
	struct cursor entries = cursor__take_array(&body, cursor__u64(&body), ID_ENTRY_SIZE);

	while (entries.left && body.left >= 2 * sizeof(u64)) {
		struct cursor entry = cursor__take(&entries, ID_ENTRY_SIZE);
		s32 pid = (s32)cursor__u64(&body);
		u32 vcpu = cursor__u64(&body);

		if (pid > 0)
			hashmap__set(&guests->counters, cursor__u64(&entry), (u64)pid << 32 | vcpu);
	}
}

bool guests__find_counter(const struct guests *guests, u64 id, s32 *pid, s32 *vcpu)
{
	u64 known = hashmap__get(&guests->counters, id);

	if (!known)
		return false;
	*pid = (s32)(known >> 32);
	*vcpu = (s32)known;
	return true;
}

static s32 pid_of(const struct guests *guests, u64 id, s32 fallback)
{
	s32 pid, vcpu;

	return guests__find_counter(guests, id, &pid, &vcpu) ? pid : fallback;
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

static struct map map_of(struct dsos *dsos, const struct guest *guest, const char *path,
			 const struct mmap_record *mmap, u64 offset)
{
	/* No inode of the host has this generation. */
	struct dso_key key = { path, (u32)guest->pid, .generation = UINT64_MAX };

	return (struct map){ .start = mmap->start,
			     map__end_of(mmap->start, mmap->size),
			     offset,
			     dsos__get(dsos, &key, DSO_GUEST),
			     mmap->executable };
}

/* A module gets its symbols through the image, whichever of them is mapped first. */
static void set_image(struct guest *guest, struct dso *image, const char *ref_symbol)
{
	image->ref_symbol = arena__strdup(&image->arena, *ref_symbol ? ref_symbol : "_text");
	guest->image = image->guest_kernel = image;
	rb__for_each(node, &guest->kernel.modules.maps) {
		struct dso *module = container_of(node, struct map, node)->dso;
		LOCK_DSO(module);

		module->guest_kernel = image;
	}
}

static void map_in_kernel(struct guest *guest, struct dsos *dsos, const struct mmap_record *mmap)
{
	/* An image's path is "[guest.kernel.kallsyms]" and the name of the reference symbol. */
	const char *bracket = strchr(mmap->path, ']');
	bool is_image = bracket && starts_with(mmap->path, GUEST_KERNEL_PREFIX);
	AUTO_FREE char *path =
		is_image ? xstrndup(mmap->path, bracket + 1 - mmap->path) : xstrdup(mmap->path);
	struct map map = map_of(dsos, guest, path, mmap, mmap->start);
	LOCK_DSO(map.dso);

	/* A recorder that could not read the guest's addresses gives 0. */
	if (is_image && !mmap->start && !mmap->offset)
		return;
	if (map.dso->level != 'g') {
		map.dso->level = 'g';
		map.dso->size = map.dso->mapped_size = mmap->size;
		map.dso->ref_address = is_image ? mmap->offset : mmap->start;
		map.dso->guest_kernel = guest->image;
		if (is_image && !guest->image)
			set_image(guest, map.dso, bracket + 1);
	}
	kernel_space__map(&guest->kernel, &guest->threads.history, map, is_image);
}

static void apply_mmap(struct guests *guests, struct dsos *dsos, const struct record *record,
		       const struct mmap_record *mmap)
{
	/* The mappings of a guest's kernel have the hypervisor's pid. */
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_GUEST_KERNEL) {
		map_in_kernel(get(guests, pid_of(guests, record->id, max(mmap->pid, 0))), dsos,
			      mmap);
		return;
	}

	struct guest *guest = get(guests, pid_of(guests, record->id, DEFAULT_GUEST));
	struct map map = map_of(dsos, guest, mmap->path, mmap, mmap->offset);

	map.dso->level = 'u';
	address_space__map(
		threads__get_alive(&guest->threads, mmap->pid, mmap->tid, record->time)->space,
		&guest->threads.history, map);
}

static void read_files(struct guest *guest, struct dsos *dsos)
{
	AUTO_GUEST_LAYOUT struct guest_layout layout = {};
	bool has_modules = guest->kernel.modules.maps.root;

	guest->has_read_files = true;
	if (guest->image && has_modules)
		return;
	guest_layout__read(&layout, &dsos->context.guests, guest->pid);
	if (!guest->image && layout.image.size) {
		if (layout.is_as_linked)
			log__warn(
				"the recording does not say where the guest's kernel was loaded, so "
				"its symbols are right only if it ran with nokaslr. Add --guestkallsyms.");
		map_in_kernel(guest, dsos, &layout.image);
	}

	bool is_of_other_boot = layout.image.size && !layout.is_as_linked && guest->image &&
				layout.image.start != guest->image->ref_address;

	if (!has_modules && !is_of_other_boot)
		vec__for_each(module, &layout.modules)
			map_in_kernel(guest, dsos, module);
}

void guests__map_from_files(struct guests *guests, struct dsos *dsos, u64 id, s32 pid)
{
	const struct guest_options *options = &dsos->context.guests;

	pid = pid_of(guests, id, pid);
	if (hashmap__get(&guests->sampled, (u32)pid))
		return;
	hashmap__set(&guests->sampled, (u32)pid, true);

	bool is_mounted = guest_options__is_mounted(options, pid);
	bool has_own_maps = is_mounted || hashmap__get(&guests->by_pid, (u32)pid);

	if (!is_mounted && !guest_options__has_default(options))
		return;
	if (!is_mounted && ++guests->default_users == 2)
		log__warn("several guests were sampled, and all get the symbols of one. Use "
			  "--guestmount, or choose a guest with --pid.");

	struct guest *guest = get(guests, has_own_maps ? pid : DEFAULT_GUEST);

	if (!guest->has_read_files)
		read_files(guest, dsos);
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
		hashmap__get(&guests->counters, id) ? guests__find(guests, id, 0) : NULL;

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
	hashmap__free(&guests->counters);
	hashmap__free(&guests->sampled);
}
