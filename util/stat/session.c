// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/session.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"
#include "io/log.h"
#include "measure/attach.h"
#include "measure/bpf-audit.h"
#include "measure/run-control.h"
#include "measure/setuid-watch.h"
#include "output/output-file.h"

#define MS 1000000ULL

struct stat_session {
	struct selection *selection;
	struct target *target;
	const struct stat_options *options;
	struct results counts;

	struct output_file output;
	struct buf unwritten; /* a command's heading waits here for its first counts */
	struct run_control run;
	struct rlimit descriptors; /* the limit that we started with */
	struct counters counters;
	/* Closing a tracepoint's last counter takes tens of milliseconds, so these stay open. */
	struct counters first_counters;
	struct kprobe_audit audit;
	struct bpf_audit bpf_audit;
	struct setuid_watch setuid;
	u64 started, last_read, intervals;
	int status;
};

/* Emptying a file may wait for the disk, so that is not done as a command starts to be timed. */
static struct error *emit(struct stat_session *session, const struct buf *text)
{
	struct output_file *file = &session->output;
	size_t size = session->unwritten.len + text->len;

	buf__add(&session->unwritten, text->data, text->len);
	session->unwritten.len = 0;
	TRY(output_file__start(file));
	return file__write_all(file->path ? file->fd : STDERR_FILENO, session->unwritten.data, size,
			       file->path ?: "standard error");
}

static struct error *open_output(struct stat_session *session)
{
	const struct stat_options *options = session->options;
	time_t now = time(NULL);
	char date[32];

	if (!options->output)
		return NULL;
	if (!options->layout.json)
		buf__printf(&session->unwritten, "# started on %s\n", ctime_r(&now, date));
	TRY(output_file__open(&session->output, options->output, 0666, options->append));
	return *session->target->command ? NULL : emit(session, &(struct buf){});
}

/* A command needs new counters for each run. Any other target keeps its own. */
static struct error *open_counters(struct stat_session *session)
{
	GUARD(mmap_watch__close) struct mmap_watch mmap_watch = {};
	struct target *target = session->target;

	if (!session->selection->events.all.len ||
	    (session->started && !target__is_workload(target)))
		return NULL;
	if (target__is_workload(target)) {
		if (session->counts.elapsed.count == 1)
			session->first_counters = session->counters;
		else
			counters__close(&session->counters);
		session->counters = (struct counters){};
		session->counts.latest.len = target->tids.len = 0;
		vec__push(&target->tids, session->run.workload.pid);
	}
	TRY(attach__to_target(&session->counters, &mmap_watch, session->selection, target));
	if (target__is_workload(target))
		setuid_watch__attach(&session->setuid, target, session->run.workload.pid);
	return NULL;
}

static struct error *prepare_command(struct stat_session *session)
{
	TRY(run_control__prepare_workload(&session->run));
	/* Opening counters raises our limit, which a later run must not inherit. */
	prlimit(session->run.workload.pid, RLIMIT_NOFILE, &session->descriptors, NULL);
	return NULL;
}

static struct error *update_audit(void *audit)
{
	kprobe_audit__update(audit);
	return NULL;
}

/* The descriptors stay the same from the first run to the last. */
static void add_handlers(struct stat_session *session)
{
	struct event_loop *loop = &session->run.loop;

	if (!*session->target->command && target__has_tasks(session->target))
		run_control__watch_tasks(&session->run);
	event_loop__add_fd(loop, kprobe_audit__descriptor(&session->audit), POLLIN, update_audit,
			   &session->audit);
	event_loop__add_fds(loop, &session->setuid.rings.fds, NULL, NULL);
}

static struct error *read_counts(struct stat_session *session, u64 now)
{
	stats__add(&session->counts.elapsed, (double)max(now - session->last_read, 1) / 1e9);
	session->last_read = now;
	return results__add_run(&session->counts, &session->counters);
}

static struct error *print_interval(struct stat_session *session)
{
	AUTO_BUF struct buf text = {};

	count_print__interval(&text, &session->options->layout, &session->counts,
			      session->intervals++, session->last_read - session->started);
	results__clear(&session->counts);
	return emit(session, &text);
}

/* Intervals end at multiples of the step. Those that passed while we could not run are skipped. */
static u64 next_interval(const struct stat_session *session)
{
	u64 step = session->options->interval_ms * MS;

	return step ? session->last_read + step - (session->last_read - session->started) % step :
		      NO_DEADLINE;
}

/* Prints every interval but the last. */
static struct error *wait_for_end(struct stat_session *session)
{
	const struct stat_options *options = session->options;
	u64 end = options->timeout_ms ? session->started + options->timeout_ms * MS : NO_DEADLINE;

