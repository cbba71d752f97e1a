// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/program.h"

#include <errno.h>

#include "analysis/latency/count-program.h"
#include "analysis/latency/slot-program.h"
#include "bpf/record-hash.h"

#define TEMPORARY BPF_REG_9

struct generator {
	const struct latency_plan *plan;
	const struct pairing_maps *maps;
	const struct task_filter *filter;
	const struct preempt_count *preempt_count;
	instruction_vec *code;
	const struct timed_probe *probe;
	struct site_fetch fetch;
	jump_vec to_end; /* of the probe's part of the program */
};

static void end_if(struct generator *gen, u8 left, u8 relation, s32 right)
{
	vec__push(&gen->to_end, emit__jump_if(gen->code, left, relation, right));
}

/* Leaves the outcome in register 0. */
static void send(struct generator *gen, enum call_message message)
{
	instruction_vec *code = gen->code;

	emit__store_constant(code, 2, CALL, IN_CALL(message), message);
	emit__set_sum(code, BPF_REG_1, CONTEXT, 0);
	emit__set_map(code, BPF_REG_2, gen->maps->output);
	emit__set(code, BPF_REG_3, BPF_F_CURRENT_CPU);
	emit__set_sum(code, BPF_REG_4, CALL, 0);
	emit__set(code, BPF_REG_5, pairing_maps__call_size(gen->maps));
	emit__call(code, BPF_FUNC_perf_event_output);
}

static void hash_grouping(struct generator *gen, const struct grouping *by)
{
	instruction_vec *code = gen->code;

	if (by->kind == BY_PID || (by->kind == BY_CALLER && timed_probe__is_uprobe(gen->probe))) {
		emit__call(code, BPF_FUNC_get_current_pid_tgid);
		emit__alu(code, BPF_RSH, BPF_REG_0, 32);
		emit__hash(code, TEMPORARY, BPF_REG_0);
	} else if (by->kind == BY_CGROUP) {
		emit__call(code, BPF_FUNC_get_current_cgroup_id);
		emit__store(code, 8, CALL, IN_CALL(cgroup), BPF_REG_0);
		emit__hash(code, TEMPORARY, BPF_REG_0);
	} else if (by->kind == BY_COMM) {
		emit__set_sum(code, BPF_REG_1, CALL, IN_CALL(comm));
		emit__set(code, BPF_REG_2, sizeof(((struct pending_call *)0)->comm));
		emit__call(code, BPF_FUNC_get_current_comm);
		emit__hash_memory(code, TEMPORARY, CALL, IN_CALL(comm),
				  sizeof(((struct pending_call *)0)->comm));
	}
	tracepoint__for_each_own_field(field, gen->probe->format)
		if (grouping__has_field(by, field))
			record_hash__add_field(&gen->fetch, field, TEMPORARY);
}

/* Counts go by a hash of the values. The values themselves are sent once, to be made a label. */
static void label(struct generator *gen, enum call_side side)
{
	instruction_vec *code = gen->code;

	emit__set(code, TEMPORARY, hash__u64(gen->probe - gen->plan->probes.items + 1));
	vec__for_each(by, &gen->plan->groupings)
		if (by->side == side)
			hash_grouping(gen, by);
	emit__store(code, 8, CALL, IN_CALL(hashes) + 8 * (int)side, TEMPORARY);
	emit__store(code, 8, FRAME_POINTER, SCRATCH_SLOT, TEMPORARY);
	emit__call_on_key(code, BPF_FUNC_map_lookup_elem, gen->maps->labelled, SCRATCH_SLOT);

	size_t is_known = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	send(gen, side == SIDE_ENTRY ? MESSAGE_ENTRY_LABEL : MESSAGE_END_LABEL);

	size_t has_failed = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	emit__set_sum(code, BPF_REG_3, FRAME_POINTER, SCRATCH_SLOT);
	emit__set(code, BPF_REG_4, BPF_ANY);
	emit__call_on_key(code, BPF_FUNC_map_update_elem, gen->maps->labelled, SCRATCH_SLOT);
	emit__patch_jump(code, is_known);
	emit__patch_jump(code, has_failed);
}

