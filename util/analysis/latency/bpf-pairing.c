// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/bpf-pairing.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "analysis/latency/program.h"
#include "bpf/load.h"
#include "bpf/prefault-program.h"
#include "io/log.h"
#include "sys/kernel.h"

#define COUNTS_MAX (1 << 15)	    /* between two readings */
#define QUIET_RING_SIZE (512 << 10) /* for nothing but the records of tasks and mappings */
#define LABELLED_MAX (1 << 14)
/* It keeps our own event on a tracepoint from taking samples. */
#define MATCHES_NOTHING "common_pid < 0"

static struct error *create(struct bpf_pairing *pairing, int *fd, struct map_shape shape)
{
	return bpf__create_map(shape, &pairing->fds, fd);
}

static struct error *create_maps(struct bpf_pairing *pairing)
{
	struct pairing_maps *maps = &pairing->maps;
	u32 size = pairing_maps__call_size(maps);

	if (size > GROWING_MAP_VALUE_MAX)
		return error__new("the values of a call take more than %d bytes",
				  GROWING_MAP_VALUE_MAX);
	TRY(create(pairing, &maps->state, single_value_map("kperf_state", sizeof(u32))));
	TRY(create(pairing, &maps->counters,
		   single_value_map("kperf_counters", sizeof(struct pairing_counters))));
	TRY(create(pairing, &maps->zeroes, single_value_map("kperf_zeroes", size)));
	TRY(create(pairing, &maps->pending,
		   growing_map("kperf_calls", sizeof(struct call_slot), size,
			       pairing->values->plan->max_pending +
				       kept_slots(pairing->values->plan))));
	for (size_t i = 0; i < ARRAY_SIZE(maps->counts); i++) {
		TRY(create(pairing, &maps->counts[i],
			   growing_map("kperf_counts", sizeof(struct count_key),
				       sizeof(struct duration_sum), COUNTS_MAX)));
		pairing->takers[i] =
			(struct map_taker){ maps->counts[i], .key_size = sizeof(struct count_key),
					    .value_size = sizeof(struct duration_sum) };
		TRY(map_taker__load(&pairing->takers[i], &pairing->fds));
	}
	TRY(create(pairing, &pairing->barrier,
		   (struct map_shape){ "kperf_barrier", BPF_MAP_TYPE_ARRAY_OF_MAPS, sizeof(u32),
				       sizeof(u32), 1, .inner = maps->state }));
	if (!latency_plan__shows_values(pairing->values->plan))
		return NULL;
	TRY(create(pairing, &maps->labelled,
		   (struct map_shape){ "kperf_labelled", BPF_MAP_TYPE_LRU_HASH, sizeof(u64),
				       sizeof(u64), .entries = LABELLED_MAX }));
	return create(
		pairing, &maps->output,
		(struct map_shape){
			"kperf_output", BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(u32), sizeof(u32),
			.entries = *vec__last(&pairing->values->plan->setup->target.online) + 1 });
}

static struct error *load_program(struct bpf_pairing *pairing, const struct timed_probe *probe,
				  const struct preempt_count *preempt_count)
{
	AUTO_VEC instruction_vec code = {};
	int *fd = &pairing->programs.items[probe->event];

	if (*fd)
		return NULL;
	TRY(latency_program__generate(pairing->values->plan, probe->event, &pairing->maps,
				      &pairing->filter, preempt_count, &code));
	TRY(bpf__load_program("kperf_latency",
			      probe->sites ? BPF_PROG_TYPE_KPROBE : BPF_PROG_TYPE_TRACEPOINT, 0,
			      &code, &pairing->fds, fd));
	if (!probe->sites)
		return NULL;
	return prefault_program__load(probe->format, probe->sites, probe->site_count, &pairing->fds,
				      &pairing->prefaults.items[probe->event]);
}

static struct error *check_supported(const struct latency_plan *plan)
{
	if (!kernel__is_at_least("6.1"))
		return error__new("it needs Linux 6.1");
	if (!arch__native())
		return error__new("kperf does not know this machine's registers");
	vec__for_each(by, &plan->groupings)
		if (by->kind == BY_CGROUP && !cgroup__is_unified())
			return error__new("it knows only the cgroups of version 2");
	return NULL;
}

static bool can_tell_interrupts(struct preempt_count *preempt_count)
{
	AUTO_ERROR struct error *err = preempt_count__find(preempt_count);

	if (err)
		log__info(
			"Timing kperf's own calls too, since it cannot tell them from those of interrupts: %s",
			err->message);
	return !err;
}

struct error *bpf_pairing__load(struct bpf_pairing *pairing)
{
	const struct latency_plan *plan = pairing->values->plan;
	bool has_kernel_entry = false;

