// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/timehist-tracks.h"

static const struct slice_type run_type = {
	"cpu", CATEGORY_RUNNING, true,
	.fields = { { "tid", true }, { "priority", true }, { .key = "state" }, { .key = "cut" } }
};

static const struct slice_type wakeup_type = {
	"wakeup",
	CATEGORY_EVENT,
	false,
	"{marker.data.task} {marker.data.tid}",
	{ { .key = "task" }, { "tid", true }, { "cpu", true } }
};

static const struct slice_type migration_type = {
	"migration",
	CATEGORY_EVENT,
	false,
	"{marker.data.task} {marker.data.tid}: CPU {marker.data.from} to {marker.data.to}",
	{ { .key = "task" }, { "tid", true }, { "from", true }, { "to", true } }
};

/* A task's time on a CPU. */
struct cpu_run {
	const struct sched_task *task;
	s32 cpu;
	u64 start, end;
	u32 priority, state, cut; /* as the values of a slice */
};

static struct tracked_task *tracked(struct timehist_tracks *timehist, const struct sched_task *task)
{
	return sched_task__item(task, &timehist->tasks);
}

static u32 track_of(struct timehist_tracks *timehist, const struct sched_task *task)
{
	struct tracked_task *own = tracked(timehist, task);

	own->track = own->track ?: 1 + tracks__add(&timehist->tracks, (struct track){});
	return own->track - 1;
}

/* Whether what a CPU did before its first switch, or after its last, can be told from that. */
static bool is_complete(const struct timehist_tracks *timehist, s32 cpu, u64 start, u64 end)
{
	const struct analysis *analysis = timehist->scheduler->analysis;

	return start && start < end && analysis__has_all_tasks(analysis) &&
	       analysis__has_all_cpus(analysis) &&
	       !gaps__overlap(&analysis->session.gaps, cpu, start, end);
}

static void add_wait(struct timehist_tracks *timehist, const struct sched_task *task,
		     enum thread_state state, u64 start, u64 end, u32 cut)
{
	const struct tracked_task *own = tracked(timehist, task);
	bool has_stack = start == own->left && (state != THREAD_RUNNABLE || own->state == state);
	struct slice slice = tracks__state_slice(&timehist->tracks, state, start, end);

	slice.stack = has_stack ? own->stack : 0;
	slice.values[STATE_CUT] = cut;
	tracks__add_slice(&timehist->tracks, track_of(timehist, task), slice);
}

/* The wait and the delay that came before a run. */
static void add_waits(struct timehist_tracks *timehist, const struct cpu_run *run)
{
	const struct sched_task *task = run->task;
	bool has_delay = interval__is_known(task->delay);
	u64 ready = run->start - (has_delay ? task->delay : 0);

	if (interval__is_known(task->wait) && run->start - task->wait < ready)
		add_wait(timehist, task,
			 has_delay ? tracked(timehist, task)->state : THREAD_UNKNOWN,
			 run->start - task->wait, ready, run->cut);
	if (has_delay)
		add_wait(timehist, task, THREAD_RUNNABLE, ready, run->start, run->cut);
}

static void add_run(struct timehist_tracks *timehist, const struct cpu_run *run)
{
	struct tracks *tracks = &timehist->tracks;
	const struct sched_task *task = run->task;
	struct slice slice = { &run_type, run->start, run->end,
			       tracks__add_text(tracks, task->tid ? task->comm : "<idle>"),
			       .values = { slice__number(task->tid), run->priority, run->state,
					   run->cut } };

	if (task->tid || timehist->shows_idle)
		tracks__add_slice(tracks, tracks__cpu(tracks, run->cpu), slice);
	if (!task->tid)
		return;
	add_waits(timehist, run);
	slice = tracks__state_slice(tracks, THREAD_RUNNING, run->start, run->end);
	slice.flow = tracked(timehist, task)->flow;
	slice.values[STATE_CPU] = slice__number(run->cpu);
	slice.values[STATE_PRIORITY] = run->priority;
	slice.values[STATE_CUT] = run->cut;
	tracks__add_slice(tracks, track_of(timehist, task), slice);
}

/* Without it, a CPU whose events are missing would look idle. */
static void add_unknown(struct timehist_tracks *timehist, s32 cpu, u64 start, u64 end)
{
	struct tracks *tracks = &timehist->tracks;

	if (start && start < end)
		tracks__add_slice(tracks, tracks__cpu(tracks, cpu),
				  (struct slice){ slice_type__of_state(THREAD_UNKNOWN), start, end,
						  .name = tracks__add_text(tracks, "[unknown]") });
}

static void add_line(struct timehist_tracks *timehist, const struct context_switch *change)
{
	struct tracks *tracks = &timehist->tracks;
	u64 first_time = timehist->scheduler->analysis->session.recording.first_time;
	struct cpu_run run = { change->prev,
			       change->cpu->id,
			       change->time - change->run,
			       change->time,
			       slice__number(change->prev_priority),
			       .state = tracks__add_text(tracks, change->prev_state) };

	if (change->run == NOT_SEEN) {
		run.start = max(first_time, tracked(timehist, run.task)->left);
		run.cut = tracks__add_text(tracks, "start");
	}
	if (change->run == BROKEN ||
	    (run.cut && !is_complete(timehist, run.cpu, run.start, run.end)))
		add_unknown(timehist, run.cpu, timehist->last_switches.items[run.cpu] ?: first_time,
			    run.end);
	else
		add_run(timehist, &run);
}

