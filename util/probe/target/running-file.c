// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/running-file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "io/file.h"

#define DELETED " (deleted)"
#define COMM_MAX 15

struct file_search {
	const char *path, *access;
	struct arena *arena;
	const char *found; /* opens the file that is mapped under that name */
	int found_in;
	const char *renamed, *renamed_link; /* what looks like an earlier version */
	int renamed_in;
};

static const char *without_deleted(const char *name, struct arena *arena)
{
	return arena__copy(arena, name,
			   strlen(name) - (ends_with(name, DELETED) ? strlen(DELETED) : 0));
}

const char *running_file__name(const char *link, struct arena *arena)
{
	AUTO_CLOSE int fd = open(link, O_PATH | O_CLOEXEC);
	AUTO_FREE char *name =
		fd < 0 ? NULL : file__read_link(arena__printf(arena, "/proc/self/fd/%d", fd));

	return name ? without_deleted(name, arena) : NULL;
}

/* /proc/PID/exe needs less privilege than map_files, and stays valid when the mappings change. */
static const char *link_to(int pid, const struct proc_mapping *mapping, struct arena *arena)
{
	const char *program = arena__printf(arena, "/proc/%d/exe", pid);
	const char *link = arena__printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
					 mapping->start, mapping->end);
	AUTO_FREE char *name = file__read_link(program);

	return name && streq(name, mapping->path) &&
			       (!file__exists(link) || file__is_same(link, program)) ?
		       program :
		       link;
}

const char *running_file__path(int pid, const struct proc_mapping *mapping, struct arena *arena)
{
	pid = procfs__live_thread(pid);
	return ends_with(mapping->path, DELETED) ?
		       link_to(pid, mapping, arena) :
		       arena__printf(arena, "/proc/%d/root%s", pid, mapping->path);
}

/* Such as libz.so.1.2 beside libz.so.1.3, or a server.old that was started as server. */
static bool is_other_version(const char *path, const char *name, int pid, const char *link)
{
	const char *base = path__base(path), *suffix = strstr(base, ".so");
	AUTO_FREE char *comm = file__read_text("/proc/%d/comm", pid);

	if (!ends_with(link, "/exe"))
		return suffix && strncmp(path, name, suffix + strlen(".so") - path) == 0;
	return comm && strncmp(comm, base, COMM_MAX) == 0 && starts_with(path__base(name), base);
}

static struct error *consider(struct file_search *search, int pid,
			      const struct proc_mapping *mapping)
{
	const char *name = without_deleted(mapping->path, search->arena);
	const char *link = link_to(pid, mapping, search->arena);

	if (file__is_same(link, search->access)) {
		link = search->access;
	} else if (!streq(name, search->path)) {
		if (is_other_version(search->path, name, pid, link)) {
			search->renamed = name;
			search->renamed_link = link;
			search->renamed_in = pid;
		}
		return NULL;
	} else if (!file__exists(link)) {
		if (streq(name, mapping->path))
			link = search->access;
		else
			return error__new(
				"process %d runs an earlier %s, which has been replaced or deleted, and %s cannot be opened. Run as root.",
				pid, name, link);
	}
	if (search->found && !streq(search->found, link) && !file__is_same(search->found, link))
		return error__new(
			"%s is one file in process %d and another in process %d. Name the one to probe with -x: %s or %s.",
			search->path, search->found_in, pid, search->found, link);
	search->found = link;
	search->found_in = pid;
	return NULL;
}

struct error *running_file__find(const int_vec *pids, const char *path, struct arena *arena,
				 const char **access)
{
	struct file_search search = { path, *access, .arena = arena };

	vec__for_each(pid, pids) {
		AUTO_VEC proc_mapping_vec mappings = {};

		error__free(procfs__read_mappings(*pid, arena, &mappings));
		vec__for_each(mapping, &mappings)
			if (mapping->protection & PROT_EXEC && *mapping->path == '/')
				TRY(consider(&search, *pid, mapping));
	}
	if (!search.found && search.renamed)
		return error__new(
			"process %d does not run %s but %s, which is another file. Probe that with -x %s.",
			search.renamed_in, path, search.renamed, search.renamed_link);
	*access = search.found ?: *access;
	return NULL;
}

static const char *find_inode_in(int pid, u64 device, u64 inode, struct arena *arena)
{
	AUTO_VEC proc_mapping_vec mappings = {};
	AUTO_ARENA struct arena scratch = {};
	struct stat st;

	error__free(procfs__read_mappings(pid, &scratch, &mappings));
	vec__for_each(mapping, &mappings) {
		/*
		 * On overlayfs, /proc/PID/maps may show the device and inode of the underlying
		 * file.
		 */
		if (!(mapping->protection & PROT_EXEC) ||
		    (mapping->inode != inode && !ends_with(mapping->path, DELETED)))
			continue;

		const char *link = link_to(pid, mapping, &scratch);

		if (stat(link, &st) == 0 && st.st_dev == device && st.st_ino == inode)
			return arena__strdup(arena, link);
	}
	return NULL;
}

const char *running_file__find_inode(u64 device, u64 inode, struct arena *arena)
{
	AUTO_VEC int_vec pids = {};
	const char *link = NULL;

	procfs__list_processes(&pids);
	for (size_t i = 0; i < pids.len && !link; i++)
		link = find_inode_in(pids.items[i], device, inode, arena);
	return link;
}
