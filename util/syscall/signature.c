// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/signature.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>

#include "tracepoint/format.h"

/* For the arguments that their C type does not explain. The first rule that fits applies. */
struct rule {
	const char *calls; /* NULL for any */
	const char *arguments;
	enum argument_kind kind;
	const struct constant *constants;
};

#define NAMED(constants) ARGUMENT_CONSTANTS, constants

static const struct rule number_rules[] = {
	{ "open openat open_by_handle_at mq_open", "flags oflag", NAMED(open_flags) },
	{ "pipe2 dup3 accept4 eventfd2 epoll_create1 inotify_init1 signalfd4 timerfd_create",
	  "flags", NAMED(descriptor_flags) },
	{ "newfstatat fchownat fchmodat2 linkat utimensat execveat name_to_handle_at", "flag flags",
	  NAMED(at_flags) },
	{ "unlinkat", "flag", NAMED(unlink_flags) },
	{ "faccessat2", "flags", NAMED(access_flags) },
	{ "access faccessat faccessat2", "mode", NAMED(access_modes) },
	{ "statx", "flags", NAMED(statx_flags) },
	{ "statx", "mask", NAMED(statx_masks) },
	{ "renameat2", "flags", NAMED(rename_flags) },
	{ "lseek", "whence", NAMED(seek_origins) },
	{ "fcntl", "cmd", NAMED(fcntl_commands) },
	{ "fcntl", "arg", .kind = ARGUMENT_FCNTL_VALUE },
	{ "flock", "cmd", NAMED(flock_operations) },
	{ "fadvise64", "advice", NAMED(file_advice) },
	{ "ioctl", "cmd", NAMED(ioctl_commands) },
	{ "close_range", "flags", NAMED(close_range_flags) },
	{ "mount", "flags", NAMED(mount_flags) },
	{ "mmap mprotect pkey_mprotect", "prot", NAMED(protections) },
	{ "mmap", "flags", NAMED(map_flags) },
	{ "mremap", "flags", NAMED(remap_flags) },
	{ "msync", "flags", NAMED(sync_flags) },
	{ "madvise process_madvise", "behavior", NAMED(memory_advice) },
	{ "memfd_create", "flags", NAMED(memfd_flags) },
	{ "clone unshare setns", "clone_flags unshare_flags flags", NAMED(clone_flags) },
	{ "wait4 waitid", "options", NAMED(wait_options) },
	{ "waitid", "which", NAMED(wait_kinds) },
	{ "rt_sigprocmask", "how", NAMED(mask_changes) },
	{ "prctl", "option", NAMED(prctl_options) },
	{ "futex", "op", NAMED(futex_operations) },
	{ "clock_nanosleep timer_settime timerfd_settime", "flags", NAMED(timer_flags) },
	{ "getrandom", "flags", NAMED(random_flags) },
	{ "socket socketpair", "type", NAMED(socket_types) },
	{ "getsockopt setsockopt", "level", NAMED(socket_levels) },
	{ "getsockopt setsockopt", "optname", .kind = ARGUMENT_SOCKET_OPTION },
	{ "sendto recvfrom sendmsg recvmsg sendmmsg recvmmsg", "flags", NAMED(message_flags) },
	{ "shutdown", "how", NAMED(shutdown_sides) },
	{ "epoll_ctl", "op", NAMED(epoll_operations) },
	{ NULL, "resource", NAMED(resources) },
	{ NULL, "which_clock clockid", NAMED(clocks) },
	{ NULL, "family", NAMED(address_families) },
	{ "close_range", "fd max_fd", .kind = ARGUMENT_UNSIGNED_INT },
	/* That is a descriptor of another process. */
	{ "pidfd_getfd", "fd", .kind = ARGUMENT_INT },
	{ "umask", "mask", .kind = ARGUMENT_OCTAL },
	{ "rseq", "sig", .kind = ARGUMENT_HEX },
	{ "arch_prctl", "option", .kind = ARGUMENT_HEX },
	{ NULL, "sig", .kind = ARGUMENT_SIGNAL },
	{ NULL, "fildes fd_in fd_out fdin fdout mqdes", .kind = ARGUMENT_DESCRIPTOR },
	{ NULL, "addr start brk new_addr newsp tls", .kind = ARGUMENT_POINTER },
	{ NULL, "arg arg1 arg2 arg3 arg4 arg5 data flag flags mask val3", .kind = ARGUMENT_HEX },
	{},
};

static const struct rule pointer_rules[] = {
	{ "execve execveat", "argv", .kind = ARGUMENT_STRING_LIST },
	{ "connect bind sendto", "uservaddr umyaddr addr", .kind = ARGUMENT_SOCKET_ADDRESS },
	{ "pipe pipe2 socketpair", "fildes usockvec", .kind = ARGUMENT_DESCRIPTOR_PAIR },
	{ "openat2", "how", ARGUMENT_FLAGS_STRUCT, open_flags },
	{ "clone3", "uargs", ARGUMENT_FLAGS_STRUCT, clone_flags },
	{ NULL, "rqtp tsp utime uts timeout u_abs_timeout", .kind = ARGUMENT_TIMESPEC },
	{ "uname sethostname setdomainname", "name", .kind = ARGUMENT_POINTER },
	{ NULL,
	  "filename pathname path name oldname newname from_pathname to_pathname dev_name dir_name "
	  "type new_root put_old special specialfile library uname u_name _fs_name",
	  .kind = ARGUMENT_STRING },
	{},
};

