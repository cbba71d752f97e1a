/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A live stream of records in batches: first synthesized ones for the kernel and the tasks that
 * already exist, then those from the ring buffers. It starts zeroed but for the members above the
 * gap, and owns the rest.
 */
#pragma once

#include "data/losses.h"
#include "io/backlog.h"
#include "machine/mapped-file.h"
#include "measure/bpf-audit.h"
#include "measure/control.h"
#include "measure/drain-thread.h"
#include "measure/mmap-watch.h"
#include "measure/module-loads.h"
#include "measure/rings.h"
#include "measure/run-control.h"
#include "measure/setuid-watch.h"
#include "measure/string-scrub.h"
#include "synthesize/tasks.h"
#include "ustack/stack-prefault.h"

/* Changes each drained batch before it is counted. @ends_file is set for the last of a file. */
struct batch_rewriter {
	void (*rewrite)(void *context, bool ends_file);
	void *context;
	const struct event_list *events; /* of the batches that it leaves */
};

struct source {
	struct selection *selection;
	struct target *target;
	const struct cache *cache; /* may be NULL */
	size_t ring_pages;	   /* 0 to have it chosen */
	int interval_ms;	   /* the longest wait for a batch */
	bool stdout_is_taken;
	bool needs_no_symbols; /* no address is ever looked up, so it can start sooner */
	bool takes_snapshots;  /* SIGUSR2 asks for a snapshot, and does not end it */
	bool settles_batches;  /* no record comes in an earlier batch than one that led up to it */
	u64 delay_ms;	       /* before sampling starts */
	bool expects_mappings; /* the last batch had new files, so the next ones should not wait */
	/* Optional. It is called when ->run says whether the batch is the last. */
	event_callback *before_drain;
	void *context;
	struct backlog *output;		/* is written out while waiting for a batch; may be NULL */
	struct batch_rewriter rewriter; /* optional */
	struct control *control;	/* open, and not owned; if it is set, it ends the delay */
	struct drain_options drain_options;
	struct synthesis_options synthesis;

	struct buf batch;	/* in the order drained, not by time */
	struct run_control run; /* if that has ended, this batch is the last */
	u64 wakeups, samples;
	u64 first_sample_time, last_sample_time;
	/* By clock__now(): when sampling was enabled, or 0; and when this batch's drain began. */
	u64 enabled_time, drain_time;
	struct losses losses;
	struct kprobe_audit audit;
	struct bpf_audit bpf_audit;
	struct setuid_watch setuid;
	struct string_scrub string_scrub;
	struct stack_prefault stack_prefault;
	struct mapped_files mapped_files; /* for the mappings in the batch */
	int status;			  /* the command's, if it ended the run */

	struct counters counters;
	struct rings rings, overwritten; /* with ->takes_snapshots, the latter wait for one */
	struct drain drain;
	struct buf unsettled; /* with ->settles_batches, the records that wait for the next batch */
	struct mmap_watch mmap_watch;
	bool mmap_watch_fired; /* before this batch */
	struct kernel_maps kernel_maps;
	struct module_loads module_loads;
	int module_uevents;
	int_vec new_cpus;     /* that came online during the run */
	bool modules_changed; /* before this batch */
	struct event_handler *on_mmap, *on_uevent, *on_output;
	u64 latest_time;
};

/* The events that the records of a batch belong to. */
static inline const struct event_list *source__events(const struct source *source)
{
	return source->rewriter.events ?: &source->selection->events;
}

/* Makes module MMAP records use the files that @request names. Call it before source__open(). */
void source__name_modules(struct source *source, const struct probe_request *request);
/* Forks the workload, and opens the events and ring buffers. Close the source even on failure. */
struct error *source__open(struct source *source);
/* Enables the events and starts the workload. ->batch then holds the synthesized records. */
struct error *source__start(struct source *source);
/* Waits for the next batch. */
struct error *source__next(struct source *source);
/* The same without the wait, and with the contents of the overwritten ring buffers. */
void source__end_file(struct source *source);
/* These replace ->batch by synthesized records: of the processes, and of all else. */
void source__synthesize_tasks(struct source *source, const int_vec *pids);
void source__synthesize_rest(struct source *source, const int_vec *pids);
/* Whether the command has ended the run by failing before it did any work. */
bool source__failed_at_start(const struct source *source);
/* Ends the command if it still runs; see workload__stop(). */
void source__stop_command(struct source *source);
/* After that: an error for lost data unless @inexact is set, or the command's exit status. */
struct error *source__outcome(struct source *source, bool inexact);
void source__close(struct source *source);

/* The rest is shared by source.c, source-synthesis.c and source-accounting.c. All add to ->batch.
 */

static inline struct record_maker source__maker(struct source *source, u64 time)
{
	return (struct record_maker){ &source->batch, source->selection->events.all.items[0],
				      .time = time };
}

/* Whether it samples a tracepoint by count, so that a lost record is a lost hit. */
static inline bool event__records_hits(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && !event->attr.freq &&
	       !event->attr.write_backward;
}

void source__synthesize_machine(struct source *source);
void source__synthesize_workload(struct source *source);
/* Those of the target that are not yet in @synthesized, which is by pid. */
void source__synthesize_new_processes(struct source *source, struct hashmap *synthesized);
void source__synthesize_extension(struct source *source, const int_vec *pids);
void source__synthesize_new_modules(struct source *source, bool changed);
void source__account_batch(struct source *source);
