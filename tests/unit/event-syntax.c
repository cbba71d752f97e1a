// SPDX-License-Identifier: GPL-2.0-or-later
/* From the text of -e, and the options, to attrs. Tracepoints come from a made-up tracefs. */
#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "event/selection.h"

/* Each one's id is its index. */
static const char *const tracepoints[] = { "probe/open", "probe/open_1", "probe/p", "sched/wake" };
static char root[] = "/tmp/kperf-tracefs.XXXXXX";

static void make_folder(const char *path, size_t length)
{
	AUTO_FREE char *full = xasprintf("%s/events/%.*s", root, (int)length, path);

	mkdir(full, 0700);
}

static int make_tracefs(void **state UNUSED)
{
	assert_non_null(mkdtemp(root));
	make_folder("", 0);
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++) {
		AUTO_FREE char *path = xasprintf("%s/events/%s/id", root, tracepoints[i]);

		make_folder(tracepoints[i], strcspn(tracepoints[i], "/"));
		make_folder(tracepoints[i], strlen(tracepoints[i]));

		FILE *file = fopen(path, "w");

		assert_non_null(file);
		fprintf(file, "%zu\n", i);
		assert_int_equal(fclose(file), 0);
	}
	return 0;
}

static int remove_entry(const char *path, const struct stat *st UNUSED, int type UNUSED,
			struct FTW *where UNUSED)
{
	return remove(path);
}

static int remove_tracefs(void **state UNUSED)
{
	return nftw(root, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

#define SELECTION(name) GUARD(selection__free) struct selection name = { .tracefs.root = root }

static const struct perf_event_attr *attr_of(const struct selection *selection, size_t index)
{
	assert_true(index < selection->events.all.len);
	return &selection->events.all.items[index]->attr;
}

TEST(names_give_a_type_and_a_config)
{
	static const struct {
		const char *text;
		u32 type;
		u64 config;
	} cases[] = {
		{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
		{ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
		{ "L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000 },
		{ "LLC-stores", PERF_TYPE_HW_CACHE, 0x102 },
		{ "sched:wake", PERF_TYPE_TRACEPOINT, 3 },
		{ "probe:p", PERF_TYPE_TRACEPOINT, 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		SELECTION(selection);

		assert_ok(selection__parse(&selection, cases[i].text));
		assert_int_equal(selection.events.all.len, 1);
		assert_string_equal(selection.events.all.items[0]->name, cases[i].text);
		assert_int_equal(attr_of(&selection, 0)->type, cases[i].type);
		assert_int_equal(attr_of(&selection, 0)->config, cases[i].config);
	}
}

TEST(lists_and_globs_keep_their_order)
{
	static const char *const names[] = { "cs", "probe:open", "probe:open_1", "sched:wake" };
	SELECTION(selection);

	assert_ok(selection__parse(&selection, "cs,probe:op*"));
	assert_ok(selection__parse(&selection, "*:wake"));
	assert_int_equal(selection.events.all.len, ARRAY_SIZE(names));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_string_equal(selection.events.all.items[i]->name, names[i]);
}

TEST(modifiers_choose_levels_and_precision)
{
	static const struct {
		const char *text;
		bool user, kernel, hypervisor;
		unsigned int precision;
	} cases[] = {
		{ "cycles", true, true, true, 0 },     { "cycles:u", true, false, false, 0 },
		{ "cycles:kh", false, true, true, 0 }, { "cycles:pup", true, false, false, 2 },
		{ "cycles:P", true, true, true, 3 },   { "sched:wake:k", false, true, false, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		SELECTION(selection);

		assert_ok(selection__parse(&selection, cases[i].text));

		const struct perf_event_attr *attr = attr_of(&selection, 0);

		assert_int_equal(!attr->exclude_user, cases[i].user);
		assert_int_equal(!attr->exclude_kernel, cases[i].kernel);
		assert_int_equal(!attr->exclude_hv, cases[i].hypervisor);
		assert_int_equal(attr->precise_ip, cases[i].precision);
	}
}

TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "", "names no event" },
		{ "cylces", "did you mean 'cycles'" },
		{ "cylces:u", "did you mean 'cycles'" },
		{ "cs,nothing", "event 'nothing'" },
		{ "cycles:", "no modifier follows" },
		{ "sched:wake:", "no modifier follows" },
		{ "cycles:ux", "'ux' are not modifiers" },
		{ "cycles:pppp", "highest precision" },
		{ "sched:waek", "did you mean 'sched:wake'" },
		{ "probe_server:*", "kperf probe -l" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		SELECTION(selection);

		assert_error(selection__parse(&selection, cases[i][0]), cases[i][1]);
	}
}

TEST(tracepoints_record_every_hit_unless_a_rate_is_given)
{
	const struct target target = { .command = (const char *[]){ "true", NULL } };
	SELECTION(usual);
	SELECTION(counted);

	assert_ok(selection__parse(&usual, "cpu-clock,sched:wake"));
	assert_ok(selection__configure(&usual, &(struct sampling){}, &target));
	assert_true(attr_of(&usual, 0)->freq);
	assert_false(attr_of(&usual, 1)->freq);
	assert_int_equal(attr_of(&usual, 1)->sample_period, 1);
	assert_true(attr_of(&usual, 1)->sample_type & PERF_SAMPLE_RAW);

	assert_ok(selection__parse(&counted, "sched:wake"));
	assert_ok(selection__configure(&counted, &(struct sampling){ .period = 7 }, &target));
	assert_false(attr_of(&counted, 0)->freq);
	assert_int_equal(attr_of(&counted, 0)->sample_period, 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		T(names_give_a_type_and_a_config),
		T(lists_and_globs_keep_their_order),
		T(modifiers_choose_levels_and_precision),
		T(mistakes_are_named),
		T(tracepoints_record_every_hit_unless_a_rate_is_given),
	};

	return cmocka_run_group_tests(tests, make_tracefs, remove_tracefs);
}
