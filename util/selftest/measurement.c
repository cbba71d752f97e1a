// SPDX-License-Identifier: GPL-2.0-or-later
#include "selftest/measurement.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure/attach.h"
#include "stat/events.h"
#include "stat/readings.h"
#include "sys/child.h"

#define BATCH_MS 10

void measurement__open(struct measurement *measurement, unsigned int verbose)
{
	*measurement = (struct measurement){
		.setup = MEASURE_SETUP_DEFAULTS(&measurement->globals),
		.bpf_program = -1,
		.facts = shared_memory__alloc(sizeof(*measurement->facts)),
		.globals.buildid_dir = "/dev/null",
		.start = -1,
	};
	measurement->setup.verbose = verbose;
	measurement->setup.quiet = !verbose;
}

/* The workload waits until the pipe is closed, and its exit status is an errno value. */
static struct error *fork_workload(struct measurement *measurement, workload_function *workload)
{
	int ends[2];
	char byte;

	if (pipe2(ends, O_CLOEXEC))
		return error__system("cannot start the workload");

	AUTO_CLOSE int ours = ends[1], theirs = ends[0];
	int pid = child__fork();

	if (pid < 0)
		return error__system("cannot start the workload");
	if (!pid) {
		close(ours);
		_exit(read(theirs, &byte, 1) == 0 && workload(measurement->facts) ? 0 :
		      errno							  ?:
										    EIO);
	}
	measurement->pid = pid;
	measurement->start = take_fd(&ours);
	measurement->setup.target.pid_list = arena__printf(&measurement->setup.arena, "%d", pid);
	return NULL;
}

static struct error *reap_workload(struct measurement *measurement)
{
	int wait_status = child__wait(measurement->pid);

	measurement->pid = 0;
	if (WIFEXITED(wait_status) && (errno = WEXITSTATUS(wait_status)))
		return error__system("the workload has failed");
	return child__check_status("the workload", wait_status);
}

static const char *const no_command[] = { NULL };

static struct error *count_workload(struct measurement *measurement, struct results *results)
{
	struct measure_setup *setup = &measurement->setup;
	GUARD(counters__close) struct counters counters = {};
	GUARD(mmap_watch__close) struct mmap_watch watch = {};
	GUARD(counter_reader__free)
	struct counter_reader reader = { &setup->selection, .counters = &counters };

	TRY(count_events__start(&setup->selection, NULL));
	TRY(measure_setup__select(setup, no_command));
	TRY(count_events__configure(&setup->selection, &setup->target,
				    &(struct count_event_options){ .hybrid_merge = true }));
	TRY(attach__to_target(&counters, &watch, &setup->selection, &setup->target));
	counters__switch(&counters, ENABLE_EVENTS);
	close(take_fd(&measurement->start));
	TRY(reap_workload(measurement));
	TRY(counter_reader__read(&reader, 0, 0));
	results__add_run(results, &reader.readings, 0);
	return NULL;
}

struct error *measurement__count(struct measurement *measurement, workload_function *workload,
				 const char *event, u64 *count)
{
	struct measure_setup *setup = &measurement->setup;
	struct count_scope scope = { &setup->selection, &setup->target, .scale = true };
	GUARD(results__free) struct results results = { .scope = &scope };

	TRY(fork_workload(measurement, workload));
	TRY(measure_setup__add_events(setup, event));
	TRY(count_workload(measurement, &results));
	if (!results.rows.len || !count__is_known(results.rows.items))
		return error__new("'%s' never got a counter", event);
	*count = (u64)results.rows.items->value.mean;
	return NULL;
}

static u64 field_value(const struct measurement *measurement, const struct hit *hit)
{
	AUTO_BUF struct buf text = {};

	if (measurement->field.type == NUMBER_FIELD)
		return hit__number(hit, 0);
	hit__text(hit, 0, &text);
	return strtoull(buf__string(&text), NULL, 10);
}

