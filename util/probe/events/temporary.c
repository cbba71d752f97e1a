// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/temporary.h"

#include <unistd.h>

#include "io/log.h"
#include "sys/run-name.h"

/* A run in another pid namespace looks dead, but the kernel keeps events that are in use. */
static void delete_left_over(const struct registry *registry)
{
	vec__for_each(probe, &registry->probes)
		if (run_name__is_left_over(probe->group) &&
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
	probes->group = run_name__of(getpid());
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
