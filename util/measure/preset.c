// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/preset.h"

#include <unistd.h>

bool preset__kernel_has(const char *tracepoint)
{
	AUTO_FREE char *system = xstrndup(tracepoint, strcspn(tracepoint, ":"));
	struct tracefs tracefs;

	return !failed(tracefs__open(&tracefs)) &&
	       tracefs__has_event(&tracefs, system, strchr(tracepoint, ':') + 1);
}

static struct error *no_tracepoint(const struct preset *preset, const char *name)
{
	return error__new("this kernel has no tracepoint %s. It needs %s.", name,
			  preset->kernel_needs);
}

static struct error *add_tracepoint(const struct preset *preset, struct measure_setup *setup,
				    const char *choices)
{
	bool is_optional = skip_prefix(choices, "?", &choices);
	char *first = arena__strdup(&setup->arena, choices);

	for (char *rest = first, *name; (name = strsep(&rest, "|"));)
		if (preset__kernel_has(name))
			return measure_setup__add_events(setup, name);
	return is_optional ? NULL : no_tracepoint(preset, first);
}

static struct error *check_setup(const struct measure_setup *setup)
{
	struct tracefs tracefs;

	TRY(tracefs__open(&tracefs));

	AUTO_FREE char *events = xasprintf("%s/events", tracefs.root);

	if (access(events, R_OK | X_OK))
		return error__append(error__system("cannot read %s", events), ". Run as root.");
	if (setup->sampling.frequency || setup->sampling.period > 1)
		return error__usage("the analysis needs every event, so -F and -c do not apply");
	if (setup->sampling.no_samples || setup->sampling.all_user)
		return error__usage(
			"the analysis needs every event, so -n and --all-user do not apply");
	/* Without its period, sched_stat_runtime has a sample for each nanosecond. */
	if (setup->sampling.periods == CHOICE_NO)
		return error__usage(
			"the analysis needs each event once, so --no-period does not apply");
	return NULL;
}

struct error *preset__require(const struct preset *preset, const struct measure_setup *setup)
{
	TRY(check_setup(setup));
	for (const char *const *name = preset->tracepoints; *name; name++)
		if (!preset__kernel_has(*name))
			return no_tracepoint(preset, *name);
	return NULL;
}

static struct error *add_tracepoints(const struct preset *preset, struct measure_setup *setup)
{
	TRY(check_setup(setup));
	setup->sampling.period = 1;
	setup->sampling.raw = true;
	for (const char *const *choices = preset->tracepoints; *choices; choices++)
		TRY(add_tracepoint(preset, setup, *choices));
	return NULL;
}

struct error *preset__apply(const struct preset *preset, struct measure_setup *setup)
{
	struct target *target = &setup->target;

	TRY(preset->tracepoints ? add_tracepoints(preset, setup) : NULL);
	target->all_cpus |= preset->all_cpus && !target__has_tasks(target) && !target->cpu_list;
	if (preset->call_graph && !setup->sampling.callchains)
		TRY(sampling__parse_call_graph(&setup->sampling, preset->call_graph));
	return preset->adjust ? preset->adjust(setup, preset->context) : NULL;
}
