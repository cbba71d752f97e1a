// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/target.h"

#include <pwd.h>
#include <unistd.h>

#include "base/text.h"
#include "io/file.h"
#include "io/log.h"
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

static struct error *add_user(struct target *target)
{
	const struct passwd *account = getpwnam(target->user);
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC int_vec pids = {};
	u64 uid = account ? account->pw_uid : 0;
	struct proc_task task;

	if (!account && !text__to_u64(target->user, &uid))
		return error__new("there is no user '%s'", target->user);
	procfs__list_processes(&pids);
	vec__for_each(pid, &pids) {
		if (*pid != getpid() && procfs__read_task(*pid, &arena, &task) && task.uid == uid) {
			vec__push(&target->pids, *pid);
			procfs__list_threads(*pid, &target->tids);
		}
	}
	return target->pids.len ? NULL : error__new("the user '%s' has no processes", target->user);
}

/* A container or an initramfs may lack them. */
static struct error *check_mounts(void)
{
	TRY(procfs__check_mounted());
	if (!file__exists("/sys/devices"))
		log__warn(
			"no /sys, so no PMU is known and the CPUs are guessed: mount it with 'mount -t sysfs sysfs /sys'");
	return NULL;
}

struct error *target__resolve(struct target *target)
{
	if (target->all_cpus && target__has_tasks(target))
		return error__usage(
			"-a measures every task, so it cannot be used with -p, -t or -u");
	if (target->user && (target->pid_list || target->tid_list))
		return error__usage("-u cannot be used with -p or -t");
	if (target->per_thread && (target__has_cpus(target) || target->cpu_list)) {
		log__warn("--per-thread does not apply with -a or -C");
		target->per_thread = false;
	}
	TRY(check_mounts());
	TRY(target->user ? add_user(target) : NULL);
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