	TRY(check_supported(plan));
	vec__for_each(probe, &plan->probes) {
		u32 *size = &pairing->maps.record_sizes[timed_probe__side(probe)];

		if (latency_program__stores_record(plan, probe))
			*size = max(*size, record_fetch__size(probe->format));
		has_kernel_entry |= probe->step == STEP_ENTRY && !timed_probe__is_uprobe(probe);
	}
	TRY(create_maps(pairing));
	TRY(task_filter__open(&pairing->filter, &plan->setup->target, has_kernel_entry));
	vec__resize(&pairing->programs, plan->setup->selection.events.all.len);
	vec__resize(&pairing->prefaults, pairing->programs.len);

	struct preempt_count count;
	bool has_count = has_kernel_entry && target__has_cpus(&plan->setup->target) &&
			 can_tell_interrupts(&count);

	vec__for_each(probe, &plan->probes)
		TRY(load_program(pairing, probe, has_count ? &count : NULL));
	return NULL;
}

struct error *bpf_pairing__select(struct bpf_pairing *pairing)
{
	const struct latency_plan *plan = pairing->values->plan;
	struct selection *selection = &plan->setup->selection;

	vec__for_each(probe, &plan->probes) {
		struct event_options *options = &selection->options.items[probe->event];

		options->program = &pairing->programs.items[probe->event];
		options->prefault_program = pairing->prefaults.items[probe->event];
		options->has_no_stack = true;
		options->filter = probe->sites ? NULL : MATCHES_NOTHING;
	}
	if (latency_plan__shows_values(plan)) {
		pairing->output = selection__add(
			selection, "bpf-output",
			&(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						   .config = PERF_COUNT_SW_BPF_OUTPUT,
						   .sample_period = 1,
						   .sample_type = PERF_SAMPLE_RAW });
		vec__last(&selection->options)->system_wide = true;
	}
	if (!latency_plan__shows_values(plan))
		plan->setup->ring_pages =
			plan->setup->ring_pages ?: ring_set__pages(QUIET_RING_SIZE);
	return selection__configure(selection, &plan->setup->sampling, &plan->setup->target);
}

static struct error *set_state(struct bpf_pairing *pairing, u32 state)
{
	pairing->state = state;
	if (!bpf__set_element(pairing->maps.state, &(u32){ 0 }, &state))
		return error__system("cannot write to a BPF map");
	return NULL;
}

struct error *bpf_pairing__start(struct bpf_pairing *pairing, const struct source *source)
{
	vec__for_each(counter, &source->counters.all)
		if (counter->event == pairing->output &&
		    (!bpf__set_element(pairing->maps.output, &counter->cpu, &counter->fd) ||
		     ioctl(counter->fd, PERF_EVENT_IOC_ENABLE, 0)))
			return error__system("cannot connect a BPF program to its ring buffer");
	TRY(task_filter__add_workload(&pairing->filter, source->run.workload.pid));
	return set_state(pairing, 1);
}

static const char *find_label(const struct bpf_pairing *pairing, u64 hash)
{
	return hashmap__get_pointer(&pairing->labels, hash) ?:
		       hashmap__get_pointer(&pairing->older_labels, hash);
}

static struct error *on_message(void *state, const struct hit *hit)
{
	struct bpf_pairing *pairing = state;
	const struct latency_plan *plan = pairing->values->plan;
	struct call_values values[SIDE_COUNT];
	struct pending_call call;
	AUTO_BUF struct buf comm = {};

	if (!pairing->output || hit->sample.event->index != pairing->output->index ||
	    hit->sample.raw.left < pairing_maps__call_size(&pairing->maps))
		return NULL;
	memcpy(&call, hit->sample.raw.next, sizeof(call));
	for (enum call_side side = 0; side < SIDE_COUNT; side++)
		values[side] = (struct call_values){
			&plan->probes.items[call.probes[side]],
			cursor__slice(hit->sample.raw,
				      pairing_maps__record_offset(&pairing->maps, side),
				      pairing->maps.record_sizes[side])
		};
	if (call.message == MESSAGE_SLOW_CALL) {
		const char *labels[] = { find_label(pairing, call.hashes[SIDE_ENTRY]),
					 find_label(pairing, call.hashes[SIDE_END]) };

		return value_printer__slow_call(pairing->values, values, labels, call.duration,
						hit);
	}

	enum call_side side = call.message == MESSAGE_ENTRY_LABEL ? SIDE_ENTRY : SIDE_END;

	buf__escape(&comm, call.comm, strnlen(call.comm, sizeof(call.comm)));
	free(hashmap__get_pointer(&pairing->labels, call.hashes[side]));
	hashmap__set_pointer(
		&pairing->labels, call.hashes[side],
		value_printer__label(pairing->values, values[side],
				     (struct call_task){ buf__string(&comm), call.cgroup }, hit));
	return NULL;
}

struct consumer bpf_pairing__consumer(struct bpf_pairing *pairing)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = on_message }, {} };

	return (struct consumer){ pairing, handlers, NEEDS_TIME,
				  .forget_ids = consumer__keeps_no_ids };
}

static void take_count(void *context, const void *key, const void *value)
{
	struct bpf_pairing *pairing = context;

	vec__push(&pairing->taken,
		  { *(const struct count_key *)key, *(const struct duration_sum *)value });
}