bool is_listed(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = list; length && (at = strstr(at, word)); at += length)
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static enum argument_kind kind_of_number(const char *type, const char *name)
{
	skip_prefix(type, "const ", &type);
	if (ends_with(name, "fd"))
		return ARGUMENT_DESCRIPTOR;
	if (streq(type, "umode_t"))
		return ARGUMENT_OCTAL;
	if (is_listed("uid_t gid_t qid_t", type))
		return ARGUMENT_OWNER;
	if (is_listed("long off_t loff_t", type))
		return ARGUMENT_LONG;
	if (streq(type, "unsigned long") || is_listed("size_t u64 __u64 aio_context_t", type))
		return ARGUMENT_UNSIGNED_LONG;
	if (starts_with(type, "unsigned") || is_listed("u32 __u32", type))
		return ARGUMENT_UNSIGNED_INT;
	return ARGUMENT_INT;
}

static struct argument classify(const char *call, const char *type, const char *name)
{
	bool is_pointer = strchr(type, '*') || strstr(type, "cap_user_");
	enum argument_kind plain = is_pointer ? ARGUMENT_POINTER : kind_of_number(type, name);
	/* The upper half of such an argument's register may hold anything. */
	bool is_int = plain == ARGUMENT_INT || plain == ARGUMENT_UNSIGNED_INT;

	for (const struct rule *rule = is_pointer ? pointer_rules : number_rules; rule->arguments;
	     rule++)
		if ((!rule->calls || is_listed(rule->calls, call)) &&
		    is_listed(rule->arguments, name))
			return (struct argument){ name,
						  rule->kind == ARGUMENT_HEX && is_int ?
							  ARGUMENT_HEX_INT :
							  rule->kind,
						  rule->constants };
	return (struct argument){ name, .kind = plain };
}

static bool creates_file(u64 flags)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
}

static u32 used_by_open(const u64 *values)
{
	return 2 + creates_file(values[1]);
}

static u32 used_by_openat(const u64 *values)
{
	return 3 + creates_file(values[2]);
}

static u32 used_by_mmap(const u64 *values)
{
	return values[3] & MAP_ANONYMOUS ? 4 : 6;
}

static u32 used_by_fcntl(const u64 *values)
{
	return (u32)values[1] == F_GETFD || (u32)values[1] == F_GETFL ? 2 : 3;
}

static u32 used_by_futex(const u64 *values)
{
	switch ((int)values[1] & FUTEX_CMD_MASK) {
	case FUTEX_UNLOCK_PI:
	case FUTEX_TRYLOCK_PI:
		return 2;
	case FUTEX_WAKE:
		return 3;
	case FUTEX_WAIT:
	case FUTEX_LOCK_PI:
		return 4;
	}
	return 6;
}

void signature__parse(struct signature *signature, const char *call, const char *declaration,
		      struct arena *arena)
{
	static const struct {
		const char *call;
		u32 (*count_used)(const u64 *values);
	} variadic[] = {
		{ "open", used_by_open },   { "openat", used_by_openat }, { "mmap", used_by_mmap },
		{ "fcntl", used_by_fcntl }, { "futex", used_by_futex },
	};
	char *rest = arena__strdup(arena, declaration ?:
							"long arg0,long arg1,long arg2,"
							"long arg3,long arg4,long arg5");

	*signature = (struct signature){};
	for (char *type; (type = strsep(&rest, ",")) && signature->count < SYSCALL_ARGUMENTS;) {
		char *space = strrchr(type, ' ');

		if (!space)
			break;
		*space = '\0';
		signature->arguments[signature->count++] =
			declaration ? classify(call, type, space + 1) :
				      (struct argument){ space + 1, .kind = ARGUMENT_HEX };
	}
	for (size_t i = 0; i < ARRAY_SIZE(variadic) && declaration; i++)
		if (streq(variadic[i].call, call))
			signature->count_used = variadic[i].count_used;
}

bool signature__has(const struct signature *signature, enum argument_kind kind)
{
	for (u32 i = 0; i < signature->count; i++)
		if (signature->arguments[i].kind == kind)
			return true;
	return false;
}

/* A tracepoint is named after the function that implements the call. */
const char *signature__tracepoint(const struct tracefs *tracefs, const char *call,
				  struct arena *arena)
{
	static const char *const affixes[][2] = {
		{ "", "" }, { "new", "" }, { "", "64" }, { "", "_64" }, { "arm64_", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(affixes) && tracefs->root; i++) {
		AUTO_FREE char *event =
			xasprintf("sys_enter_%s%s%s", affixes[i][0],
				  streq(call, "umount2") ? "umount" : call, affixes[i][1]);

		if (tracefs__has_event(tracefs, "syscalls", event))
			return arena__printf(arena, "syscalls:%s", event);
	}
	return NULL;
}

const char *signature__read(const struct tracefs *tracefs, const char *call, struct arena *arena)
{
	AUTO_ARENA struct arena scratch = {};
	AUTO_BUF struct buf declaration = {};
	const char *name = signature__tracepoint(tracefs, call, &scratch);
	const char *format = name ? tracefs__read_event(tracefs, &scratch, name, "format") : NULL;
	const struct tracepoint *tracepoint =
		format ? tracepoint__parse("syscalls", format, sizeof(long), &scratch) : NULL;

	if (!tracepoint)
		return NULL;
	tracepoint__for_each_own_field(field, tracepoint)
		if (!starts_with(field->name, "__"))
			buf__printf(&declaration, "%s%s %s", declaration.len ? "," : "",
				    field->type_name, field->name);
	return arena__strdup(arena, buf__string(&declaration));
}
