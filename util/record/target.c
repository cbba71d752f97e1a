// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/target.h"

#include "base/text.h"
#include "sys/cpus.h"
#include "sys/procfs.h"

static struct error *add_tasks(struct target *target, const char *list, bool whole_processes)
{
	const char *kind = whole_processes ? "process" : "thread";
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, list, &items);
	if (!items.len)
		return error__usage("the list of %s ids is empty", kind);
	vec__for_each(item, &items) {
		struct proc_task task;
		u64 id;

		if (!text__to_u64(*item, &id) || id > INT32_MAX)
			return error__usage("'%s' is not a %s id", *item, kind);
		if (!procfs__read_task((int)id, &arena, &task))
			return error__new("there is no %s %" PRIu64, kind, id);

		bool known = vec__contains(&target->pids, task.pid);

		if (!known)
			vec__push(&target->pids, task.pid);
		if (whole_processes && !known)
			procfs__list_threads(task.pid, &target->tids);
		else if (!whole_processes && !vec__contains(&target->tids, (int)id))
			vec__push(&target->tids, (int)id);
	}
	return NULL;
}

struct error *target__resolve(struct target *target)
{
	if (target->all_cpus && target__has_tasks(target))
		return error__usage("-a measures every task, so it cannot be used with -p or -t");
	TRY(cpus__online(&target->online));
	TRY(target->cpu_list ? cpus__choose(target->cpu_list, &target->cpus) :
			       cpus__online(&target->cpus));
	if (target->pid_list)
		TRY(add_tasks(target, target->pid_list, true));
	if (target->tid_list)
		TRY(add_tasks(target, target->tid_list, false));
	if (target__has_cpus(target))
		vec__push(&target->tids, -1);
	return NULL;
}

void target__free(struct target *target)
{
	vec__free(&target->cpus);
	vec__free(&target->online);
	vec__free(&target->pids);
	vec__free(&target->tids);
}
