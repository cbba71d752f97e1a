// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/descriptor-effects.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "syscall/arguments.h"

#define NO_FLAGS (-1)

/* The table, at a call that has succeeded or, for ->on_enter, has just begun. */
struct change {
	struct descriptor_table **table;
	const struct call *call;
	const struct descriptor_effect *effect;
};

struct descriptor_effect {
	const char *call;
	void (*on_return)(const struct change *change);
	int flags;	  /* the index of the argument that may have O_CLOEXEC, or NO_FLAGS */
	const char *name; /* of what it opens, if that is not a file */
	void (*on_enter)(const struct change *change);
};

static bool has_close_on_exec(const struct change *change)
{
	return change->effect->flags != NO_FLAGS &&
	       change->call->values[change->effect->flags] & O_CLOEXEC;
}

static void name_descriptor(const struct change *change, u32 number, struct file_name *name,
			    bool closes_on_exec)
{
	descriptor_table__set(*change->table, number,
			      (struct descriptor){ name, change->call->end, closes_on_exec });
}

static void name_result(const struct change *change, struct file_name *name, bool closes_on_exec)
{
	name_descriptor(change, change->call->result, name, closes_on_exec);
}

/* A name is the path as the program gave it, after the name of the directory that it gave. */
static struct file_name *name_of_path(const struct call *call, u32 index)
{
	const char *path = user_memory__string(&call->memory, call->values[index]);
	bool is_in_directory = path && index && *path != '/' && (s32)call->values[0] != AT_FDCWD;
	const char *directory = call->files[0] ? call->files[0]->text : NULL;

	if (!path || (is_in_directory && (!directory || strlen(directory) > PATH_MAX)))
		return NULL;
	if (!is_in_directory)
		return file_name__new(xstrdup(path));
	return file_name__new(
		xasprintf("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", path));
}

static void open_file(const struct change *change, u32 path, u64 flags)
{
	struct file_name *name = name_of_path(change->call, path);

	if (name && (flags & O_TMPFILE) == O_TMPFILE) {
		AUTO_FREE char *directory = name->text;

		name->text = xasprintf("%s/(unnamed)", directory);
	}
	name_result(change, name, flags & O_CLOEXEC);
}

static void on_open(const struct change *change)
{
	open_file(change, 0, change->effect->flags == NO_FLAGS ? 0 : change->call->values[1]);
}

static void on_openat(const struct change *change)
{
	open_file(change, 1, change->call->values[2]);
}

static void on_openat2(const struct change *change)
{
	u64 flags;

	if (user_memory__read(&change->call->memory, change->call->values[2], &flags,
			      sizeof(flags)))
		open_file(change, 1, flags);
	else
		name_result(change, NULL, false);
}

static void on_memfd(const struct change *change)
{
	const struct call *call = change->call;
	const char *name = user_memory__string(&call->memory, call->values[0]);

	name_result(change, file_name__new(xasprintf("memfd:%s", name ?: "")),
		    call->values[1] & MFD_CLOEXEC);
}

static void on_create(const struct change *change)
{
	name_result(change, file_name__new(xstrdup(change->effect->name)),
		    has_close_on_exec(change));
}

static void on_pidfd(const struct change *change)
{
	name_result(change, file_name__new(xasprintf("pidfd:%d", (s32)change->call->values[0])),
		    true);
}

/* A connection is named after the socket that it came in on. */
static void on_accept(const struct change *change)
{
	const struct file_name *listener = change->call->files[0];
	bool has_address = listener && starts_with(listener->text, "socket on ");

	name_result(change, file_name__new(xstrdup(has_address ? listener->text : "socket")),
		    has_close_on_exec(change));
}

