// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/record-pairing.h"

#include <unistd.h>

#include "probe-fields/probe-field.h"
#include "probe-fields/probe-text.h"

struct sampled_call {
	u64 start;
	char *label;
	bool is_in_tail_call; /* between the jump and the entry that it leads to */
	const struct timed_probe *probe;
	size_t size;
	u8 raw[]; /* of the entry, if slow calls are printed */
};

static struct frame_fields find_fields(const struct tracepoint *format)
{
	return (struct frame_fields){ tracepoint__field(format, FRAME_BASE_FIELD),
				      tracepoint__field(format, FRAME_OFFSET_FIELD),
				      tracepoint__field(format, COPY_FIELD),
				      tracepoint__field(format, GOROUTINE_FIELD),
				      tracepoint__field(format, STACK_TOP_FIELD) };
}

struct error *record_pairing__open(struct record_pairing *pairing)
{
	const struct latency_plan *plan = pairing->values->plan;
	struct measure_setup *setup = plan->setup;

	vec__for_each(probe, &plan->probes) {
		/* A thread's events do not fire in the others. */
		if (setup->target.tid_list && timed_probe__is_uprobe(probe) &&
		    (plan->key_count || tracepoint__field(probe->format, GOROUTINE_FIELD)))
			return error__new(
				"a span with a key, or a goroutine, may end in another thread, which -t would miss without BPF; use -p");
		vec__push(&pairing->fields, find_fields(probe->format));
		setup->selection.options.items[probe->event].has_no_stack =
			probe->step != STEP_RETURN;
	}
	vec__for_each(by, &plan->groupings)
		setup->sampling.cgroup_ids |= by->kind == BY_CGROUP;
	pairing->own_pid = getpid();
	TRY(measure_setup__configure(setup));
	vec__resize(&pairing->probes, setup->selection.events.all.len);
	for (u32 i = plan->probes.len; i--;)
		vec__push(&pairing->probes.items[plan->probes.items[i].event], i);
	return NULL;
}

static u64 number_of(const struct format_field *field, struct cursor raw)
{
	return field ? format_field__number(field, raw) : 0;
}

static u64 hash_frame(const struct frame_fields *fields, const struct timed_probe *probe,
		      const struct sample *sample)
{
	struct cursor raw = sample->raw;
	u64 words[] = { timed_probe__point(probe), sample->pid, number_of(fields->copy, raw),
			number_of(fields->goroutine, raw),
			number_of(fields->base, raw) + number_of(fields->offset, raw) -
				number_of(fields->top, raw) };

	return hash__bytes(words, sizeof(words));
}

static u64 hash_text(const struct timed_probe *probe, const struct format_field *field,
		     struct cursor raw)
{
	bool has_pieces = probe->sites && !field->storage;
	const struct format_field *length = has_pieces ? text_pieces__length(field) : NULL;
	struct cursor bytes = has_pieces ?
				      cursor__slice(raw, field->offset, text_pieces__size(field)) :
				      format_field__bytes(field, raw);

	return hash__bytes(bytes.next, length ? min(number_of(length, raw), bytes.left) :
						cursor__text_length(bytes));
}

/* @joined is the probe's format as the session has it, with one field for the pieces of a text. */
static bool is_fault(const struct tracepoint *joined, const struct format_field *key,
		     struct cursor raw)
{
	if (key->storage)
		return !format_field__bytes(key, raw).left;
	tracepoint__for_each_own_field(field, joined)
		if (field->offset == key->offset && probe_text__is_array(field))
			return probe_text__read(joined, field, raw).is_fault;
	return false;
}

static bool lacks_key(const struct record_pairing *pairing, const struct timed_probe *probe,
		      const struct sample *sample)
{
	const struct recording *recording = &pairing->values->session->recording;

	for (size_t i = 0; probe->sites && i < pairing->values->plan->key_count; i++)
		if (timed_probe__key_is_text(probe, i) &&
		    is_fault(recording__tracepoint(recording, sample->event), probe->keys[i],
			     sample->raw))
			return true;
	return false;
}

static u64 hash_keys(const struct latency_plan *plan, const struct timed_probe *probe,
		     const struct sample *sample)
{
	u64 words[1 + SPAN_KEYS_MAX] = { plan->keys_are_per_process ? sample->pid : 0 };

	for (size_t i = 0; i < plan->key_count; i++)
		words[i + 1] = timed_probe__key_is_text(probe, i) ?
				       hash_text(probe, probe->keys[i], sample->raw) :
				       number_of(probe->keys[i], sample->raw);
	return hash__bytes(words, sizeof(words));
}

static u64 slot_of(const struct record_pairing *pairing, u32 index, const struct sample *sample)
{
	const struct latency_plan *plan = pairing->values->plan;
	const struct timed_probe *probe = &plan->probes.items[index];

	if (!latency_plan__is_span(plan))
		return hash_frame(&pairing->fields.items[index], probe, sample);
	if (plan->key_count)
		return hash_keys(plan, probe, sample);
	/* The idle tasks of all CPUs have one id. */
	return sample->tid ?: -1 - sample->cpu;
}

static void sampled_call__free(struct sampled_call **call)
{
	if (*call)
		free((*call)->label);
	free(*call);
}

static struct latency_row *row_of(struct record_pairing *pairing, const struct sampled_call *call,
				  const char *end_label)
{
	return latency_table__row(pairing->values->table, call->probe->function, call->label,
				  end_label);
}

