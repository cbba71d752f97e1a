// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/built-in.h"

#include "io/file.h"
#include "sys/pmu.h"

#define PERCENT "100%"
#define TOPDOWN(name) "topdown\\-" name
#define RETIRING TOPDOWN("retiring")
#define BAD_SPEC TOPDOWN("bad\\-spec")
#define FRONTEND TOPDOWN("fe\\-bound")
#define BACKEND TOPDOWN("be\\-bound")
#define SHARE(slots) slots " / (" RETIRING " + " BAD_SPEC " + " FRONTEND " + " BACKEND ")"
#define REST(whole, part) SHARE("max(" whole " - " TOPDOWN(part) ", 0)")

struct definition {
	const char *name, *expression, *scale_unit;
};

static const struct definition first_level[] = {
	{ "tma_retiring", SHARE(RETIRING), PERCENT },
	{ "tma_bad_speculation", SHARE(BAD_SPEC), PERCENT },
	{ "tma_frontend_bound", SHARE(FRONTEND), PERCENT },
	{ "tma_backend_bound", SHARE(BACKEND), PERCENT },
	{},
};

static const struct definition second_level[] = {
	{ "tma_heavy_operations", SHARE(TOPDOWN("heavy\\-ops")), PERCENT },
	{ "tma_light_operations", REST(RETIRING, "heavy\\-ops"), PERCENT },
	{ "tma_branch_mispredicts", SHARE(TOPDOWN("br\\-mispredict")), PERCENT },
	{ "tma_machine_clears", REST(BAD_SPEC, "br\\-mispredict"), PERCENT },
	{ "tma_fetch_latency", SHARE(TOPDOWN("fetch\\-lat")), PERCENT },
	{ "tma_fetch_bandwidth", REST(FRONTEND, "fetch\\-lat"), PERCENT },
	{ "tma_memory_bound", SHARE(TOPDOWN("mem\\-bound")), PERCENT },
	{ "tma_core_bound", REST(BACKEND, "mem\\-bound"), PERCENT },
	{},
};

static const struct definition transactions[] = {
	{ "tsx_transactional_cycles", "cycles\\-t / cycles", PERCENT },
	{ "tsx_aborted_cycles", "max(cycles\\-t - cycles\\-ct, 0) / cycles", PERCENT },
	{ "tsx_cycles_per_transaction", "cycles\\-t / tx\\-start", "1cycles / transaction" },
	{},
};

static const struct definition elisions[] = {
	{ "tsx_cycles_per_elision", "cycles\\-t / el\\-start", "1cycles / elision" },
	{},
};

/* While the other counters are frozen, aperf goes on. */
static const struct definition interrupts[] = {
	{ "smi_cycles", "1 - cycles / msr@aperf@ if msr@smi@ > 0 else 0", PERCENT },
	{ "smi_num", "msr@smi@", "1SMI#" },
	{},
};

static void add(const struct definition *definitions, const char *pmu, struct arena *arena,
		metric_vec *metrics)
{
	for (; definitions->name; definitions++) {
		struct vendor_metric *metric = arena__alloc(arena, sizeof(*metric));

		*metric = (struct vendor_metric){ definitions->name, definitions->expression, "",
						  definitions->scale_unit, .core_pmu = pmu };
		vec__push(metrics, metric);
	}
}

/* A formula takes raw counts, and some of these count cycles that sysfs scales to slots. */
static const char *in_slots(const char *pmu, const char *first, const char *second,
			    struct arena *arena)
{
	AUTO_FREE char *event = xasprintf("topdown-%s-%s", first, second);
	AUTO_FREE char *scale = pmu__event_property(pmu, event, "scale");

	return arena__printf(arena, "(" TOPDOWN("%s\\-%s") " * %s)", first, second, scale ?: "1");
}

/* Before Ice Lake, the shares follow from what was issued and retired. */
static void add_from_total_slots(const char *pmu, struct arena *arena, metric_vec *metrics)
{
	const char *total = in_slots(pmu, "total", "slots", arena);
	const char *retired = in_slots(pmu, "slots", "retired", arena);
	const char *unfilled = in_slots(pmu, "fetch", "bubbles", arena);
	const char *used = arena__printf(arena, "%s + %s", in_slots(pmu, "slots", "issued", arena),
					 pmu__has_event(pmu, "topdown-recovery-bubbles") ?
						 in_slots(pmu, "recovery", "bubbles", arena) :
						 "0");
	const struct definition shares[] = {
		{ "tma_retiring", arena__printf(arena, "%s / %s", retired, total), PERCENT },
		{ "tma_bad_speculation",
		  arena__printf(arena, "(%s - %s) / %s", used, retired, total), PERCENT },
		{ "tma_frontend_bound", arena__printf(arena, "%s / %s", unfilled, total), PERCENT },
		{ "tma_backend_bound",
		  arena__printf(arena, "1 - (%s + %s) / %s", used, unfilled, total), PERCENT },
		{},
	};

	add(shares, pmu, arena, metrics);
}

struct error *built_in_metrics__topdown(const char *pmu, u64 level, struct literals *literals,
					struct arena *arena, metric_vec *metrics)
{
	if (level == 2 && pmu__has_event(pmu, "topdown-heavy-ops")) {
		add(second_level, pmu, arena, metrics);
	} else if (level == 1 && pmu__has_event(pmu, "topdown-retiring")) {
		add(first_level, pmu, arena, metrics);
	} else if (level == 1 && pmu__has_event(pmu, "topdown-total-slots")) {
		if (!literals__is_core_wide(literals))
			return error__new(
				"this CPU counts top-down slots for both threads of a core: use -a, without -A, --per-thread or cgroups, or install Intel's tables");
		add_from_total_slots(pmu, arena, metrics);
	}
	return NULL;
}

struct error *built_in_metrics__transactions(struct arena *arena, metric_vec *metrics)
{
	AUTO_VEC string_vec cores = {};
	size_t before = metrics->len;

	pmu__list_cores(arena, &cores);
	vec__for_each(pmu, &cores) {
		if (!pmu__has_event(*pmu, "cycles-t"))
			continue;
		add(transactions, *pmu, arena, metrics);
		if (pmu__has_event(*pmu, "el-start"))
			add(elisions, *pmu, arena, metrics);
	}
	return metrics->len > before ?
		       NULL :
		       error__new("-T needs Intel's TSX, and this CPU has no event cycles-t");
}

/* The setting holds for every user of the counters, so it is left to the administrator. */
struct error *built_in_metrics__smi(struct arena *arena, metric_vec *metrics)
{
	AUTO_VEC string_vec cores = {};

	pmu__list_cores(arena, &cores);

	const char *path = arena__printf(arena, "%s/bus/event_source/devices/%s/freeze_on_smi",
					 sysfs__root(), cores.len ? *cores.items : "cpu");
	AUTO_FREE char *setting = file__read_text("%s", path);

	if (!setting || !pmu__has_event("msr", "smi") || !pmu__has_event("msr", "aperf"))
		return error__new("--smi-cost needs an Intel CPU with msr/smi/, msr/aperf/ and %s",
				  path);
	if (streq(setting, "0"))
		return error__new(
			"--smi-cost needs counters that stop during an SMI. As root: echo 1 >%s",
			path);
	add(interrupts, NULL, arena, metrics);
	return NULL;
}