static void take_unfinished(void *context, const void *key UNUSED, const void *value)
{
	struct bpf_pairing *pairing = context;
	const struct pending_call *call = value;
	u32 function = pairing->values->plan->probes.items[call->probes[SIDE_ENTRY]].function;

	if (call->start)
		vec__push(&pairing->taken,
			  { { function, BUCKET_UNFINISHED, { call->hashes[SIDE_ENTRY] } },
			    { .calls = 1 } });
}

static void take_if_process_is_gone(void *context, const void *key, const void *value)
{
	struct bpf_pairing *pairing = context;
	const struct call_slot *slot = key;

	if (slot->pid && kill((pid_t)slot->pid, 0) && errno == ESRCH &&
	    bpf__delete_element(pairing->maps.pending, key))
		take_unfinished(context, key, value);
}

static void free_labels(struct hashmap *labels)
{
	hashmap__for_each(entry, labels)
		free(entry->pointer);
	hashmap__free(labels);
}

static void keep_label(void *context, const void *key UNUSED, const void *value)
{
	struct bpf_pairing *pairing = context;
	u64 hash = ((const struct pending_call *)value)->hashes[SIDE_ENTRY];
	const char *label = hashmap__get_pointer(&pairing->older_labels, hash);

	if (label && !hashmap__get(&pairing->labels, hash))
		hashmap__set_pointer(&pairing->labels, hash, xstrdup(label));
}

static void ignore(void *context UNUSED, const void *key UNUSED, const void *value UNUSED)
{
}

/* It takes two readings: at the first, the kernel forgets which labels it has sent. */
static struct error *expire_labels(struct bpf_pairing *pairing)
{
	if (pairing->older_labels.len) {
		pairing->older_are_unused = true;
		return bpf__read_map(pairing->maps.pending, false, keep_label, pairing);
	}
	if (pairing->labels.len < 2 * LABELLED_MAX)
		return NULL;
	pairing->older_labels = pairing->labels;
	pairing->labels = (struct hashmap){};
	return bpf__read_map(pairing->maps.labelled, true, ignore, NULL);
}

static bool is_filling_up(const struct bpf_pairing *pairing)
{
	u64 kept = kept_slots(pairing->values->plan);

	return pairing->counters.slots_made > kept &&
	       bpf__map_has_more_than(pairing->maps.pending, sizeof(struct call_slot), kept);
}

struct error *bpf_pairing__take(struct bpf_pairing *pairing, bool is_last)
{
	const struct pairing_maps *maps = &pairing->maps;
	u32 used = pairing->state - 1, zero = 0;

	TRY(is_last ? NULL : expire_labels(pairing));
	TRY(set_state(pairing, is_last ? 0 : 2 - used));
	if (!bpf__set_element(pairing->barrier, &zero, &maps->state) ||
	    !bpf__get_element(maps->counters, &zero, &pairing->counters))
		return error__system("cannot read a BPF map");
	TRY(map_taker__take_all(&pairing->takers[used], take_count, pairing));
	if (is_last) {
		TRY(map_taker__take_all(&pairing->takers[!used], take_count, pairing));
		return bpf__read_map(maps->pending, false, take_unfinished, pairing);
	}
	if (pairing->filter.sees_own_ids && is_filling_up(pairing))
		return bpf__read_map(maps->pending, false, take_if_process_is_gone, pairing);
	return NULL;
}

static const char *label_of(struct bpf_pairing *pairing, const struct taken_count *count,
			    enum call_side side)
{
	u64 hash = count->key.hashes[side];
	const char *label = find_label(pairing, hash);

	if (hash && !label)
		pairing->unlabelled += count->sum.calls;
	return label;
}

void bpf_pairing__add_to_table(struct bpf_pairing *pairing)
{
	vec__for_each(count, &pairing->taken) {
		struct latency_row *row = latency_table__row(
			pairing->values->table, count->key.function,
			label_of(pairing, count, SIDE_ENTRY), label_of(pairing, count, SIDE_END));

		if (count->key.bucket == BUCKET_UNFINISHED)
			row->unfinished += count->sum.calls;
		else if (count->key.bucket == BUCKET_LOST_TAIL_CALL)
			row->lost_tail_calls += count->sum.calls;
		else if (count->key.bucket == BUCKET_REENTERED)
			row->reentered += count->sum.calls;
		else
			histogram__add(&row->durations, count->key.bucket, count->sum);
	}
	pairing->taken.len = 0;
	if (pairing->older_are_unused)
		free_labels(&pairing->older_labels);
	pairing->older_are_unused = false;
}

void bpf_pairing__close(struct bpf_pairing *pairing)
{
	task_filter__close(&pairing->filter);
	bpf__close_all(&pairing->fds);
	vec__free(&pairing->programs);
	vec__free(&pairing->prefaults);
	vec__free(&pairing->taken);
	free_labels(&pairing->labels);
	free_labels(&pairing->older_labels);
}
