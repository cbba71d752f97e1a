// SPDX-License-Identifier: GPL-2.0-or-later
#include "selftest/plan.h"

static bool fits(const struct planned_check *planned, const char *word)
{
	u64 number;

	return text__to_u64(word, &number) ? number == planned->number :
					     *word && strcasestr(planned->check->name, word);
}

static struct error *mark(check_plan *plan, const char *word, bool skips)
{
	bool any = false;

	vec__for_each(planned, plan)
		if (fits(planned, word))
			any = *(skips ? &planned->is_skipped : &planned->is_chosen) = true;
	return any ? NULL :
		     error__usage("no check matches '%s'; 'kperf test list' shows them", word);
}

struct error *check_plan__make(check_plan *plan, const char *const *words,
			       const string_vec *skip_lists)
{
	static const struct selftest *const tables[] = { event_checks, probe_checks, stack_checks,
							 symbol_checks, bpf_checks };
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec skipped = {};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct selftest *check = tables[i]; check->name; check++)
			vec__push(plan, { check, plan->len + 1, .is_chosen = !*words });
	for (; *words; words++)
		TRY(mark(plan, *words, false));
	vec__for_each(list, skip_lists)
		text__split_list(&arena, *list, &skipped);
	vec__for_each(word, &skipped)
		TRY(mark(plan, *word, true));
	return NULL;
}
