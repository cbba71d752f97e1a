// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/timehist.h"

#include "analysis/frames.h"
#include "analysis/sched/timehist-summary.h"
#include "analysis/sched/timehist-tracks.h"
#include "export/export.h"
#include "sys/cpus.h"

/* Every switch has these at the top of its stack. */
static const char *const switch_functions[] = {
	"perf_trace_*", "__traceiter_*", "__schedule", "schedule", "preempt_schedule", NULL,
};

struct timehist {
	struct scheduler scheduler;
	const struct timehist_options *options;
	const struct filter *filter;
	int_vec priorities;
	struct frame_filter hidden_frames;
	u32_vec stack;
	struct timehist_lines lines;
	struct timehist_summary summary;
	struct timehist_tracks tracks;
	bool has_summary, has_tracks;
};

static bool is_chosen(const struct timehist *timehist, const struct sched_task *task)
{
	const struct filter *filter = timehist->filter;

	return (!filter->pids.len || vec__contains(&filter->pids, task->pid)) &&
	       (!filter->tids.len || vec__contains(&filter->tids, task->tid));
}

static bool is_in_range(const struct timehist *timehist, const struct hit *hit)
{
	return filter__has_cpu(timehist->filter, hit->sample.cpu) &&
	       filter__has_time(timehist->filter, hit->sample.time);
}

static void take_stack(struct timehist *timehist, const struct context_switch *change)
{
	struct locations *locations = stack_walker__locations(change->hit->stacks);

	if (!timehist->options->call_graph || !change->prev->tid ||
	    !event__has_stack(change->hit->sample.event))
		return;

	const u32_vec *frames = hit__stack(hit__locate(change->hit));

	vec__for_each(frame, frames) {
		if (timehist->stack.len == timehist->options->max_stack)
			break;
		if (!frame_filter__has(&timehist->hidden_frames, locations, *frame))
			vec__push(&timehist->stack, *frame);
	}
}

static struct error *on_switch(void *context, const struct context_switch *change)
{
	struct timehist *timehist = context;
	const struct timehist_options *options = timehist->options;
	const struct sched_task *task = change->prev;
	bool has_cpu = filter__has_cpu(timehist->filter, change->cpu->id);

	if (!has_cpu && !timehist->has_tracks)
		return NULL;

	bool chosen = has_cpu && is_chosen(timehist, task) &&
		      (!options->idle_only || !task->tid || !change->next->tid) &&
		      (!options->priorities ||
		       vec__contains(&timehist->priorities, change->prev_priority));
	bool is_shown = chosen && filter__has_time(timehist->filter, change->time);
	bool has_line = is_shown && !options->summary_only;

	timehist->stack.len = 0;
	/* A slice has the stack of the switch before its line, which a filter may hide. */
	if (has_line || (chosen && options->idle_only) ||
	    (timehist->has_tracks && is_chosen(timehist, task)))
		take_stack(timehist, change);
	if (timehist->has_summary)
		timehist_summary__add(&timehist->summary, change, &timehist->stack, chosen);
	if (is_shown)
		scheduler__accept(&timehist->scheduler, change->run, change->time);
	if (has_line)
		scheduler__accept(&timehist->scheduler, task->wait, change->time);
	if (has_line && task->tid)
		scheduler__accept(&timehist->scheduler, task->delay, change->time);
	if (timehist->has_tracks)
		timehist_tracks__switch(&timehist->tracks, change, &timehist->stack, has_line);
	else if (has_line)
		return timehist_lines__switch(&timehist->lines, change, &timehist->stack);
	return NULL;
}

static struct error *on_wakeup(void *context, const struct wakeup *wakeup)
{
	struct timehist *timehist = context;

	if (!is_in_range(timehist, wakeup->hit) ||
	    (!is_chosen(timehist, wakeup->waker) && !is_chosen(timehist, wakeup->task)))
		return NULL;
	if (!timehist->has_tracks)
		return timehist_lines__wakeup(&timehist->lines, wakeup);
	timehist_tracks__wakeup(&timehist->tracks, wakeup);
	return NULL;
}

static struct error *on_migration(void *context, const struct migration *migration)
{
	struct timehist *timehist = context;

