// SPDX-License-Identifier: GPL-2.0-or-later
/* Scaling, spreads and metrics. The readings of hardware counters are made up. */
#include "unit.h"

#include "stat/events.h"
#include "stat/print.h"

#define assert_near(got, wanted) assert_true((got) > (wanted)-1e-6 && (got) < (wanted) + 1e-6)
#define READOUTS(...)                    \
	(const struct counter_reading[]) \
	{                                \
		__VA_ARGS__              \
	}

struct bench {
	struct selection selection;
	struct target target;
	struct count_scope scope;
	struct results counts;
	struct buf out;
};

#define AUTO_BENCH GUARD(bench__free)

static void bench__free(struct bench *bench)
{
	results__free(&bench->counts);
	count_scope__free(&bench->scope);
	selection__free(&bench->selection);
	target__free(&bench->target);
	buf__free(&bench->out);
}

static void set_up(struct bench *bench, const char *events, int cpus)
{
	static const char *const no_command[] = { NULL };

	bench->target.command = no_command;
	for (int cpu = 0; cpu < cpus; cpu++)
		vec__push(&bench->target.cpus, cpu);
	assert_ok(selection__parse(&bench->selection, events));
	assert_ok(count_events__configure(&bench->selection, &bench->target,
					  &(struct count_event_options){}));
	bench->scope = (struct count_scope){ &bench->selection, &bench->target, .scale = true };
	bench->counts.scope = &bench->scope;
}

/* A run of one second. @readings are by event and then by CPU. */
static void add_run(struct bench *bench, const struct counter_reading *readings)
{
	AUTO_VEC reading_vec all = {};

	vec__for_each(event, &bench->selection.events.all)
		vec__for_each(cpu, &bench->target.cpus)
			vec__push(&all, { *event, *cpu, -1, *readings++ });
	results__add_run(&bench->counts, &all, 1000000000);
}

static const char *print(struct bench *bench, const char *separator)
{
	struct count_layout layout = { separator, .with_spread = bench->counts.elapsed.count > 1 };

	setenv("LC_ALL", "C", true);
	bench->out.len = 0;
	count_print__totals(&bench->out, &layout, &bench->counts, (struct count_summary){});
	return buf__string(&bench->out);
}

TEST(a_count_is_scaled_by_its_share_of_time)
{
	assert_near(counter_reading__scaled((struct counter_reading){ 1000, 400, 100 }), 4000);
	assert_near(counter_reading__scaled((struct counter_reading){ 10, 5, 3 }), 17);
	assert_near(counter_reading__scaled((struct counter_reading){ 1000, 400, 400 }), 1000);
	assert_near(counter_reading__scaled((struct counter_reading){ 0, 400, 0 }), 0);
	/* The product does not fit in 64 bits. */
	assert_true(counter_reading__scaled((struct counter_reading){ 1ULL << 50, 1ULL << 45,
								      1ULL << 44 }) == 0x1p51);
}

TEST(the_spread_is_the_standard_error)
{
	for (int huge = 0; huge < 2; huge++) {
		struct stats spread = {};
		double base = huge ? 1e15 : 0;

		stats__add(&spread, base + 90);
		assert_near(stats__std_error(&spread), 0);
		stats__add(&spread, base + 110);
		assert_near(stats__std_error(&spread), 10);
		stats__add(&spread, base + 100);
		assert_near(spread.mean - base, 100);
		assert_near(stats__std_error(&spread), 5.7735027);
		assert_near(stats__std_error_percent(&spread), huge ? 0 : 5.7735027);
	}
	assert_near(stats__std_error_percent(&(struct stats){ .count = 2 }), 0);
}

TEST(each_cpu_is_scaled_by_itself)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "r1", 2);
	add_run(&bench, READOUTS({ 100, 1000, 100 }, { 7, 1000, 1000 }));
	assert_string_equal(print(&bench, ","), "1007,,r1,1100,55.00,,\n");
}

TEST(scaling_can_be_left_out)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "r1", 2);
	bench.scope.scale = false;
	bench.scope.aggregation = PER_CPU;
	add_run(&bench, READOUTS({ 100, 1000, 100 }, { 0, 1000, 0 }));
	assert_string_equal(print(&bench, ","),
			    "CPU0,100,,r1,100,10.00,,\nCPU1,<not counted>,,r1,0,0.00,,\n");
}

TEST(an_interval_is_scaled_by_its_own_times)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "r1", 1);
	add_run(&bench, READOUTS({ 100, 1000, 1000 }));
	results__clear(&bench.counts);
	add_run(&bench, READOUTS({ 110, 2000, 1250 }));
	assert_string_equal(print(&bench, ","), "40,,r1,250,25.00,,\n");
}

TEST(a_run_without_a_turn_is_no_zero)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "r1", 1);
	add_run(&bench, READOUTS({ 90, 30, 30 }));
	add_run(&bench, READOUTS({ 90, 60, 30 }));
	add_run(&bench, READOUTS({ 200, 90, 60 }));
	assert_string_equal(print(&bench, ","), "100,,r1,10.00%,20,66.67,,\n");
}

