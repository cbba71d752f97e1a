/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The arguments of a system call, and how each is shown. Their names and C types come from tracefs,
 * as a declaration such as "int dfd,const char * filename".
 */
#pragma once

#include "sys/tracefs.h"
#include "syscall/constants.h"

#define SYSCALL_ARGUMENTS 6

enum argument_kind {
	ARGUMENT_INT,
	ARGUMENT_UNSIGNED_INT,
	ARGUMENT_OWNER, /* a user or a group */
	ARGUMENT_LONG,
	ARGUMENT_UNSIGNED_LONG,
	ARGUMENT_HEX,
	ARGUMENT_HEX_INT,
	ARGUMENT_POINTER,
	ARGUMENT_OCTAL,
	ARGUMENT_SIGNAL,
	ARGUMENT_CONSTANTS,
	ARGUMENT_FCNTL_VALUE,	/* for the command before it */
	ARGUMENT_SOCKET_OPTION, /* of the level before it */
	ARGUMENT_DESCRIPTOR,
	/* These point to what is shown. */
	ARGUMENT_STRING,
	ARGUMENT_STRING_LIST,
	ARGUMENT_TIMESPEC,
	ARGUMENT_SOCKET_ADDRESS,  /* whose size is the next argument */
	ARGUMENT_FLAGS_STRUCT,	  /* whose first member has 64 bits of ->constants */
	ARGUMENT_DESCRIPTOR_PAIR, /* which the call fills */
};

struct argument {
	const char *name;
	enum argument_kind kind;
	const struct constant *constants;
};

struct signature {
	struct argument arguments[SYSCALL_ARGUMENTS];
	u32 count;
	/* Optional: how many of the arguments mean anything, given their values. */
	u32 (*count_used)(const u64 *values);
};

/* The "syscalls:sys_enter_NAME" of a call, in @arena; or NULL if the kernel has none. */
const char *signature__tracepoint(const struct tracefs *tracefs, const char *call,
				  struct arena *arena);
/* The running kernel's declaration of a call, in @arena; or NULL. */
const char *signature__read(const struct tracefs *tracefs, const char *call, struct arena *arena);
/* Without a @declaration there are six numbers. The names are copied into @arena. */
void signature__parse(struct signature *signature, const char *call, const char *declaration,
		      struct arena *arena);
bool signature__has(const struct signature *signature, enum argument_kind kind);

/* Whether @word is one of those in @list, which has a space between any two. */
bool is_listed(const char *list, const char *word);
