// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/slot-program.h"

#include "bpf/record-hash.h"

#define TEMPORARY BPF_REG_9

static struct error *set_keys(struct site_fetch *fetch, const void *context)
{
	const struct timed_probe *probe = context;
	AUTO_VEC jump_vec unreadable = {};

	emit__set(fetch->code, TEMPORARY, 1);
	for (size_t i = 0; i < SPAN_KEYS_MAX && probe->keys[i]; i++) {
		TRY(record_hash__key(fetch, probe->keys[i]));
		vec__push(&unreadable, emit__jump_if(fetch->code, ERROR, BPF_JNE, 0));
		emit__hash(fetch->code, TEMPORARY, VALUE);
	}
	emit__store(fetch->code, 8, FRAME_POINTER, IN_CALL_SLOT(frame), TEMPORARY);
	emit__patch_jumps(fetch->code, &unreadable);
	return NULL;
}

/* The idle tasks of all CPUs have one id. */
static void set_thread(instruction_vec *code)
{
	emit__call(code, BPF_FUNC_get_current_pid_tgid);
	emit__store(code, 8, FRAME_POINTER, IN_CALL_SLOT(frame), BPF_REG_0);

	size_t is_task = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	emit__call(code, BPF_FUNC_get_smp_processor_id);
	emit__store(code, 8, FRAME_POINTER, IN_CALL_SLOT(copy), BPF_REG_0);
	emit__patch_jump(code, is_task);
}

struct error *slot_program__set_slot(const struct latency_plan *plan,
				     const struct timed_probe *probe, struct site_fetch *fetch)
{
	instruction_vec *code = fetch->code;

	if (!latency_plan__is_span(plan))
		return call_slot__set(fetch, timed_probe__point(probe));
	call_slot__clear(code, !plan->key_count || plan->keys_are_per_process);
	if (plan->key_count)
		return site_fetch__at_each_site(fetch, set_keys, probe);
	set_thread(code);
	return NULL;
}