/* A record of the call's own may be among those lost, and then the rest belong to two calls. */
static bool is_whole(struct record_pairing *pairing, const struct sampled_call *call, u64 now)
{
	bool has_gap = gaps__overlap(&pairing->values->session->gaps, ANY_CPU, call->start, now);

	pairing->across_gaps += has_gap;
	return !has_gap;
}

static char *label_of(struct record_pairing *pairing, const struct timed_probe *probe,
		      const struct hit *hit)
{
	if (!pairing->values->plan->groupings.len)
		return NULL;
	return value_printer__label(pairing->values, (struct call_values){ probe, hit->sample.raw },
				    (struct call_task){ hit__comm(hit), hit->sample.cgroup }, hit);
}

static void start_call(struct record_pairing *pairing, const struct timed_probe *probe, u64 slot,
		       const struct hit *hit)
{
	size_t size = pairing->values->plan->has_threshold ? hit->sample.raw.left : 0;

	if (pairing->pending.len == pairing->values->plan->max_pending) {
		pairing->without_room++;
		return;
	}

	struct sampled_call *call = xcalloc(1, sizeof(*call) + size);

	*call = (struct sampled_call){ hit->sample.time, label_of(pairing, probe, hit),
				       .probe = probe, .size = size };
	memcpy(call->raw, hit->sample.raw.next, size);
	hashmap__set_pointer(&pairing->pending, slot, call);
}

static struct error *end_call(struct record_pairing *pairing, const struct timed_probe *probe,
			      const struct sampled_call *call, const struct hit *hit)
{
	const struct latency_plan *plan = pairing->values->plan;
	u64 duration = hit->sample.time - call->start;
	const struct call_values values[] = { { call->probe, cursor__of(call->raw, call->size) },
					      { probe, hit->sample.raw } };
	AUTO_FREE char *label = label_of(pairing, probe, hit);

	histogram__add(&row_of(pairing, call, label)->durations, histogram__bucket_of(duration),
		       (struct duration_sum){ 1, duration, duration });
	if (!plan->has_threshold || duration < plan->threshold)
		return NULL;
	return value_printer__slow_call(pairing->values, values,
					(const char *[]){ call->label, label }, duration, hit);
}

static bool is_on_target_cpu(const struct record_pairing *pairing, const struct hit *hit)
{
	const struct target *target = &pairing->values->plan->setup->target;

	return !target->cpu_list || vec__contains(&target->cpus, hit->sample.cpu);
}

static struct error *take_step(struct record_pairing *pairing, u32 index, const struct hit *hit)
{
	const struct timed_probe *probe = &pairing->values->plan->probes.items[index];

	if (lacks_key(pairing, probe, &hit->sample)) {
		pairing->without_key += probe->step == STEP_ENTRY && is_on_target_cpu(pairing, hit);
		return NULL;
	}

	u64 slot = slot_of(pairing, index, &hit->sample);
	struct sampled_call *found = hashmap__get_pointer(&pairing->pending, slot);
	bool is_entry = probe->step == STEP_ENTRY || probe->step == STEP_TAIL_ENTRY;

	if (found && (probe->step == STEP_TAIL_CALL || (is_entry && found->is_in_tail_call))) {
		found->is_in_tail_call = !is_entry;
		if (probe->step == STEP_ENTRY)
			row_of(pairing, found, NULL)->reentered++;
		return NULL;
	}

	GUARD(sampled_call__free) struct sampled_call *call = found;

	if (call)
		hashmap__remove(&pairing->pending, slot);
	if (probe->step == STEP_ENTRY && is_on_target_cpu(pairing, hit))
		start_call(pairing, probe, slot, hit);
	if (!call || !is_whole(pairing, call, hit->sample.time))
		return NULL;
	if (probe->step == STEP_RETURN)
		return end_call(pairing, probe, call, hit);
	if (is_entry)
		row_of(pairing, call, NULL)->unfinished++;
	else
		row_of(pairing, call, NULL)->lost_tail_calls++;
	return NULL;
}

/* What an interrupt does is not kperf's doing, whichever task it has interrupted. */
static bool is_own_call(const struct record_pairing *pairing, const struct timed_probe *probe,
			const struct sample *sample)
{
	return probe->step == STEP_ENTRY && sample->pid == pairing->own_pid &&
	       !(number_of(tracepoint__field(probe->format, "common_flags"), sample->raw) &
		 INTERRUPT_FLAGS);
}

static struct error *on_sample(void *state, const struct hit *hit)
{
	struct record_pairing *pairing = state;
	const struct latency_plan *plan = pairing->values->plan;

	vec__for_each(index, &pairing->probes.items[hit->sample.event->index])
		if (!is_own_call(pairing, &plan->probes.items[*index], &hit->sample))
			TRY(take_step(pairing, *index, hit));
	return NULL;
}

struct consumer record_pairing__consumer(struct record_pairing *pairing)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = on_sample }, {} };

	return (struct consumer){ pairing, handlers, NEEDS_TIME | NEEDS_GAPS,
				  .forget_ids = consumer__keeps_no_ids };
}

void record_pairing__finish(struct record_pairing *pairing)
{
	hashmap__for_each(entry, &pairing->pending)
		if (is_whole(pairing, entry->pointer, UINT64_MAX))
			row_of(pairing, entry->pointer, NULL)->unfinished++;
}

void record_pairing__free(struct record_pairing *pairing)
{
	hashmap__for_each(entry, &pairing->pending)
		sampled_call__free(&(struct sampled_call *){ entry->pointer });
	hashmap__free(&pairing->pending);
	vec__for_each(probes, &pairing->probes)
		vec__free(probes);
	vec__free(&pairing->probes);
	vec__free(&pairing->fields);
}
