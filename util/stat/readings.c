// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/readings.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"

#define FIELDS_BEFORE_UTIME 11 /* of /proc/PID/stat, after the name */

static bool is_cpu_time(const struct event_options *options)
{
	return options->tool == TOOL_USER_TIME || options->tool == TOOL_SYSTEM_TIME;
}

/* The times of a task that is not our child are gone as soon as it ends. */
void counter_reader__check_times(struct selection *selection, const struct target *target,
				 enum aggregation aggregation)
{
	vec__for_each(options, &selection->options)
		options->unsupported |=
			is_cpu_time(options) && (target__has_tasks(target) ||
						 options->cgroup_name || aggregation == PER_THREAD);
}

static u64 next_ticks(char **rest)
{
	const char *word = text__next_word(rest);

	return strtoull(word ?: "", NULL, 10) * (1000000000 / sysconf(_SC_CLK_TCK));
}

static void read_cpus(struct counter_reader *reader)
{
	AUTO_BUF struct buf text = {};
	bool is_wanted = false;

	vec__for_each(counter, &reader->counters->all)
		is_wanted |= counter->cpu >= 0 &&
			     is_cpu_time(&reader->selection->options.items[counter->event->index]);
	if (!is_wanted || failed(file__read("/proc/stat", &text)))
		return;
	for (char *rest = buf__string(&text), *line; (line = text__next_line(&rest));) {
		const char *number;
		u64 cpu;

		if (!skip_prefix(text__next_word(&line), "cpu", &number) ||
		    !text__to_u64(number, &cpu))
			continue;
		vec__resize(&reader->cpus, max(reader->cpus.len, cpu + 1));
		reader->cpus.items[cpu].user = next_ticks(&line);
		reader->cpus.items[cpu].user += next_ticks(&line); /* with a positive nice value */
		reader->cpus.items[cpu].system = next_ticks(&line);
	}
}

/* Of all that we have reaped, and of @pid with all that it has reaped. */
static struct cpu_times children_times(int pid)
{
	AUTO_FREE char *text = pid ? file__read_text("/proc/%d/stat", pid) : NULL;
	char *rest = text ? strrchr(text, ')') : NULL;
	struct rusage usage = {};

	getrusage(RUSAGE_CHILDREN, &usage);

	struct cpu_times times = { clock__from_timeval(usage.ru_utime),
				   clock__from_timeval(usage.ru_stime) };

	for (int i = 0; rest && i <= FIELDS_BEFORE_UTIME; i++)
		text__next_word(&rest);
	for (int i = 0; rest && i < 2; i++) {
		times.user += next_ticks(&rest);
		times.system += next_ticks(&rest);
	}
	return times;
}

/* A time from /proc is rounded down to a tick, so it may be less than an earlier one. */
void counter_reader__time_command(struct counter_reader *reader, int command_pid)
{
	struct cpu_times now = children_times(command_pid), before = reader->command_before;
	struct cpu_times *times = &reader->command;

	times->user = max(now.user, before.user + times->user) - before.user;
	times->system = max(now.system, before.system + times->system) - before.system;
}

void counter_reader__start(struct counter_reader *reader, bool has_new_counters, int command_pid)
{
	if (has_new_counters)
		reader->readings.len = 0;
	reader->earlier_runs.len = reader->cpus_before.len = 0;
	vec__for_each(reading, &reader->readings)
		vec__push(&reader->earlier_runs, reading->total);
	reader->command = (struct cpu_times){};
	reader->command_before = children_times(command_pid);
	read_cpus(reader);
	vec__for_each(times, &reader->cpus)
		vec__push(&reader->cpus_before, *times);
}

static u64 time_taken(const struct counter_reader *reader, enum tool_event tool, int cpu,
		      u64 elapsed_ns)
{
	struct cpu_times now = reader->command, before = {};

	if (tool == TOOL_DURATION)
		return elapsed_ns;
	if (cpu >= 0 && (size_t)cpu < reader->cpus_before.len) {
		now = reader->cpus.items[cpu];
		before = reader->cpus_before.items[cpu];
	}
	return tool == TOOL_USER_TIME ? now.user - before.user : now.system - before.system;
}

/* A time adds up over the runs, as a counter that stays open does. */
static struct counter_reading read_time(const struct counter_reader *reader, size_t index,
					enum tool_event tool, u64 elapsed_ns)
{
	struct counter_reading earlier = {};

	if (index < reader->earlier_runs.len)
		earlier = reader->earlier_runs.items[index];
	earlier.value += time_taken(reader, tool, reader->readings.items[index].cpu, elapsed_ns);
	return (struct counter_reading){ earlier.value, earlier.enabled + elapsed_ns,
					 earlier.running + elapsed_ns };
}

struct error *counter_reader__read(struct counter_reader *reader, u64 elapsed_ns, int command_pid)
{
	AUTO_HASHMAP struct hashmap timed = {};
	size_t next = 0;

	counter_reader__time_command(reader, command_pid);
	read_cpus(reader);
	vec__for_each(counter, &reader->counters->all) {
		const struct event *event = counter->event;
		enum tool_event tool = reader->selection->options.items[event->index].tool;

		if (tool == TOOL_DURATION && hashmap__get(&timed, event->index))
			continue;
		if (next == reader->readings.len)
			vec__push(&reader->readings, { event, counter->cpu, .tid = counter->tid });

		struct counter_reading *total = &reader->readings.items[next].total;

		if (tool) {
			hashmap__set(&timed, event->index, true);
			*total = read_time(reader, next, tool, elapsed_ns);
		} else if (read(counter->fd, total, sizeof(*total)) < 0) {
			/* A pinned event that has lost its counter reads as empty instead. */
			return error__system("cannot read the count of '%s'", event->name);
		}
		next++;
	}
	return NULL;
}

void counter_reader__free(struct counter_reader *reader)
{
	vec__free(&reader->readings);
	vec__free(&reader->earlier_runs);
	vec__free(&reader->cpus_before);
	vec__free(&reader->cpus);
}
