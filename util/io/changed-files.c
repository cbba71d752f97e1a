// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/changed-files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hashmap.h"
#include "io/file.h"

#define MAX_FAULTS 256
#define EDGE_SIZE 1024
#define PATH_CHECK_INTERVAL 50000000

struct watch {
	struct watched_file file;
	u64 head, tail; /* hashes of the first and last EDGE_SIZE bytes of the mapped range */
};

static struct {
	uintptr_t faults[MAX_FAULTS], page_size;
	u32 fault_count;

	pthread_mutex_t lock;
	struct hashmap by_fd, by_path; /* the key is the address of the mapping */
	u64 paths_checked;
	char *changed; /* the path of the first file that changed */
} state = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void handle_sigbus(int number, siginfo_t *info, void *context)
{
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % state.page_size;
	int saved = errno;

	(void)number, (void)context;
	if (info->si_code <= 0)
		kill(getpid(), SIGTERM);
	else if (info->si_code != BUS_ADRERR ||
		 mmap(page, state.page_size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		abort();
	else
		__atomic_store_n(
			&state.faults[__atomic_fetch_add(&state.fault_count, 1, __ATOMIC_RELAXED) %
				      MAX_FAULTS],
			(uintptr_t)page, __ATOMIC_RELAXED);
	errno = saved;
}

void changed_files__catch_faults(void)
{
	state.page_size = getpagesize();
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = handle_sigbus,
				       .sa_flags = SA_SIGINFO | SA_RESTART },
		  NULL);
}

static bool find_faults(struct cursor bytes, bool forget)
{
	u32 count = min(__atomic_load_n(&state.fault_count, __ATOMIC_RELAXED), MAX_FAULTS);
	bool found = false;

	for (u32 i = 0; i < count; i++) {
		if (__atomic_load_n(&state.faults[i], __ATOMIC_RELAXED) - (uintptr_t)bytes.next >=
		    bytes.left)
			continue;
		found = true;
		if (forget)
			__atomic_store_n(&state.faults[i], 0, __ATOMIC_RELAXED);
	}
	return found;
}

bool changed_files__saw_fault(struct cursor bytes)
{
	return find_faults(bytes, false);
}

static u64 hash_edge(const struct watched_file *file, bool is_tail)
{
	size_t size = min(file->bytes.left, EDGE_SIZE);
	off_t offset = is_tail ? (off_t)(file->bytes.left - size) : 0;
	u8 edge[EDGE_SIZE];

	return file->fd >= 0 && pread(file->fd, edge, size, offset) == (ssize_t)size ?
		       hash__bytes(edge, size) :
		       0;
}

/*
 * A writer can restore the mtime, but not the ctime. rename() and chmod() also change the ctime,
 * so the hashes decide. Two recordings always differ in their first bytes, which hold event ids.
 */
static bool head_or_tail_changed(const struct watch *watch, const struct stat *now)
{
	const struct watched_file *file = &watch->file;

	return !file->may_grow &&
	       clock__from_timespec(now->st_ctim) != clock__from_timespec(file->stat.st_ctim) &&
	       (hash_edge(file, false) != watch->head || hash_edge(file, true) != watch->tail);
}

static bool has_changed(const struct watch *watch)
{
	const struct watched_file *file = &watch->file;
	struct stat now;

	if (changed_files__saw_fault(file->bytes))
		return true;
	if (file->fd < 0)
		return file__was_rewritten(file->path, &file->stat) &&
		       !(file->may_grow && stat(file->path, &now) == 0 &&
			 now.st_size > file->stat.st_size);
	if (fstat(file->fd, &now))
		return false;
	if (!file__has_changed(&file->stat, &now))
		return head_or_tail_changed(watch, &now);
	return (now.st_size <= file->stat.st_size && !file->may_grow) ||
	       hash_edge(file, true) != watch->tail;
}

static void check_one(const struct watch *watch)
{
	if (!state.changed && has_changed(watch))
		state.changed = xstrdup(watch->file.path);
}

void changed_files__watch(const struct watched_file *file)
{
	struct hashmap *watches = file->fd < 0 ? &state.by_path : &state.by_fd;

	pthread_mutex_lock(&state.lock);
	if (file->bytes.left && !hashmap__get(watches, (uintptr_t)file->bytes.next)) {
		struct watch *watch = xmalloc(sizeof(*watch));

		*watch = (struct watch){ *file, hash_edge(file, false), hash_edge(file, true) };
		watch->file.path = xstrdup(file->path);
		watch->file.fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
		hashmap__set_pointer(watches, (uintptr_t)file->bytes.next, watch);
	}
	pthread_mutex_unlock(&state.lock);
}

static void forget_in(struct hashmap *watches, struct cursor bytes)
{
	struct watch *watch = hashmap__get_pointer(watches, (uintptr_t)bytes.next);

	if (!watch)
		return;
	check_one(watch);
	hashmap__remove(watches, (uintptr_t)bytes.next);
	guard__close(&watch->file.fd);
	free((char *)watch->file.path);
	free(watch);
}

void changed_files__forget(struct cursor bytes)
{
	pthread_mutex_lock(&state.lock);
	forget_in(&state.by_fd, bytes);
	forget_in(&state.by_path, bytes);
	pthread_mutex_unlock(&state.lock);
	find_faults(bytes, true);
}

struct error *changed_files__check(void)
{
	pthread_mutex_lock(&state.lock);
	hashmap__for_each(entry, &state.by_fd)
		check_one(entry->pointer);
	if (state.by_path.len && (__atomic_load_n(&state.fault_count, __ATOMIC_RELAXED) ||
				  clock__now() - state.paths_checked >= PATH_CHECK_INTERVAL)) {
		hashmap__for_each(entry, &state.by_path)
			check_one(entry->pointer);
		state.paths_checked = clock__now();
	}

	struct error *err =
		state.changed ?
			error__new("%s was overwritten or cut short while it was being read",
				   state.changed) :
			NULL;

	pthread_mutex_unlock(&state.lock);
	return err;
}
