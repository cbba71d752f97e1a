// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/literals.h"

#include "data/cpu-layout.h"
#include "io/file.h"
#include "sys/cpu-id.h"
#include "sys/cpus.h"
#include "sys/pmu.h"

static bool splits_core(const struct target *target, const char *core)
{
	AUTO_VEC int_vec cpus = {};
	size_t chosen = 0;

	error__free(cpus__parse(core, &cpus));
	vec__for_each(cpu, &cpus)
		chosen += vec__contains(&target->cpus, *cpu);
	return chosen && chosen < cpus.len;
}

static void read_machine(struct literals *literals)
{
	AUTO_CPU_LAYOUT struct cpu_layout layout = {};

	if (literals->packages)
		return;
	cpu_layout__read_sysfs(&layout);
	literals->cpus = layout.cpus.len;
	vec__for_each(cpu, &layout.cpus)
		literals->online += cpu->core >= 0;
	literals->cores = layout.cores.len;
	literals->packages = max(layout.packages.len, 1);
	literals->dies = max(layout.dies.len, literals->packages);
	literals->has_whole_cores = target__has_cpus(literals->target);
	vec__for_each(core, &layout.cores)
		literals->has_whole_cores &= !splits_core(literals->target, *core);
}

bool literals__has_smt(struct literals *literals)
{
	AUTO_FREE char *active = file__read_text("%s/devices/system/cpu/smt/active", sysfs__root());

	read_machine(literals);
	return active ? streq(active, "1") : literals->cores < literals->online;
}

bool literals__is_core_wide(struct literals *literals)
{
	return !literals__has_smt(literals) ||
	       (literals->has_whole_cores && literals->span < SPAN_CPU);
}

static double count_slots(const char *core_pmu)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec cores = {};

	pmu__list_cores(&arena, &cores);

	AUTO_FREE char *text =
		cores.len ? pmu__capability(core_pmu ?: *cores.items, "slots") : NULL;

	return strtod(text ?: "0", NULL);
}

static bool has_persistent_memory(void)
{
	AUTO_FREE char *path = xasprintf("%s/firmware/acpi/tables/NFIT", sysfs__root());

	return file__exists(path);
}

/* Formulas divide a sum by the packages or dies that it is from, so a part has only its own. */
static bool find_size(struct literals *literals, const char *name, double *value)
{
	bool is_whole = literals->span == SPAN_ALL || literals->span == SPAN_TASKS;
	size_t dies_per_package = literals->dies / literals->packages;

	if (streq(name, "num_packages"))
		*value = is_whole ? (double)literals->packages : 1;
	else if (streq(name, "num_dies"))
		*value = (double)(is_whole			 ? literals->dies :
				  literals->span == SPAN_PACKAGE ? dies_per_package :
								   1);
	else if (streq(name, "num_cores"))
		*value = (double)literals->cores;
	else if (streq(name, "num_cpus"))
		*value = (double)literals->cpus;
	else if (streq(name, "num_cpus_online"))
		*value = (double)literals->online;
	else if (streq(name, "system_tsc_freq"))
		*value = cpu_info__tsc_frequency();
	else
		return false;
	return true;
}

struct error *literals__get(struct literals *literals, const char *core_pmu, const char *name,
			    double *value)
{
	AUTO_FREE char *key = text__lower(xstrdup(name));
	bool may_be_zero = true;

	read_machine(literals);
	if (streq(key, "smt_on")) {
		*value = literals__has_smt(literals);
	} else if (streq(key, "core_wide")) {
		*value = literals__is_core_wide(literals);
	} else if (streq(key, "target_cpu")) {
		*value = target__has_cpus(literals->target);
	} else if (streq(key, "has_pmem")) {
		*value = has_persistent_memory();
	} else if (streq(key, "slots")) {
		*value = count_slots(core_pmu);
		may_be_zero = false;
	} else if (find_size(literals, key, value)) {
		may_be_zero = false;
	} else {
		return error__new("it needs #%s, which kperf does not know", name);
	}
	return *value || may_be_zero ?
		       NULL :
		       error__new("it needs #%s, which this machine does not report", name);
}