bool latency_program__stores_record(const struct latency_plan *plan,
				    const struct timed_probe *probe)
{
	bool is_needed = plan->has_threshold;

	vec__for_each(by, &plan->groupings)
		is_needed |= by->field && by->side == timed_probe__side(probe);
	return is_needed && probe->step <= STEP_RETURN;
}

static struct error *take_values(struct generator *gen)
{
	enum call_side side = timed_probe__side(gen->probe);

	emit__store_constant(gen->code, 2, CALL, IN_CALL(probes) + 2 * (int)side,
			     (s32)(gen->probe - gen->plan->probes.items));
	if (latency_program__stores_record(gen->plan, gen->probe))
		TRY(record_fetch__all(&gen->fetch));
	vec__for_each(by, &gen->plan->groupings) {
		if (by->side == side) {
			label(gen, side);
			break;
		}
	}
	return NULL;
}

/* The frames of a function recur, so their slots are worth keeping, unless they need clearing. */
static bool keeps_slots(const struct generator *gen)
{
	return !latency_plan__is_span(gen->plan) &&
	       pairing_maps__call_size(gen->maps) == sizeof(struct pending_call);
}

/* CALL is gone afterwards. Of two CPUs that end one span, only one goes on. */
static void release_slot(struct generator *gen)
{
	instruction_vec *code = gen->code;
	size_t is_kept = 0;

	emit__store_constant(code, 8, CALL, IN_CALL(start), 0);
	if (keeps_slots(gen)) {
		emit__set_map_value(code, BPF_REG_1, gen->maps->counters, 0);
		emit__load(code, 8, BPF_REG_1, BPF_REG_1,
			   offsetof(struct pairing_counters, slots_made));
		is_kept = emit__jump_if(code, BPF_REG_1, BPF_JLE, (s32)kept_slots(gen->plan));
	}
	emit__call_on_key(code, BPF_FUNC_map_delete_elem, gen->maps->pending, CALL_SLOT);
	end_if(gen, BPF_REG_0, BPF_JEQ, -ENOENT);
	if (is_kept)
		emit__patch_jump(code, is_kept);
}

static void look_up_call(struct generator *gen)
{
	emit__call_on_key(gen->code, BPF_FUNC_map_lookup_elem, gen->maps->pending, CALL_SLOT);
	emit__set_sum(gen->code, CALL, BPF_REG_0, 0);
}

/* Ends the probe's part unless a call is in progress in this frame. Its start is in register 1. */
static void require_call(struct generator *gen)
{
	look_up_call(gen);
	end_if(gen, CALL, BPF_JEQ, 0);
	emit__load(gen->code, 8, BPF_REG_1, CALL, IN_CALL(start));
	end_if(gen, BPF_REG_1, BPF_JEQ, 0);
}

/* An entry that finds a call in its frame continues that one's tail call, or outlives it. */
static void continue_or_abandon(struct generator *gen)
{
	instruction_vec *code = gen->code;

	emit__load(code, 2, BPF_REG_1, CALL, IN_CALL(is_in_tail_call));
	emit__store_constant(code, 2, CALL, IN_CALL(is_in_tail_call), 0);

	size_t is_abandoned = emit__jump_if(code, BPF_REG_1, BPF_JEQ, 0);

	if (gen->probe->step == STEP_ENTRY && !latency_plan__is_span(gen->plan))
		count_program__count_apart(gen->code, gen->maps, gen->probe->function,
					   BUCKET_REENTERED);
	vec__push(&gen->to_end, emit__jump(code));
	emit__patch_jump(code, is_abandoned);
	count_program__count_apart(gen->code, gen->maps, gen->probe->function, BUCKET_UNFINISHED);
	emit__store_constant(code, 8, CALL, IN_CALL(start), 0);
}