	for (;;) {
		u64 due = next_interval(session);

		TRY(run_control__poll(&session->run, min(due, end)));
		setuid_watch__drain(&session->setuid);

		u64 now = clock__now();

		if (session->run.ended || now >= end ||
		    (now >= due && session->intervals + 1 == options->interval_count))
			return NULL;
		if (now >= due)
			TRY(read_counts(session, now) ?: print_interval(session));
	}
}

static double seconds_between(struct timeval from, struct timeval to)
{
	return (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_usec - from.tv_usec) / 1e6;
}

static void end_command(struct stat_session *session, const struct rusage *before)
{
	struct workload *workload = &session->run.workload;
	bool finished = !workload->pid;
	struct rusage after = {};

	run_control__stop_workload(&session->run);
	setuid_watch__drain(&session->setuid);
	if (finished && WIFSIGNALED(workload->wait_status) && !session->run.signal)
		log__warn("%s: %s", workload->name, strsignal(WTERMSIG(workload->wait_status)));
	if (finished)
		session->status = workload__exit_status(workload) ?: session->status;
	else if (session->run.signal)
		session->status = 128 + session->run.signal;
	if (!target__is_workload(session->target) || getrusage(RUSAGE_CHILDREN, &after))
		return;
	stats__add(&session->counts.user, seconds_between(before->ru_utime, after.ru_utime));
	stats__add(&session->counts.system, seconds_between(before->ru_stime, after.ru_stime));
}

/* The time that it took to see that the background processes are idle is not counted. */
static u64 end_of_run(const struct stat_session *session)
{
	const struct background *background = &session->run.workload.background;

	return background->ended_idle && !session->options->interval_ms ? background->idle_since :
									  clock__now();
}

static struct error *run_once(struct stat_session *session)
{
	const struct target *target = session->target;
	struct rusage before = {};

	getrusage(RUSAGE_CHILDREN, &before);
	TRY(*target->command ? prepare_command(session) : NULL);
	TRY(open_counters(session));
	if (!session->started) {
		add_handlers(session);
		TRY(open_output(session));
	}
	bpf_audit__start(&session->bpf_audit);
	session->started = session->last_read = clock__now();
	if (!target__is_workload(target))
		counters__switch(&session->counters, ENABLE_EVENTS);
	TRY(*target->command ? workload__start(&session->run.workload) : NULL);
	TRY(wait_for_end(session));
	counters__switch(&session->counters, DISABLE_ALL);
	bpf_audit__stop(&session->bpf_audit);
	kprobe_audit__update(&session->audit);
	/* An interrupted run would distort the mean of the complete ones. */
	if (!session->run.signal || !session->counts.elapsed.count)
		TRY(read_counts(session, end_of_run(session)));
	if (*target->command)
		end_command(session, &before);
	return NULL;
}

static void stat_session__close(struct stat_session *session)
{
	run_control__stop_workload(&session->run);
	setuid_watch__close(&session->setuid);
	counters__close(&session->counters);
	counters__close(&session->first_counters);
	bpf_audit__close(&session->bpf_audit);
	kprobe_audit__close(&session->audit);
	results__free(&session->counts);
	output_file__close(&session->output);
	buf__free(&session->unwritten);
	run_control__close(&session->run);
}

struct error *stat_session__run(struct selection *selection, struct target *target,
				const struct stat_options *options)
{
	GUARD(stat_session__close)
	struct stat_session session = {
		selection,
		target,
		options,
		.counts = { selection, target, options->per_cpu, .scale = options->scale },
		.run = { target, .waits_for_workload = true },
	};
	AUTO_BUF struct buf text = {};

	getrlimit(RLIMIT_NOFILE, &session.descriptors);
	TRY(run_control__open(&session.run, "the end of the count"));
	TRY(kprobe_audit__open(&session.audit, selection));
	bpf_audit__open(&session.bpf_audit, &session.audit, selection, target);
	for (u64 i = 0; i < options->runs && !session.run.signal; i++)
		TRY(run_once(&session));
	if (options->interval_ms) {
		TRY(print_interval(&session));
	} else {
		count_print__totals(&text, &options->layout, &session.counts);
		TRY(emit(&session, &text));
	}
	TRY(setuid_watch__enforce(&session.setuid, options->inexact));
	TRY(kprobe_audit__enforce(&session.audit, options->inexact));
	TRY(bpf_audit__enforce(&session.bpf_audit, options->inexact));
	return session.status ? error__exit(session.status) : NULL;
}
