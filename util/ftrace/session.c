// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/session.h"

#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"
#include "io/log.h"
#include "probe/target/ftrace-functions.h"
#include "sys/procfs.h"

#define READ_INTERVAL (10 * NSEC_PER_MSEC)
/* The inode number of /proc/self/ns/pid outside all containers. */
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU

static struct error *check_request(const struct ftrace_options *options)
{
	struct stat namespace;

	TRY(function_patterns__check(&options->traced));
	TRY(function_patterns__check(&options->untraced));
	TRY(function_patterns__check(&options->roots));
	TRY(function_patterns__check(&options->pruned));
	if (options->stacks && !options->traced.len && target__has_cpus(&options->target))
		return error__usage(
			"a stack for each function of each task can halt the machine; choose functions with -T");
	if (stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino != FIRST_PID_NAMESPACE)
		return error__new(
			"ftrace knows tasks by their pids on the host, and this is another pid namespace. Run kperf in the host's.");
	return NULL;
}

/* Finds the threads as they are now. */
static struct error *resolve_target(struct target *target)
{
	target__free(target);
	return target__resolve(target);
}

struct error *ftrace_session__open(struct ftrace_session *session)
{
	struct ftrace_options *options = session->options;
	struct target *target = &options->target;

	log__set_level(options->verbose, options->quiet);
	target->no_inherit = !options->inherit;
	session->own_pid = getpid();
	session->run = (struct run_control){ target, .stdout_is_taken = session->stdout_is_taken };
	session->tracer.options = options;
	session->calls =
		(struct ftrace_calls){ options, &session->symbols, .tasks = &session->tasks };
	TRY(check_request(options));
	TRY(resolve_target(target));
	TRY(run_control__open(&session->run, "records"));
	TRY(ftrace_instance__create(&session->tracer.instance));
	/* It is forked before anything is opened or locked, so that it holds none of that. */
	TRY(*target->command ? run_control__prepare_workload(&session->run) : NULL);
	TRY(ftrace_tracer__prepare(&session->tracer));
	TRY(session->needs_symbols ? ftrace_symbols__read(&session->symbols) : NULL);
	TRY(resolve_target(target));
	if (target__is_workload(target))
		vec__push(&target->tids, session->run.workload.pid);
	if (target__has_tasks(target))
		run_control__watch_tasks(&session->run);
	return ftrace_tracer__attach(&session->tracer);
}

/* A task may be gone, or have another name, by the time its records are read. */
static void read_comms(struct ftrace_session *session)
{
	const struct target *target = &session->options->target;
	AUTO_VEC int_vec pids = {}, tids = {};

	if (target__has_cpus(target))
		procfs__list_processes(&pids);
	vec__for_each(pid, &pids)
		procfs__list_threads(*pid, &tids);
	vec__for_each(tid, target__has_cpus(target) ? &tids : &target->tids)
		ftrace_tasks__comm(&session->tasks, *tid, 0);
}

static struct error *switch_on(void *context)
{
	struct ftrace_session *session = context;

	if (session->needs_comms)
		read_comms(session);
	session->is_on = true;
	return ftrace_tracer__switch(&session->tracer, true);
}

/* Its read() of the signal to start is then not taken for one of the command's. */
static void await_workload(int pid)
{
	for (struct proc_stat stat;
	     procfs__read_stat(pid, &stat) && !stat.is_asleep && !procfs__has_ended(pid, false);)
		usleep(1000);
}

static struct error *start(struct ftrace_session *session)
{
	struct run_control *run = &session->run;
	u64 delay_ms = session->options->delay_ms;
	int signal = signals__interruption(&run->signals);

	if (signal)
		return error__exit(128 + signal);
	if (run->workload.pid)
		await_workload(run->workload.pid);
	if (delay_ms)
		event_loop__add_timer(&run->loop,
				      clock__now() + min(delay_ms, INT32_MAX) * NSEC_PER_MSEC,
				      switch_on, session);
	else
		TRY(switch_on(session));
	return run->workload.pid ? workload__start(&run->workload) : NULL;
}

static struct error *handle(struct ftrace_session *session, const struct ftrace_consumer *consumer,
			    const struct raw_record *raw)
{
	struct ftrace_record record;
	struct ftrace_call call;

	ftrace_formats__decode(&session->tracer.formats, raw, &record);
	if (record.kind == FTRACE_LOSS)
		ftrace_calls__note_loss(&session->calls, raw);
	ftrace_tasks__apply(&session->tasks, &record);
	if (record.context.pid == session->own_pid &&
	    !(record.context.flags & (FTRACE_HARDIRQ | FTRACE_SOFTIRQ | FTRACE_NMI)))
		return NULL;
	if (record.kind != FTRACE_ENTRY && record.kind != FTRACE_RETURN)
		return consumer->on_record ? consumer->on_record(consumer->state, &record) : NULL;
	if (ftrace_calls__add(&session->calls, &record, &call) && consumer->on_call)
		return consumer->on_call(consumer->state, &record, &call);
	return NULL;
}