void timehist_tracks__switch(struct timehist_tracks *timehist, const struct context_switch *change,
			     const u32_vec *stack, bool has_line)
{
	struct locations *locations = &timehist->scheduler->analysis->session.locations;
	u32 stack_id = tracks__add_stack(&timehist->tracks, locations, stack->items, stack->len);

	if ((size_t)change->cpu->id >= timehist->last_switches.len)
		vec__resize(&timehist->last_switches, change->cpu->id + 1ULL);
	if (has_line)
		add_line(timehist, change);
	if (has_line && stack_id)
		tracks__count_stack(&timehist->tracks, track_of(timehist, change->prev), "switches",
				    change->time, stack_id);
	timehist->last_switches.items[change->cpu->id] = change->time;

	struct tracked_task *own = tracked(timehist, change->prev);

	*own = (struct tracked_task){ own->track, change->time,
				      *change->prev_state == 'R' ? THREAD_RUNNABLE :
				      *change->prev_state == 'D' ? THREAD_IN_IO :
								   THREAD_SLEEPING,
				      .stack = stack_id };
}

/* On the track of the @actor, or with NULL or an idle task on that of the CPU. */
static void add_instant(struct timehist_tracks *timehist, const struct hit *hit,
			const struct sched_task *actor, const struct sched_task *task,
			struct slice slice)
{
	struct tracks *tracks = &timehist->tracks;

	slice.start = hit->sample.time;
	slice.is_instant = true;
	slice.name = tracks__add_text(tracks, slice.type->name);
	slice.values[0] = tracks__add_text(tracks, task->comm);
	slice.values[1] = slice__number(task->tid);
	tracks__add_slice(tracks,
			  actor && actor->tid ? track_of(timehist, actor) :
						tracks__cpu(tracks, hit->sample.cpu),
			  slice);
}

void timehist_tracks__wakeup(struct timehist_tracks *timehist, const struct wakeup *wakeup)
{
	struct slice slice = { &wakeup_type, .values[2] = slice__number(wakeup->hit->sample.cpu) };

	if (wakeup->ends_sleep)
		slice.flow = tracked(timehist, wakeup->task)->flow = ++timehist->flows;
	add_instant(timehist, wakeup->hit, wakeup->in_interrupt ? NULL : wakeup->waker,
		    wakeup->task, slice);
}

void timehist_tracks__migration(struct timehist_tracks *timehist, const struct migration *migration)
{
	add_instant(timehist, migration->hit, migration->mover, migration->task,
		    (struct slice){ &migration_type, .values[2] = slice__number(migration->from),
				    slice__number(migration->to) });
}

static void end_run(struct timehist_tracks *timehist, const struct sched_task *task, u64 end,
		    u32 cut)
{
	const struct sched_cpu *cpu = timehist->scheduler->table.cpus.items[task->cpu];

	if (cpu->current == task && is_complete(timehist, cpu->id, cpu->since, end))
		add_run(timehist, &(struct cpu_run){ task, cpu->id, cpu->since, end, .cut = cut });
	else if (cpu->current == task)
		add_unknown(timehist, cpu->id, cpu->since, end);
}

void timehist_tracks__end_task(struct timehist_tracks *timehist, const struct sched_task *task)
{
	u64 end = timehist->scheduler->analysis->session.recording.last_time;
	u64 ready = task->state == TASK_READY ? task->ready : end;
	u32 cut = tracks__add_text(&timehist->tracks, "end");
	struct tracked_task own = *tracked(timehist, task);

	if (task->state == TASK_RUNNING)
		end_run(timehist, task, end, cut);
	if ((task->state != TASK_READY && task->state != TASK_SLEEPING) || !task->tid ||
	    task->is_replaced || task->may_have_run)
		return;
	if (is_complete(timehist, ANY_CPU, own.left, ready))
		add_wait(timehist, task, own.state, own.left, ready, cut);
	if (is_complete(timehist, ANY_CPU, ready, end))
		add_wait(timehist, task, THREAD_RUNNABLE, ready, end, cut);
}

void timehist_tracks__finish(struct timehist_tracks *timehist)
{
	for (size_t i = 0; i < timehist->tasks.len; i++) {
		const struct sched_task *task = timehist->scheduler->table.tasks.items[i];

		if (!timehist->tasks.items[i].track)
			continue;

		struct track *track =
			&timehist->tracks.all.items[timehist->tasks.items[i].track - 1];

		track->pid = task->pid > 0 ? task->pid : task->tid;
		track->tid = task->tid;
		track->name = tracks__add_text(&timehist->tracks, task->comm);
	}
}

void timehist_tracks__free(struct timehist_tracks *timehist)
{
	tracks__free(&timehist->tracks);
	vec__free(&timehist->tasks);
	vec__free(&timehist->last_switches);
}