TEST(hardware_events_have_their_metrics)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench,
	       "cpu-clock,cycles,instructions,instructions:u,branches,branch-misses,LLC-loads,LLC-load-misses",
	       1);
	add_run(&bench, READOUTS({ 500000000, 4, 4 }, { 750000000, 4, 2 }, { 3000000000, 4, 4 },
				 { 5, 4, 4 }, { 2000000, 4, 4 }, { 50000, 4, 4 }, { 800, 4, 4 },
				 { 50, 4, 1 }));
	assert_string_equal(
		print(&bench, NULL),
		"\n Performance counter stats for 'system wide':\n\n"
		"            500.00 msec cpu-clock                        #    0.500 CPUs utilized\n"
		"        1500000000      cycles                           #    3.000 GHz                      (50.00%)\n"
		"        3000000000      instructions                     #    2.00  insn per cycle\n"
		"                 5      instructions:u\n"
		"           2000000      branches                         #    4.000 M/sec\n"
		"             50000      branch-misses                    #    2.50% of all branches\n"
		"               800      LLC-loads                        #    1.600 K/sec\n"
		"               200      LLC-load-misses                  #   25.00% of all LL-cache accesses  (25.00%)\n"
		"\n       1.000000000 seconds time elapsed\n\n");
}

TEST(a_ratio_keeps_to_its_group)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "cycles,{cycles,instructions}", 1);
	add_run(&bench, READOUTS({ 100, 1, 1 }, { 200, 1, 1 }, { 300, 1, 1 }));
	assert_non_null(strstr(print(&bench, ","), ",1.50,insn per cycle\n"));
}

TEST(a_percore_event_is_summed_over_the_cpus_of_a_core)
{
	AUTO_BENCH struct bench bench = {};
	struct count_layout layout = { ",", .core_on_each_cpu = true };

	set_up(&bench, "r1/percore,name=a/,r2", 3);
	bench.scope.aggregation = PER_CPU;
	for (int cpu = 0; cpu < 3; cpu++)
		vec__push(&bench.scope.topology, { true, .core = cpu % 2 });
	add_run(&bench, READOUTS({ 1, 1, 1 }, { 20, 1, 1 }, { 300, 1, 1 }, { 4, 1, 1 }, { 5, 1, 1 },
				 { 6, 1, 1 }));
	assert_non_null(
		strstr(print(&bench, ","),
		       "S0-D0-C0,301,,a,2,100.00,,\nS0-D0-C1,20,,a,1,100.00,,\nCPU0,4,,r2,"));
	bench.out.len = 0;
	count_print__totals(&bench.out, &layout, &bench.counts, (struct count_summary){});
	assert_non_null(strstr(buf__string(&bench.out),
			       "CPU0,301,,a,2,100.00,,\nCPU1,20,,a,1,100.00,,\nCPU2,301,,a,2,"));
}

/* The task ran a quarter of the time on one kind of core, and the rest on the other. */
TEST(merged_kinds_of_core_are_not_each_scaled_to_the_whole_time)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "r1,r2", 0);
	vec__push(&bench.target.cpus, -1);
	vec__for_each(options, &bench.selection.options)
		*options = (struct event_options){ .merged_name = "both", .is_hybrid = true };
	add_run(&bench, READOUTS({ 10, 400, 100 }, { 900, 400, 300 }));
	assert_string_equal(print(&bench, ","), "910,,both,400,100.00,,\n");
}

TEST(metrics_alone_have_a_column_each)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "cycles,instructions,branches,branch-misses,cs", 2);
	bench.scope.aggregation = PER_CPU;
	add_run(&bench, READOUTS({ 10, 1, 1 }, { 10, 1, 1 }, { 15, 1, 1 }, { 0, 1, 0 }, { 8, 1, 1 },
				 { 8, 1, 1 }, { 1, 1, 1 }, { 2, 1, 1 }, { 1, 1, 1 }, { 1, 1, 1 }));
	count_print__totals(&bench.out, &(struct count_layout){ ",", .metric_only = true },
			    &bench.counts, (struct count_summary){});
	assert_string_equal(buf__string(&bench.out),
			    "cpu,GHz,insn per cycle,branch-misses of all branches,\n"
			    "CPU0,,1.50,12.50,\nCPU1,,,25.00,\n");
}

TEST(an_event_without_counters_is_not_left_out)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "r1", 0);
	add_run(&bench, NULL);
	assert_string_equal(print(&bench, ","), "<not counted>,,r1,0,100.00,,\n");
}

TEST(a_kind_of_core_has_its_own_frequency)
{
	AUTO_BENCH struct bench bench = {};

	set_up(&bench, "cpu-clock,cycles", 1);
	bench.selection.options.items[1].is_hybrid = true;
	add_run(&bench, READOUTS({ 2000, 2000, 2000 }, { 3000, 1000, 1000 }));
	assert_non_null(strstr(print(&bench, ","), ",3.000,GHz\n"));
}

RUN_TESTS(T(a_kind_of_core_has_its_own_frequency), T(an_event_without_counters_is_not_left_out),
	  T(a_percore_event_is_summed_over_the_cpus_of_a_core),
	  T(merged_kinds_of_core_are_not_each_scaled_to_the_whole_time),
	  T(metrics_alone_have_a_column_each), T(a_count_is_scaled_by_its_share_of_time),
	  T(the_spread_is_the_standard_error), T(each_cpu_is_scaled_by_itself),
	  T(scaling_can_be_left_out), T(an_interval_is_scaled_by_its_own_times),
	  T(a_run_without_a_turn_is_no_zero), T(hardware_events_have_their_metrics),
	  T(a_ratio_keeps_to_its_group))