static void on_pair(const struct change *change)
{
	const struct call *call = change->call;
	u64 address = call->values[streq(change->effect->name, "pipe") ? 0 : 3];
	u32 numbers[2];

	if (!user_memory__read(&call->memory, address, numbers, sizeof(numbers)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		name_descriptor(change, numbers[i], file_name__new(xstrdup(change->effect->name)),
				has_close_on_exec(change));
}

/* Port 0 asks the kernel to choose one, which is not known here. */
static void drop_unchosen_port(struct cursor address, struct buf *text)
{
	if (cursor__u16(&address) != AF_LOCAL && ends_with(buf__string(text), ":0"))
		text->len -= strlen(":0");
}

/* All duplicates of the socket get the new name. */
static void on_address(const struct change *change)
{
	const struct call *call = change->call;
	struct file_name *name = call->files[0];
	struct cursor address = user_memory__find(&call->memory, call->values[1]);
	AUTO_BUF struct buf text = {};

	if (!name)
		return;
	buf__printf(&text, "socket %s ", change->effect->name);
	free(name->text);
	if (socket_address__print(address, &text)) {
		drop_unchosen_port(address, &text);
		name->text = buf__detach(&text);
	} else {
		name->text = xstrdup("socket");
	}
}

static void on_dup(const struct change *change)
{
	name_result(change, file_name__get(change->call->files[0]), has_close_on_exec(change));
}

static void on_dup2_enter(const struct change *change)
{
	const u64 *values = change->call->values;

	if ((u32)values[0] != (u32)values[1])
		descriptor_table__forget(*change->table, values[1], values[1]);
}

static void on_dup2(const struct change *change)
{
	if ((u32)change->call->values[0] != (u32)change->call->values[1])
		on_dup(change);
}

static void on_fcntl(const struct change *change)
{
	const u64 *values = change->call->values;
	u32 command = values[1];

	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		name_result(change, file_name__get(change->call->files[0]), command != F_DUPFD);
	else if (command == F_SETFD)
		descriptor_table__mark_close_on_exec(*change->table, values[0], values[0],
						     values[2] & FD_CLOEXEC);
}

static void on_ioctl(const struct change *change)
{
	const u64 *values = change->call->values;
	u32 command = values[1];

	if (command == FIOCLEX || command == FIONCLEX)
		descriptor_table__mark_close_on_exec(*change->table, values[0], values[0],
						     command == FIOCLEX);
}

static void on_close_enter(const struct change *change)
{
	descriptor_table__forget(*change->table, change->call->values[0], change->call->values[0]);
}

static void unshare_table(struct descriptor_table **table, u64 time)
{
	struct descriptor_table *shared = *table;

	if (shared->references == 1)
		return;
	*table = descriptor_table__copy(shared, time);
	descriptor_table__put(shared);
}

static void on_close_range_enter(const struct change *change)
{
	const u64 *values = change->call->values;

	if (!(u32)values[2])
		descriptor_table__forget(*change->table, values[0], values[1]);
}

static void on_close_range(const struct change *change)
{
	const u64 *values = change->call->values;

	if (values[2] & CLOSE_RANGE_UNSHARE)
		unshare_table(change->table, change->call->start);
	if (values[2] & CLOSE_RANGE_CLOEXEC)
		descriptor_table__mark_close_on_exec(*change->table, values[0], values[1], true);
	else if (values[2] & CLOSE_RANGE_UNSHARE)
		descriptor_table__forget(*change->table, values[0], values[1]);
}

static void on_unshare(const struct change *change)
{
	if (change->call->values[0] & CLONE_FILES)
		unshare_table(change->table, change->call->start);
}

static void on_ring(const struct change *change)
{
	descriptor_table__stop_naming(*change->table);
}

/* What other calls open takes a number that is free, and so has no name here. */
static const struct descriptor_effect effects[] = {
	{ "open", on_open, .flags = 1 },
	{ "creat", on_open, .flags = NO_FLAGS },
	{ "openat", on_openat, .flags = 2 },
	{ "openat2", on_openat2, .flags = NO_FLAGS },
	{ "memfd_create", on_memfd, .flags = NO_FLAGS },
	{ "pidfd_open", on_pidfd, .flags = NO_FLAGS },
	{ "socket", on_create, 1, .name = "socket" },
	{ "eventfd", on_create, NO_FLAGS, .name = "eventfd" },
	{ "eventfd2", on_create, 1, .name = "eventfd" },
	{ "epoll_create", on_create, NO_FLAGS, .name = "eventpoll" },
	{ "epoll_create1", on_create, 0, .name = "eventpoll" },
	{ "timerfd_create", on_create, 1, .name = "timerfd" },
	{ "inotify_init", on_create, NO_FLAGS, .name = "inotify" },
	{ "inotify_init1", on_create, 0, .name = "inotify" },
	{ "accept", on_accept, .flags = NO_FLAGS },
	{ "accept4", on_accept, .flags = 3 },
	{ "pipe", on_pair, NO_FLAGS, .name = "pipe" },
	{ "pipe2", on_pair, 1, .name = "pipe" },
	{ "socketpair", on_pair, 1, .name = "socket" },
	{ "bind", on_address, NO_FLAGS, .name = "on" },
	{ "connect", on_address, NO_FLAGS, .name = "to" },
	{ "dup", on_dup, .flags = NO_FLAGS },
	{ "dup2", on_dup2, NO_FLAGS, .on_enter = on_dup2_enter },
	{ "dup3", on_dup2, 2, .on_enter = on_dup2_enter },
	{ "fcntl", on_fcntl, .flags = NO_FLAGS },
	{ "ioctl", on_ioctl, .flags = NO_FLAGS },
	{ "close", NULL, NO_FLAGS, .on_enter = on_close_enter },
	{ "close_range", on_close_range, NO_FLAGS, .on_enter = on_close_range_enter },
	{ "unshare", on_unshare, .flags = NO_FLAGS },
	{ "io_uring_setup", on_ring, .flags = NO_FLAGS },
};

const struct descriptor_effect *descriptor_effect__of(const char *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(effects); i++)
		if (streq(effects[i].call, call))
			return &effects[i];
	return NULL;
}

void descriptors__enter(struct descriptor_table **table, const struct call *call)
{
	const struct descriptor_effect *effect = call->syscall->effect;

	if (effect && effect->on_enter)
		effect->on_enter(&(struct change){ table, call, effect });
}

void descriptors__return(struct descriptor_table **table, const struct call *call)
{
	const struct descriptor_effect *effect = call->syscall->effect;
	int error = call__errno(call);

	if (!effect || (error && !(error == EINPROGRESS && effect->on_return == on_address)))
		return;
	if (!call->has_entry && effect->on_enter)
		descriptor_table__forget(*table, 0, UINT32_MAX);
	else if (effect->on_return && (call->has_entry || effect->on_return == on_ring))
		effect->on_return(&(struct change){ table, call, effect });
}

/* Threads share a table and processes do not, unless the call's flags are known to say otherwise.
 */
static bool shares_table(const struct call *parent, bool is_thread)
{
	u64 flags = parent->values[0];

	if (streq(parent->syscall->name, "clone") ||
	    (streq(parent->syscall->name, "clone3") &&
	     user_memory__read(&parent->memory, parent->values[0], &flags, sizeof(flags))))
		return flags & CLONE_FILES;
	return is_thread;
}

struct descriptor_table *descriptors__inherit(struct descriptor_table *table,
					      const struct call *parent, bool is_thread)
{
	if (!parent->syscall || !parent->syscall->clones || parent->syscall->is_compat)
		return is_thread ? descriptor_table__get(table) : descriptor_table__new();
	if (shares_table(parent, is_thread))
		return descriptor_table__get(table);
	return descriptor_table__copy(table, parent->start);
}

void descriptors__exec(struct descriptor_table **table, u64 time)
{
	unshare_table(table, time);
	descriptor_table__exec(*table);
}
