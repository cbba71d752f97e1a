// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/bpf-audit.h"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/load.h"
#include "io/log.h"
#include "sys/kernel.h"

#define CACHE_LINE 64
#define KEY_SLOT (-8)

/* A row has these for each event. The hits of a kprobe are in kprobe_profile instead. */
enum count_kind {
	HITS,
	RUNS,
	COUNT_KINDS
};

static size_t count_offset(const struct bpf_audit *audit, const struct audited_event *event,
			   enum count_kind kind)
{
	return ((event - audit->events.items) * COUNT_KINDS + kind) * sizeof(u64);
}

static u64 read_count(const struct bpf_audit *audit, const u8 *counts, size_t cpu, size_t offset)
{
	return __atomic_load_n((const u64 *)(counts + cpu * audit->row_size + offset),
			       __ATOMIC_ACQUIRE);
}

static u64 sum_counts(const struct bpf_audit *audit, const u8 *counts,
		      const struct audited_event *event, enum count_kind kind)
{
	u64 sum = 0;

	for (size_t cpu = 0; cpu < audit->row_count; cpu++)
		sum += read_count(audit, counts, cpu, count_offset(audit, event, kind));
	return sum;
}

static size_t counts_size(const struct bpf_audit *audit)
{
	return (size_t)audit->row_count * audit->row_size;
}

static struct error *load_counter(struct bpf_audit *audit, int map, enum bpf_prog_type type,
				  size_t offset, int *fd)
{
	AUTO_VEC instruction_vec code = {};

	emit__call(&code, BPF_FUNC_get_smp_processor_id);
	emit__store(&code, 4, FRAME_POINTER, KEY_SLOT, BPF_REG_0);
	emit__call_on_key(&code, BPF_FUNC_map_lookup_elem, map, KEY_SLOT);

	size_t has_no_row = emit__jump_if(&code, BPF_REG_0, BPF_JEQ, 0);

	emit__set(&code, BPF_REG_1, 1);
	emit__atomic_add(&code, BPF_REG_0, (int)offset, BPF_REG_1);
	emit__patch_jump(&code, has_no_row);
	emit__return(&code, 1);
	return bpf__load_program("kperf_audit", type, 0, &code, &audit->fds, fd);
}

/* A raw tracepoint's program is not skipped. It is attached first, so it also runs first. */
static struct error *count_hits(struct bpf_audit *audit, int map, const struct audited_event *event)
{
	int fd;

	TRY(load_counter(audit, map, BPF_PROG_TYPE_RAW_TRACEPOINT, count_offset(audit, event, HITS),
			 &fd));
	return bpf__attach_raw_tracepoint(strchr(event->tracepoint, ':') + 1, fd, &audit->fds);
}

static struct error *count_runs(struct bpf_audit *audit, int map, const struct audited_event *event,
				int cpu)
{
	int fd;

	TRY(load_counter(audit, map,
			 event->is_kprobe ? BPF_PROG_TYPE_KPROBE : BPF_PROG_TYPE_TRACEPOINT,
			 count_offset(audit, event, RUNS), &fd));
	return counter__attach_program(&(struct counter){ -1, -1, cpu, event->event }, fd,
				       &audit->fds);
}

/* The map is read through memory, since a system call on it would itself have hits skipped. */
static struct error *attach_counters(struct bpf_audit *audit, int cpu)
{
	int map;

	audit->row_size = ALIGN_UP(audit->events.len * COUNT_KINDS * sizeof(u64), CACHE_LINE);
	audit->row_count = bpf__possible_cpus();
	TRY(bpf__create_map((struct map_shape){ "kperf_audit", BPF_MAP_TYPE_ARRAY, sizeof(u32),
						audit->row_size, audit->row_count,
						.flags = BPF_F_MMAPABLE },
			    &audit->fds, &map));
	vec__for_each(event, &audit->events) {
		TRY(event->is_kprobe ? NULL : count_hits(audit, map, event));
		TRY(count_runs(audit, map, event, cpu));
	}

	void *counts = mmap(NULL, counts_size(audit), PROT_READ, MAP_SHARED, map, 0);

	if (counts == MAP_FAILED)
		return error__system("cannot map a BPF array");
	audit->counts = counts;
	return NULL;
}

/* Uprobes and system calls interrupt nothing. */
static bool may_be_skipped(const struct event_options *options)
{
	return options->program && options->tracepoint && !options->is_uprobe &&
	       !starts_with(options->tracepoint, "syscalls:") &&
	       !starts_with(options->tracepoint, "raw_syscalls:");
}