static struct error *on_sample(void *state, const struct hit *hit)
{
	struct measurement *measurement = state;
	struct seen_sample *sample =
		vec__push(&measurement->samples,
			  { hit->location, hit->sample.address,
			    measurement->field.name ? field_value(measurement, hit) : 0,
			    .first_frame = measurement->frames.len });

	if (!event__has_stack(hit->sample.event))
		return NULL;

	const u32_vec *stack = hit__physical_stack(hit);

	sample->depth = stack->len;
	vec__for_each(frame, stack)
		vec__push(&measurement->frames, *frame);
	return NULL;
}

static struct error *take_samples(struct measurement *measurement)
{
	struct live *live = &measurement->live;
	struct session_options options = { &measurement->globals, .hybrid_merge = CHOICE_YES };

	TRY(live__start(live, &measurement->setup, &options, BATCH_MS));

	const struct handler handlers[] = {
		{ live->session.recording.events.all.items[0]->name, on_sample,
		  .fields = { measurement->field } },
		{},
	};

	TRY(live__attach(live, (struct consumer){ measurement, handlers, .needs = NEEDS_TIME }));
	close(take_fd(&measurement->start));
	while (!live->source.run.ended)
		TRY(live__next_batch(live));
	if (live->source.run.signal)
		return error__exit(128 + live->source.run.signal);
	return reap_workload(measurement) ?: source__outcome(&live->source, false);
}

struct error *measurement__sample(struct measurement *measurement, workload_function *workload,
				  const char *event)
{
	struct measure_setup *setup = &measurement->setup;

	TRY(fork_workload(measurement, workload));
	TRY(event ? measure_setup__add_events(setup, event) : NULL);
	TRY(measure_setup__prepare(setup, no_command));
	if (measurement->bpf_program >= 0)
		setup->selection.options.items[0].program = &measurement->bpf_program;
	return measure_setup__finish(setup, take_samples(measurement));
}

void measurement__close(struct measurement *measurement)
{
	if (measurement->pid) {
		kill(measurement->pid, SIGKILL);
		child__wait(measurement->pid);
	}
	guard__close(&measurement->start);
	live__close(&measurement->live);
	measure_setup__free(&measurement->setup);
	guard__close(&measurement->bpf_program);
	config__free(&measurement->globals.config);
	shared_memory__free(measurement->facts, sizeof(*measurement->facts));
	vec__free(&measurement->samples);
	vec__free(&measurement->frames);
	buf__free(&measurement->finding);
}

const struct location *measurement__resolve(struct measurement *measurement, u32 location)
{
	return locations__resolve(&measurement->live.session.locations, location);
}

bool measurement__is_in_pages(const struct measurement *measurement,
			      const struct seen_sample *sample)
{
	const struct workload_facts *facts = measurement->facts;

	return sample->address - (uintptr_t)facts->pages < facts->page_count * getpagesize();
}

struct error *measurement__expect(struct measurement *measurement, const char *what, u64 found,
				  u64 least, u64 most)
{
	struct buf *text = &measurement->finding;

	text->len = 0;
	buf__printf(text, "%" PRIu64 " %s, where %s%" PRIu64, found, what,
		    most == UINT64_MAX ? "at least " : "", least);
	if (most != least && most != UINT64_MAX)
		buf__printf(text, " to %" PRIu64, most);
	buf__puts(text, " were expected");
	return found >= least && found <= most ? NULL : error__new("%s", buf__string(text));
}

struct error *measurement__expect_values(struct measurement *measurement, size_t count, u64 first,
					 u64 step)
{
	TRY(measurement__expect(measurement, "hits", measurement->samples.len, count, count));
	for (size_t i = 0; i < count; i++)
		if (measurement->samples.items[i].value != first + i * step)
			return error__new("hit %zu has the value %" PRIu64 ", not %" PRIu64, i + 1,
					  measurement->samples.items[i].value, first + i * step);
	buf__puts(&measurement->finding, ", each with its value");
	return NULL;
}
