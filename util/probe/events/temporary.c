// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/temporary.h"

#include <unistd.h>

#include "io/file.h"
#include "io/log.h"

#define GROUP_PREFIX "kperf_"
#define START_TIME_FIELD 22

/* A pid may be used again, but not with the same start time. NULL if no such process is running. */
static char *group_of(long pid)
{
	AUTO_FREE char *stat = file__read_text("/proc/%ld/stat", pid);
	char *rest = stat ? strrchr(stat, ')') : NULL;
	const char *word = NULL;

	if (!rest || starts_with(rest, ") Z"))
		return NULL;
	for (int field = 2; field <= START_TIME_FIELD; field++)
		word = text__next_word(&rest);
	return word ? xasprintf(GROUP_PREFIX "%ld_%s", pid, word) : NULL;
}

static bool is_left_over(const char *group)
{
	const char *numbers;
	char *end;
	u64 start;

	if (!skip_prefix(group, GROUP_PREFIX, &numbers))
		return false;

	long pid = strtol(numbers, &end, 10);

	if (pid <= 0 || *end != '_' || !text__to_u64(end + 1, &start))
		return false;

	AUTO_FREE char *live = group_of(pid);

	return !live || !streq(live, group);
}

/* A run in another pid namespace looks dead, but the kernel keeps events that are in use. */
static void delete_left_over(const struct registry *registry)
{
	vec__for_each(probe, &registry->probes)
		if (is_left_over(probe->group) &&
		    !failed(registry__delete(registry, probe->is_uprobe, probe->group,
					     probe->event)))
			log__debug("Removed %s, which a killed run left behind", probe->name);
}

void temporary_probes__remove_left_over(void)
{
	AUTO_REGISTRY struct registry registry = {};

	if (!failed(registry__open(&registry)))
		delete_left_over(&registry);
}

struct error *temporary_probes__place(struct temporary_probes *probes)
{
	if (!probes->defs.all.len)
		return NULL;
	probes->group = group_of(getpid());
	if (!probes->group)
		return error__new("temporary probes need /proc, which is not mounted");
	probes->batch.private_group = probes->group;
	TRY(batch__open(&probes->batch));
	delete_left_over(&probes->batch.registry);
	return batch__add(&probes->batch, &probes->defs);
}

void temporary_probes__close(struct temporary_probes *probes)
{
	batch__close(&probes->batch);
	probe_defs__free(&probes->defs);
	free(probes->group);
}
