// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/table.h"

#include "syscall/abi.h"
#include "syscall/descriptor-effects.h"
#include "syscall/numbers.h"

/* A program may ask for any number. With this many in the table, further unknown ones are one. */
#define NUMBERS_MAX 4096
#define OTHER_NUMBER UINT32_MAX

static const char *name_of(const struct syscall_number *numbers, u32 number)
{
	while (numbers->name && numbers->number != number)
		numbers++;
	return numbers->name;
}

static enum result_kind result_of(const char *name)
{
	if (is_listed("exit exit_group rt_sigreturn sigreturn", name))
		return RESULT_NONE;
	if (is_listed("mmap mmap2 mremap brk shmat", name))
		return RESULT_ADDRESS;
	if (is_listed("poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2", name))
		return RESULT_COUNT_OR_TIMEOUT;
	if (streq(name, "fcntl"))
		return RESULT_OF_FCNTL;
	return streq(name, "umask") ? RESULT_OCTAL : RESULT_NUMBER;
}

void syscall_table__declare(struct syscall_table *table, u32 first, const char *lines)
{
	AUTO_FREE char *copy = xstrdup(lines);
	AUTO_BUF struct buf safe = {};

	for (char *rest = copy, *line; (line = strsep(&rest, "\n")); safe.len = 0) {
		buf__text(&safe, line);
		hashmap__set_pointer(&table->declarations, first++,
				     arena__strdup(&table->arena, buf__string(&safe)));
	}
}

const char *syscall_table__declaration(struct syscall_table *table, u32 number, const char *name)
{
	const char *declaration = hashmap__get_pointer(&table->declarations, number);

	if (declaration)
		return declaration;
	if (!table->has_tried_tracefs && failed(tracefs__open(&table->tracefs)))
		table->tracefs.root = NULL;
	table->has_tried_tracefs = true;
	declaration = signature__read(&table->tracefs, name, &table->arena);
	if (declaration)
		hashmap__set_pointer(&table->declarations, number, (char *)declaration);
	return declaration;
}

static struct syscall *describe(struct syscall_table *table, u32 number, const char *known,
				bool is_compat)
{
	struct syscall *syscall = arena__alloc(&table->arena, sizeof(*syscall));
	const char *name =
		known ?:
			number == OTHER_NUMBER ?
			"syscall_unknown" :
			arena__printf(&table->arena, "syscall%s_%u", is_compat ? "32" : "", number);

	*syscall = (struct syscall){
		name,
		number,
		is_compat,
		.is_chosen = syscall_choice__has(table->choice, name) &&
			     syscall_choice__has(&table->recorded, name),
		.execs = is_listed("execve execveat", name),
		.clones = is_listed("clone clone3 fork vfork", name),
		.serves_uprobes = !is_compat && call_abi__serves_uprobes(number),
		.result = result_of(name),
		.effect = is_compat ? NULL : descriptor_effect__of(name),
	};
	/* The same call may take other arguments from a 32-bit program. */
	signature__parse(&syscall->signature, name,
			 known && !is_compat ? syscall_table__declaration(table, number, name) :
					       NULL,
			 &table->arena);
	return syscall;
}

const struct syscall *syscall_table__get(struct syscall_table *table, u64 number, bool is_compat)
{
	u64 key = (u64)is_compat << 32 | (u32)number;
	struct syscall *syscall = hashmap__get_pointer(&table->by_number, key);

	if (syscall)
		return syscall;

	const char *name = name_of(is_compat ? compat_syscalls : native_syscalls, number);

	if (!name && table->by_number.len >= NUMBERS_MAX && (u32)number != OTHER_NUMBER)
		return syscall_table__get(table, OTHER_NUMBER, is_compat);
	syscall = describe(table, number, name, is_compat);
	hashmap__set_pointer(&table->by_number, key, syscall);
	return syscall;
}

void syscall_table__free(struct syscall_table *table)
{
	syscall_choice__free(&table->recorded);
	hashmap__free(&table->by_number);
	hashmap__free(&table->declarations);
	arena__free(&table->arena);
}