static void make_slot(struct generator *gen)
{
	instruction_vec *code = gen->code;

	INCREMENT(gen->code, gen->maps, slots_made);
	emit__set_map_value(code, BPF_REG_3, gen->maps->zeroes, 0);
	emit__set(code, BPF_REG_4, BPF_ANY);
	emit__call_on_key(code, BPF_FUNC_map_update_elem, gen->maps->pending, CALL_SLOT);

	size_t is_made = emit__jump_if(code, BPF_REG_0, BPF_JEQ, 0);

	INCREMENT(gen->code, gen->maps, without_room);
	vec__push(&gen->to_end, emit__jump(code));
	emit__patch_jump(code, is_made);
	look_up_call(gen);
	end_if(gen, CALL, BPF_JEQ, 0);
}

/* Another thread may take over the frame of an abandoned call, so its entries must be seen too. */
static bool has_chosen_threads(const struct generator *gen)
{
	return gen->plan->setup->target.tid_list && !latency_plan__is_span(gen->plan);
}

/* What an interrupt does is not kperf's doing, whichever task it has interrupted. */
static void leave_out_own_calls(struct generator *gen)
{
	jump_vec is_kperf = {};

	task_filter__check_task(gen->filter, false, gen->code, &is_kperf);

	size_t is_other = emit__jump(gen->code);

	emit__patch_jumps(gen->code, &is_kperf);
	preempt_count__in_interrupt(gen->preempt_count, gen->code);
	end_if(gen, BPF_REG_0, BPF_JEQ, 0);
	emit__patch_jump(gen->code, is_other);
}

static void check_task(struct generator *gen)
{
	bool is_uprobe = timed_probe__is_uprobe(gen->probe);

	if (is_uprobe || !target__has_cpus(gen->filter->target))
		task_filter__check_task(gen->filter, is_uprobe, gen->code, &gen->to_end);
	else if (gen->preempt_count)
		leave_out_own_calls(gen);
}

static struct error *add_entry(struct generator *gen)
{
	instruction_vec *code = gen->code;

	look_up_call(gen);

	size_t has_no_slot = emit__jump_if(code, CALL, BPF_JEQ, 0);

	emit__load(code, 8, BPF_REG_1, CALL, IN_CALL(start));

	size_t is_idle = emit__jump_if(code, BPF_REG_1, BPF_JEQ, 0);

	continue_or_abandon(gen);
	emit__patch_jump(code, has_no_slot);
	emit__patch_jump(code, is_idle);
	if (has_chosen_threads(gen))
		check_task(gen);
	task_filter__check_cpu(gen->filter, code, &gen->to_end);

	size_t has_slot = keeps_slots(gen) ? emit__jump_if(code, CALL, BPF_JNE, 0) : 0;

	make_slot(gen);
	if (has_slot)
		emit__patch_jump(code, has_slot);
	TRY(take_values(gen));
	emit__call(code, BPF_FUNC_ktime_get_ns);
	emit__store(code, 8, CALL, IN_CALL(start), BPF_REG_0);
	return NULL;
}

static void send_if_slow(struct generator *gen)
{
	instruction_vec *code = gen->code;

	emit__load(code, 8, BPF_REG_1, FRAME_POINTER, DURATION_SLOT);
	emit__store(code, 8, CALL, IN_CALL(duration), BPF_REG_1);
	emit__set(code, BPF_REG_2, gen->plan->threshold);

	size_t is_fast = emit__jump_if_register(code, BPF_REG_1, BPF_JLT, BPF_REG_2);

	send(gen, MESSAGE_SLOW_CALL);

	size_t is_sent = emit__jump_if(code, BPF_REG_0, BPF_JEQ, 0);

	INCREMENT(gen->code, gen->maps, lost_messages);
	emit__patch_jump(code, is_fast);
	emit__patch_jump(code, is_sent);
}

/* DURATION_SLOT has the time. Another CPU may have started the span again since then. */
static struct error *add_return(struct generator *gen)
{
	instruction_vec *code = gen->code;

