// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/choice.h"

#include "base/suggest.h"
#include "bpf/object.h"
#include "event/selection.h"
#include "syscall/numbers.h"

static bool matches_number(const struct syscall_number *numbers, const char *glob)
{
	while (numbers->name && !glob__matches(glob, numbers->name))
		numbers++;
	return numbers->name;
}

static bool names_call(const char *glob)
{
	return matches_number(native_syscalls, glob) || matches_number(compat_syscalls, glob);
}

/* Only a bare word can be a mistyped call. The errors of all else are for the events to report. */
static bool names_event(const char *item)
{
	GUARD(selection__free) struct selection trial = {};

	return strpbrk(item, ":/%{") || object__is_named_by(item) ||
	       !failed(selection__parse(&trial, item));
}

static struct error *unknown_name(const char *name, bool may_be_event)
{
	struct suggestions near = { .typed = name };

	for (const struct syscall_number *call = native_syscalls; call->name; call++)
		suggestions__consider(&near, call->name);
	return suggestions__offer(&near, "",
				  error__new("no system call %s'%s'",
					     may_be_event ? "or event is called " : "is called ",
					     name));
}

struct error *syscall_choice__parse(struct syscall_choice *choice, const char *list,
				    struct buf *rest)
{
	AUTO_VEC string_vec items = {};
	bool excludes = false;

	TRY(selection__split(&choice->arena, list, &items));
	vec__for_each(item, &items) {
		bool is_negated = **item == '!';
		const char *name = *item + is_negated;

		excludes |= is_negated;
		if (names_call(name))
			vec__push(excludes ? &choice->unwanted : &choice->wanted, name);
		else if (!is_negated && names_event(name))
			buf__printf(rest, "%s%s", rest->len ? "," : "", name);
		else
			return unknown_name(name, !is_negated);
	}
	return NULL;
}

void syscall_choice__print(const struct syscall_choice *choice, struct buf *out)
{
	vec__for_each(glob, &choice->wanted)
		buf__printf(out, "%s,", *glob);
	vec__for_each(glob, &choice->unwanted)
		buf__printf(out, "!%s,", *glob);
}

static bool matches_any(const string_vec *globs, const char *name)
{
	vec__for_each(glob, globs)
		if (glob__matches(*glob, name))
			return true;
	return false;
}

bool syscall_choice__excludes(const struct syscall_choice *choice, const char *name)
{
	return matches_any(&choice->unwanted, name);
}

bool syscall_choice__has(const struct syscall_choice *choice, const char *name)
{
	return (!choice->wanted.len || matches_any(&choice->wanted, name)) &&
	       !syscall_choice__excludes(choice, name);
}

static bool has_match(const struct syscall_choice *choice, const struct syscall_number *call,
		      const char *glob)
{
	while (call->name &&
	       !(glob__matches(glob, call->name) && syscall_choice__has(choice, call->name)))
		call++;
	return call->name;
}

bool syscall_choice__has_match(const struct syscall_choice *choice, const char *glob)
{
	return has_match(choice, native_syscalls, glob) || has_match(choice, compat_syscalls, glob);
}

void syscall_choice__free(struct syscall_choice *choice)
{
	vec__free(&choice->wanted);
	vec__free(&choice->unwanted);
	arena__free(&choice->arena);
}