	if (!is_in_range(timehist, migration->hit))
		return NULL;
	timehist_summary__add_migration(&timehist->summary, migration->task);
	if ((!timehist->options->migrations && !timehist->has_tracks) ||
	    (!is_chosen(timehist, migration->mover) && !is_chosen(timehist, migration->task)))
		return NULL;
	if (timehist->has_tracks)
		timehist_tracks__migration(&timehist->tracks, migration);
	else if (!timehist->options->summary_only)
		return timehist_lines__migration(&timehist->lines, migration);
	return NULL;
}

static void timehist__free(struct timehist *timehist)
{
	timehist_summary__free(&timehist->summary);
	timehist_tracks__free(&timehist->tracks);
	timehist_lines__free(&timehist->lines);
	frame_filter__free(&timehist->hidden_frames);
	vec__free(&timehist->stack);
	vec__free(&timehist->priorities);
	scheduler__free(&timehist->scheduler);
}

static struct error *check_events(const struct analysis *analysis,
				  const struct timehist_options *options)
{
	TRY(analysis__require(analysis, "sched:sched_switch"));
	TRY(options->wakeups ? scheduler__require_wakeups(analysis) : NULL);
	if (options->migrations || options->pre_migration)
		TRY(analysis__require(analysis, "sched:sched_migrate_task"));
	return NULL;
}

static struct error *print_lines(struct timehist *timehist)
{
	struct rows *rows = timehist->lines.rows;

	if (timehist->options->summary_only)
		return scheduler__replay(&timehist->scheduler);
	timehist_lines__heading(&timehist->lines);
	rows__begin_table(rows, "events");
	TRY(scheduler__replay(&timehist->scheduler));
	rows__end_table(rows);
	return NULL;
}

/* --prio and -I choose by the switch that ends a run, which the last one lacks. */
static void end_tasks(struct timehist *timehist, u64 end)
{
	if (timehist->options->priorities || timehist->options->idle_only ||
	    !filter__has_time(timehist->filter, end))
		return;
	vec__for_each(task, &timehist->scheduler.table.tasks)
		if (is_chosen(timehist, *task) && filter__has_cpu(timehist->filter, (*task)->cpu))
			timehist_tracks__end_task(&timehist->tracks, *task);
}

static struct error *export_tracks(struct timehist *timehist)
{
	const struct recording *recording = &timehist->scheduler.analysis->session.recording;
	const struct timehist_options *options = timehist->options;
	struct tracks *tracks = &timehist->tracks.tracks;

	TRY(scheduler__replay(&timehist->scheduler));
	end_tasks(timehist, recording->last_time);
	timehist_tracks__finish(&timehist->tracks);
	tracks__name_after(tracks, recording);
	return viewers__export(tracks, options->format, options->output, &recording->stat);
}

struct error *sched_timehist__run(struct analysis *analysis, const struct timehist_options *options)
{
	const struct filter *filter = &analysis->session.filter;
	bool has_tracks = output_format__has_tracks(options->format);
	GUARD(timehist__free)
	struct timehist timehist = {
		.scheduler = { analysis,
			       { on_switch, options->wakeups || has_tracks ? on_wakeup : NULL,
				 .on_migration = on_migration },
			       .context = &timehist },
		.options = options,
		.filter = filter,
		.hidden_frames.globs = switch_functions,
		.lines = { options, &timehist.scheduler, .rows = &analysis->rows },
		.summary = { &timehist.lines, .filter = filter },
		.tracks = { &timehist.scheduler, .shows_idle = options->idle_only },
		.has_tracks = has_tracks,
		.has_summary = options->summary_only || options->with_summary,
	};

	if (options->priorities && failed(cpus__parse(options->priorities, &timehist.priorities)))
		return error__usage("--prio takes a list such as 0,120-129, not '%s'",
				    options->priorities);
	if (has_tracks) {
		TRY(export__check_output(
			options->output,
			&(string_vec){ &analysis->options.input.input, .len = 1 }));
		TRY(viewers__check(options->format, options->output));
	}
	TRY(analysis__open(analysis));
	TRY(check_events(analysis, options));
	TRY(has_tracks ? export_tracks(&timehist) : print_lines(&timehist));
	TRY(timehist.has_summary ? timehist_summary__print(&timehist.summary) : NULL);
	return analysis__finish(analysis);
}