	require_call(gen);
	emit__load(code, 8, BPF_REG_2, FRAME_POINTER, DURATION_SLOT);
	emit__alu_register(code, BPF_SUB, BPF_REG_2, BPF_REG_1);
	end_if(gen, BPF_REG_2, BPF_JSLT, 0);
	emit__store(code, 8, FRAME_POINTER, DURATION_SLOT, BPF_REG_2);
	TRY(take_values(gen));
	if (gen->plan->has_threshold)
		send_if_slow(gen);
	count_program__set_key(code, gen->probe->function);
	release_slot(gen);
	count_program__count(code, gen->maps);
	return NULL;
}

static void add_tail_step(struct generator *gen)
{
	require_call(gen);
	if (gen->probe->step == STEP_TAIL_CALL) {
		emit__store_constant(gen->code, 2, CALL, IN_CALL(is_in_tail_call), 1);
		return;
	}
	if (gen->probe->step == STEP_TAIL_ENTRY)
		continue_or_abandon(gen);
	else
		count_program__count_apart(gen->code, gen->maps, gen->probe->function,
					   BUCKET_LOST_TAIL_CALL);
	release_slot(gen);
}

static void require_frame(struct generator *gen)
{
	size_t is_known = emit__jump_if(gen->code, ERROR, BPF_JEQ, 0);

	INCREMENT(gen->code, gen->maps, without_frame);
	vec__push(&gen->to_end, emit__jump(gen->code));
	emit__patch_jump(gen->code, is_known);
}

/* An end without a key may be anybody's. If it was a span's, that shows as unfinished. */
static void require_key(struct generator *gen)
{
	size_t is_known = emit__jump_if(gen->code, ERROR, BPF_JEQ, 0);

	if (gen->probe->step == STEP_ENTRY) {
		task_filter__check_cpu(gen->filter, gen->code, &gen->to_end);
		INCREMENT(gen->code, gen->maps, without_key);
	}
	vec__push(&gen->to_end, emit__jump(gen->code));
	emit__patch_jump(gen->code, is_known);
}

static struct error *add_probe(struct generator *gen)
{
	enum call_step step = gen->probe->step;

	if (step == STEP_RETURN) {
		emit__call(gen->code, BPF_FUNC_ktime_get_ns);
		emit__store(gen->code, 8, FRAME_POINTER, DURATION_SLOT, BPF_REG_0);
	}
	count_program__load_state(gen->code, gen->maps);
	end_if(gen, BPF_REG_1, BPF_JEQ, 0);
	if (step == STEP_ENTRY && !has_chosen_threads(gen))
		check_task(gen);
	TRY(slot_program__set_slot(gen->plan, gen->probe, &gen->fetch));
	if (gen->plan->key_count)
		require_key(gen);
	else if (tracepoint__field(gen->probe->format, STACK_TOP_FIELD))
		require_frame(gen);
	if (step > STEP_RETURN) {
		add_tail_step(gen);
		return NULL;
	}
	return step == STEP_ENTRY ? add_entry(gen) : add_return(gen);
}

struct error *latency_program__generate(const struct latency_plan *plan, u32 event,
					const struct pairing_maps *maps,
					const struct task_filter *filter,
					const struct preempt_count *preempt_count,
					instruction_vec *code)
{
	bool is_shared = false;

	emit__set_sum(code, CONTEXT, BPF_REG_1, 0);
	for (const struct timed_probe *probe = vec__last(&plan->probes) + 1;
	     probe-- > plan->probes.items;) {
		if (probe->event != event)
			continue;

		struct generator gen = { plan,
					 maps,
					 filter,
					 preempt_count,
					 code,
					 probe,
					 .fetch = { probe->format, probe->sites, probe->site_count,
						    code,
						    .offset = (int)pairing_maps__record_offset(
							    maps, timed_probe__side(probe)) } };
		struct error *err = add_probe(&gen);

		emit__patch_jumps(code, &gen.to_end);
		site_fetch__free(&gen.fetch);
		TRY(err);
		is_shared = !probe->sites;
	}
	/* 0 would take a tracepoint's hit away from all its other users. */
	emit__return(code, is_shared);
	return emit__is_too_long(code) ? error__new("the program would be too long") : NULL;
}