/* A task's records up to @until were all written before the buffers are looked at, so none is late.
 */
static struct error *read_until(struct ftrace_session *session,
				const struct ftrace_consumer *consumer, u64 until)
{
	struct ftrace_buffers *buffers = &session->tracer.buffers;
	const struct raw_record *raw;

	TRY(ftrace_buffers__refill(buffers));
	if (session->needs_symbols)
		TRY(ftrace_symbols__update(&session->symbols));
	do {
		TRY(ftrace_buffers__next(buffers, until, &raw));
		TRY(raw ? handle(session, consumer, raw) : NULL);
	} while (raw);
	return consumer->on_progress ? consumer->on_progress(consumer->state, until) : NULL;
}

static void stop_workload(struct ftrace_session *session)
{
	struct run_control *run = &session->run;
	bool finished = run->workload.name && !run->signal && workload__has_ended(&run->workload);

	run_control__stop_workload(run);
	session->status = finished ? workload__exit_status(&run->workload) : 0;
}

struct error *ftrace_session__run(struct ftrace_session *session,
				  const struct ftrace_consumer *consumer)
{
	struct run_control *run = &session->run;

	TRY(start(session));
	for (u64 now = clock__now();;) {
		TRY(run_control__poll(run, now + READ_INTERVAL));
		if (run->ended)
			break;
		now = clock__now();
		TRY(read_until(session, consumer, now));
	}
	session->disturbance = session->is_on ? ftrace_tracer__check(&session->tracer) : NULL;
	TRY(ftrace_tracer__switch(&session->tracer, false));
	TRY(read_until(session, consumer, UINT64_MAX));
	session->lost = ftrace_tracer__lost(&session->tracer);
	TRY(ftrace_tracer__remove(&session->tracer));
	stop_workload(session);
	return NULL;
}

void ftrace_session__report_omissions(const struct ftrace_session *session, struct rows *rows)
{
	const struct ftrace_calls *calls = &session->calls;
	u64 unfinished = calls->entered - calls->whole - calls->broken;

	ROWS_VALUE(rows, "lost_records", session->lost);
	ROWS_VALUE(rows, "broken_pairs", calls->broken);
	ROWS_VALUE(rows, "unfinished", unfinished);
	ROWS_VALUE(rows, "too_deep", calls->too_deep);
	if (calls->broken)
		log__warn("left out: %" PRIu64 " call%s during which records were lost",
			  calls->broken, plural(calls->broken));
	if (unfinished)
		log__info("Left out: %" PRIu64 " call%s whose end was not seen.", unfinished,
			  plural(unfinished));
}

static void warn_of_coverage(const struct ftrace_session *session)
{
	const struct ftrace_options *options = session->options;
	u64 started = session->tasks.started, too_deep = session->calls.too_deep;

	if (!session->is_on)
		log__warn("the run ended before the delay of -D did, so nothing was traced");
	if (started && !options->inherit && !target__has_cpus(&options->target))
		log__warn("%" PRIu64
			  " new thread%s or process%s not traced; --inherit follows them",
			  started, plural(started), started == 1 ? " was" : "es were");
	if (session->symbols.is_in_doubt)
		log__warn(
			"modules came and went faster than their symbols could be read, so their functions may have no names, or wrong ones");
	if (too_deep)
		log__warn("%" PRIu64
			  " call%s nested deeper than the kernel follows, and not traced",
			  too_deep, too_deep == 1 ? " was" : "s were");
}

struct error *ftrace_session__finish(struct ftrace_session *session)
{
	warn_of_coverage(session);
	TRY(take(session->disturbance));
	if (session->lost && !session->options->inexact)
		return error__new(
			"the kernel lost %" PRIu64
			" records because they came faster than they could be taken. "
			"Use a larger -m, trace fewer functions with -T or -N, or accept it with --inexact.",
			session->lost);
	if (session->lost)
		log__warn_always("the kernel lost %" PRIu64 " records, so calls are missing",
				 session->lost);
	return session->status ? error__exit(session->status) : NULL;
}

void ftrace_session__close(struct ftrace_session *session)
{
	log__error(ftrace_tracer__remove(&session->tracer));
	ftrace_formats__free(&session->tracer.formats);
	ftrace_calls__free(&session->calls);
	ftrace_tasks__free(&session->tasks);
	ftrace_symbols__free(&session->symbols);
	error__free(session->disturbance);
	if (!session->run.signals.held)
		return;
	run_control__stop_workload(&session->run);
	run_control__close(&session->run);
}
