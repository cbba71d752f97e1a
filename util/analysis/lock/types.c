// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lock/types.h"

#include "base/text.h"

static const struct {
	u32 type;
	const char *name;
} lock_types[] = {
	{ 0, "semaphore" },
	{ LOCK_SPIN, "spinlock" },
	{ LOCK_SPIN | LOCK_READ, "rwlock:R" },
	{ LOCK_SPIN | LOCK_WRITE, "rwlock:W" },
	{ LOCK_READ, "rwsem:R" },
	{ LOCK_WRITE, "rwsem:W" },
	{ LOCK_RT, "rt-mutex" },
	{ LOCK_RT | LOCK_READ, "rwlock-rt:R" },
	{ LOCK_RT | LOCK_WRITE, "rwlock-rt:W" },
	{ LOCK_PERCPU | LOCK_READ, "pcpu-sem:R" },
	{ LOCK_PERCPU | LOCK_WRITE, "pcpu-sem:W" },
	{ LOCK_MUTEX, "mutex" },
};

const char *lock_type__name(u32 type)
{
	for (size_t i = 0; i < ARRAY_SIZE(lock_types); i++)
		if (lock_types[i].type == type)
			return lock_types[i].name;
	return "unknown";
}

struct error *lock_types__parse(const char *list, u32_vec *types)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	text__split_list(&arena, list, &names);
	vec__for_each(name, &names) {
		size_t before = types->len;
		const char *rest;

		for (size_t i = 0; i < ARRAY_SIZE(lock_types); i++)
			if (skip_prefix(lock_types[i].name, *name, &rest) &&
			    (!*rest || *rest == ':'))
				vec__push(types, lock_types[i].type);
		if (types->len == before)
			return error__usage("--type-filter takes spinlock, mutex, rwsem, rwlock, "
					    "semaphore, rt-mutex, rwlock-rt or pcpu-sem, not '%s'",
					    *name);
	}
	return names.len ? NULL : error__usage("--type-filter names nothing");
}
