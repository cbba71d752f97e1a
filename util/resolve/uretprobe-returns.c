// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/uretprobe-returns.h"

#include "arch/arch.h"
#include "base/text.h"

#define COMMON_FIELDS_SIZE 8

struct indexed_return {
	s32 tid;
	u64 key; /* the stack pointer, or the hash of the outer frames */
	u64 time;
	struct record record;
};

static int compare_returns(const void *left, const void *right)
{
	const struct indexed_return *a = left, *b = right;

	return compare(a->tid, b->tid) ?: compare(a->key, b->key) ?: compare(a->time, b->time);
}

/* Unless each return has a sample, the next one may be that of another call. */
static bool samples_each_return(const struct recording *recording, const struct event *event)
{
	const struct tracepoint *tracepoint = recording__tracepoint(recording, event);
	AUTO_VEC string_vec fields = {};

	if (!tracepoint || event->attr.freq || event->attr.sample_period != 1 ||
	    starts_with(event->name, "perf_bpf_probe:") ||
	    recording__had_option(recording, "--filter"))
		return false;
	tracepoint__field_names(tracepoint, &fields);
	return fields.len >= 2 && streq(fields.items[1], "__probe_ret_ip");
}

bool uretprobe_returns__are_recorded(const struct recording *recording)
{
	vec__for_each(event, &recording->events.all)
		if (samples_each_return(recording, *event))
			return true;
	return false;
}

static u64 key_of(const struct arch *arch, const struct sample *sample)
{
	struct cursor chain = sample->callchain;
	unsigned int cpumode = PERF_RECORD_MISC_USER;
	u64 value = 0;

	while (chain.left)
		if (!callchain__switch_context(cursor__u64(&chain), &cpumode) &&
		    cpumode == PERF_RECORD_MISC_USER)
			return hash__bytes(chain.next, chain.left);
	if (arch)
		sample__user_register(sample, arch->registers[arch->stack_pointer].sample_bit,
				      &value);
	return value;
}

static void index_returns(struct uretprobe_returns *returns)
{
	const struct recording *recording = returns->recording;
	const char *machine = recording__string(recording, FEATURE_ARCH);
	const struct arch *arch = machine ? arch__of_name(machine) : arch__native();
	AUTO_FREE bool *is_wanted = xcalloc(recording->events.all.len + 1, sizeof(bool));
	struct record record;
	struct sample sample;
	bool any = false;

	returns->is_indexed = true;
	vec__for_each(event, &recording->events.all)
		any |= is_wanted[(*event)->index] = samples_each_return(recording, *event);
	for (size_t i = 0; any && i < recording->order.runs.len; i++) {
		struct cursor rest = recording->order.runs.items[i].rest;

		while (record__read(&rest, &recording->events, &record))
			if (record.type == PERF_RECORD_SAMPLE && record.event &&
			    is_wanted[record.event->index] && sample__decode(&record, &sample) &&
			    sample__cpumode(&sample) == PERF_RECORD_MISC_USER)
				vec__push(&returns->all, { sample.tid, key_of(arch, &sample),
							   sample.time, record });
	}
	vec__sort(&returns->all, compare_returns);
}

static bool find(struct uretprobe_returns *returns, const struct sample *sample, u64 key,
		 struct uretprobe_hit *found)
{
	const struct indexed_return wanted = { sample->tid, key, .time = sample->time };

	if (!returns->recording || !sample->time)
		return false;
	if (!returns->is_indexed)
		index_returns(returns);

	size_t low = partition_point(i, returns->all.len,
				     compare_returns(&returns->all.items[i], &wanted) < 0);

	if (low == returns->all.len || returns->all.items[low].tid != wanted.tid ||
	    returns->all.items[low].key != key ||
	    !sample__decode(&returns->all.items[low].record, &found->sample))
		return false;

	struct cursor fields = found->sample.raw;

	cursor__bytes(&fields, COMMON_FIELDS_SIZE);
	found->function = cursor__u64(&fields);
	found->address = cursor__u64(&fields);
	return !fields.overrun;
}

bool uretprobe_returns__find_by_stack(struct uretprobe_returns *returns,
				      const struct sample *sample, u64 stack_pointer,
				      struct uretprobe_hit *found)
{
	return find(returns, sample, stack_pointer, found);
}

bool uretprobe_returns__find_by_chain(struct uretprobe_returns *returns,
				      const struct sample *sample, struct cursor outer_frames,
				      struct uretprobe_hit *found)
{
	return find(returns, sample, hash__bytes(outer_frames.next, outer_frames.left), found);
}

void uretprobe_returns__clear(struct uretprobe_returns *returns)
{
	vec__free(&returns->all);
	returns->is_indexed = false;
}