void bpf_audit__open(struct bpf_audit *audit, struct kprobe_audit *kprobes,
		     const struct selection *selection, const struct target *target)
{
	audit->kprobes = kprobes;
	vec__for_each(event, &selection->events.all) {
		const struct event_options *options = &selection->options.items[(*event)->index];

		if (may_be_skipped(options))
			vec__push(&audit->events,
				  { *event, options->tracepoint, *options->program,
				    .is_kprobe = kprobe_audit__has(kprobes, *event) });
	}
	if (!audit->events.len || kernel__is_at_least("6.7"))
		return;

	struct error *err = attach_counters(audit, target->online.items[0]);

	if (err)
		bpf_audit__close(audit);
	log__warn_error(error__prefix(err, "hits that interrupt a BPF program will go unnoticed"));
}

/* The counts of hits and of runs cannot be read at one instant, so there is a copy of each. */
static u8 *copy_counts(const struct bpf_audit *audit)
{
	u64 *copy = xcalloc(counts_size(audit), 1);

	for (size_t i = 0; i < counts_size(audit) / sizeof(u64); i++)
		copy[i] = read_count(audit, audit->counts, 0, i * sizeof(u64));
	return (u8 *)copy;
}

static u8 *read_hits(const struct bpf_audit *audit)
{
	kprobe_audit__update(audit->kprobes);
	return copy_counts(audit);
}

static u64 hits_without_run(const struct bpf_audit *audit, const struct audited_event *event,
			    const u8 *hits, const u8 *runs)
{
	return (event->is_kprobe ? kprobe_audit__hits(audit->kprobes, event->event) :
				   sum_counts(audit, hits, event, HITS)) -
	       sum_counts(audit, runs, event, RUNS);
}

/* The runs are read first here and last at the end, so that the difference is never too large. */
void bpf_audit__start(struct bpf_audit *audit)
{
	AUTO_FREE u8 *runs = audit->counts ? copy_counts(audit) : NULL;
	AUTO_FREE u8 *hits = audit->counts ? read_hits(audit) : NULL;

	vec__for_each(event, &audit->events)
		event->skipped_before = runs ? hits_without_run(audit, event, hits, runs) :
					       bpf__count_misses(event->program);
}

/* Each CPU that has run the program since @runs were read may have been about to. */
static u64 count_busy_cpus(const struct bpf_audit *audit, const struct audited_event *event,
			   const u8 *runs)
{
	size_t offset = count_offset(audit, event, RUNS);
	u64 count = 0;

	for (size_t cpu = 0; cpu < audit->row_count; cpu++)
		count += read_count(audit, runs, cpu, offset) !=
			 read_count(audit, audit->counts, cpu, offset);
	return count;
}

static void compare_counts(struct bpf_audit *audit)
{
	AUTO_FREE u8 *hits = read_hits(audit), *runs = copy_counts(audit);
	bool has_waited = false;

	vec__for_each(event, &audit->events) {
		s64 skipped =
			(s64)(hits_without_run(audit, event, hits, runs) - event->skipped_before);

		if (skipped <= 0)
			continue;
		/* It returns once every hit that was under way is over. */
		if (!has_waited)
			syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
		has_waited = true;
		event->skipped += skipped - min((u64)skipped, count_busy_cpus(audit, event, runs));
	}
}

void bpf_audit__stop(struct bpf_audit *audit)
{
	if (audit->counts) {
		compare_counts(audit);
		return;
	}
	vec__for_each(event, &audit->events)
		event->skipped += bpf__count_misses(event->program) - event->skipped_before;
}

struct error *bpf_audit__enforce(const struct bpf_audit *audit, bool inexact)
{
	AUTO_BUF struct buf list = {};

	vec__for_each(event, &audit->events)
		if (event->skipped)
			buf__printf(&list, "%s%" PRIu64 " hit%s of %s", list.len ? ", " : "",
				    event->skipped, plural(event->skipped), event->event->name);
	if (!list.len)
		return NULL;

	struct error *err = error__new(
		"the kernel skipped %s, in this or other tasks: it runs no BPF program that would "
		"interrupt another, or a system call on a BPF map.",
		buf__string(&list));

	if (!inexact)
		return error__append(err, " --inexact takes the hits that were seen.");
	log__warn_error(err);
	return NULL;
}

void bpf_audit__close(struct bpf_audit *audit)
{
	if (audit->counts)
		munmap((void *)take(audit->counts), counts_size(audit));
	bpf__close_all(&audit->fds);
	vec__free(&audit->events);
}
