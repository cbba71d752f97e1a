// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"

#define MAPS_CHUNK 65536

static void list_numbers(const char *path, int_vec *numbers)
{
	DIR *dir = opendir(path);
	u64 number;

	if (!dir)
		return;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (text__to_u64(entry->d_name, &number))
			vec__push(numbers, (int)number);
	closedir(dir);
}

void procfs__list_processes(int_vec *pids)
{
	list_numbers("/proc", pids);
}

void procfs__list_threads(int pid, int_vec *tids)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);

	list_numbers(path, tids);
}

static long status_number(const char *status, const char *label)
{
	const char *line = strstr(status, label);

	return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

/* NStgid lists the pid in each pid namespace, from ours to the innermost. */
static int innermost_pid(const char *status)
{
	const char *line = strstr(status, "\nNStgid:");
	const char *last = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

	return (int)(last ? strtol(last, NULL, 10) : status_number(status, "\nTgid:"));
}

bool procfs__read_task(int tid, struct arena *arena, struct proc_task *task)
{
	AUTO_BUF struct buf status = {}, comm = {};
	const char *text, *name;

	if (failed(file__read(arena__printf(arena, "/proc/%d/status", tid), &status)))
		return false;
	text = buf__string(&status);
	if (!skip_prefix(text, "Name:\t", &name))
		return false;
	/* The kernel escapes newlines and backslashes in the name. */
	for (; *name && *name != '\n'; name++) {
		bool escaped = *name == '\\' && name[1];

		name += escaped;
		buf__putc(&comm, escaped && *name == 'n' ? '\n' : *name);
	}

	const char *ignored = strstr(text, "\nSigIgn:");

	*task = (struct proc_task){
		.own_pid = innermost_pid(text),
		.ignored_signals = ignored ? strtoull(strchr(ignored, ':') + 1, NULL, 16) : 0,
		.pid = (int)status_number(text, "\nTgid:"),
		.parent_pid = (int)status_number(text, "\nPPid:"),
		.uid = status_number(text, "\nUid:"),
		.comm = arena__copy(arena, comm.data, min(comm.len, 15)),
	};
	return true;
}

bool procfs__read_stat(int pid, struct proc_stat *stat)
{
	/* As proc(5) numbers them. The second is the name, which may hold anything. */
	enum {
		STATE = 3,
		PARENT,
		SESSION = 6,
		CHILD_FAULTS = 11,
		FIRST_TIME = 14,
		START = 22,
	};
	AUTO_FREE char *text = file__read_text("/proc/%d/stat", pid);
	char *at = text ? strrchr(text, ')') : NULL;
	u64 fields[START + 1], tick = 1000000000 / sysconf(_SC_CLK_TCK);

	if (!at || strlen(at) < 4)
		return false;

	char state = at[2];

	at += 3;
	for (int i = STATE + 1; i <= START; i++)
		fields[i] = strtoull(at, &at, 10);
	*stat = (struct proc_stat){
		.parent_pid = (int)fields[PARENT],
		.session = (int)fields[SESSION],
		.waits_for_disk = state == 'D',
		.is_asleep = state == 'S',
		.has_reaped = fields[CHILD_FAULTS],
		.started = clock__read(CLOCK_REALTIME) - clock__read(CLOCK_BOOTTIME) +
			   fields[START] * tick,
	};
	for (int i = FIRST_TIME; i < FIRST_TIME + 4; i++)
		stat->cpu_time += fields[i] * tick;
	return true;
}

int procfs__live_thread(int pid)
{
	AUTO_FREE char *link = xasprintf("/proc/%d/root", pid), *root = file__read_link(link);
	AUTO_VEC int_vec tids = {};

	if (!root)
		procfs__list_threads(pid, &tids);
	vec__for_each(tid, &tids)
		if (!procfs__has_ended(*tid, false))
			return *tid;
	return pid;
}

bool procfs__has_ended(int tid, bool whole_process)
{
	AUTO_FREE char *status = file__read_text("/proc/%d/status", tid);

	return !status || (strstr(status, "\nState:\tZ") &&
			   (!whole_process || status_number(status, "\nThreads:") <= 1));
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". */
static bool parse_mapping(char *line, struct proc_mapping *mapping)
{
	mapping->start = strtoull(line, &line, 16);
	if (*line != '-')
		return false;
	mapping->end = strtoull(line + 1, &line, 16);

	const char *access = text__next_word(&line);

	if (!access)
		return false;
	mapping->protection = (strchr(access, 'r') ? PROT_READ : 0) |
			      (strchr(access, 'w') ? PROT_WRITE : 0) |
			      (strchr(access, 'x') ? PROT_EXEC : 0);
	mapping->shared = strchr(access, 's');
	mapping->offset = strtoull(line, &line, 16);
	mapping->major = strtoul(line, &line, 16);
	if (*line != ':')
		return false;
	mapping->minor = strtoul(line + 1, &line, 16);
	mapping->inode = strtoull(line, &line, 10);
	mapping->path = line + strspn(line, " ");
	return true;
}

/* The kernel writes a newline as \012, but a backslash as itself, so the name may also be real. */
static char *restore_newlines(char *path)
{
	char *at = strstr(path, "\\012");

	for (at = at && !file__exists(path) ? at : NULL; at; at = strstr(at, "\\012")) {
		*at = '\n';
		memmove(at + 1, at + 4, strlen(at + 4) + 1);
	}
	return path;
}

/* The kernel gives whole lines, a page of them at a time. */
static struct error *read_until(const char *path, u64 deadline, struct buf *text)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = -1;

	while (fd >= 0 && (size = read(fd, buf__reserve(text, MAPS_CHUNK), MAPS_CHUNK)) > 0) {
		if (text->len && clock__now() > deadline)
			return error__coded(ETIMEDOUT, "reading %s took too long", path);
		text->len += size;
	}
	return size ? error__system("cannot read %s", path) : NULL;
}

struct error *procfs__read_mappings_until(int pid, u64 deadline, struct arena *arena,
					  proc_mapping_vec *mappings)
{
	AUTO_BUF struct buf text = {};
	struct error *err = read_until(
		arena__printf(arena, "/proc/%d/maps", procfs__live_thread(pid)), deadline, &text);

	for (char *rest = buf__string(&text), *line; (line = strsep(&rest, "\n"));) {
		struct proc_mapping mapping;

		if (!parse_mapping(line, &mapping))
			continue;
		mapping.path = restore_newlines(arena__strdup(arena, mapping.path));
		vec__push(mappings, mapping);
	}
	return err;
}

struct error *procfs__read_mappings(int pid, struct arena *arena, proc_mapping_vec *mappings)
{
	return procfs__read_mappings_until(pid, UINT64_MAX, arena, mappings);
}

struct error *procfs__check_mounted(void)
{
	if (!file__exists("/proc/self/maps"))
		return error__new("no /proc: mount it with 'mount -t proc proc /proc'");
	return NULL;
}
