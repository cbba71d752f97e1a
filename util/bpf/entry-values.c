// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/entry-values.h"

#include "base/text.h"
#include "bpf/call-slot.h"
#include "bpf/load.h"
#include "bpf/prefault-program.h"
#include "sys/kernel.h"

#define CALLS_MAX 65536
#define RECORD_SLOT (CALL_SLOT - 8)

struct error *entry_values__open(struct entry_values *values, const struct tracepoint *format)
{
	u32 size = record_fetch__size(format);

	values->format = format;
	if (!kernel__is_at_least("6.1"))
		return error__new("it needs Linux 6.1");
	if (size > GROWING_MAP_VALUE_MAX)
		return error__new("the parameters take more than %d bytes", GROWING_MAP_VALUE_MAX);
	TRY(bpf__create_map(single_value_map("kperf_zeroes", size), &values->fds, &values->zeroes));
	TRY(bpf__create_map(single_value_map("kperf_lost", sizeof(u64)), &values->fds,
			    &values->lost));
	return bpf__create_map(
		growing_map("kperf_entries", sizeof(struct call_slot), size, CALLS_MAX),
		&values->fds, &values->calls);
}

static void lose_hit_unless(const struct entry_values *values, instruction_vec *code, u8 left,
			    u8 relation)
{
	size_t holds = emit__jump_if(code, left, relation, 0);

	emit__increment(code, values->lost, 0);
	emit__return(code, 0);
	emit__patch_jump(code, holds);
}

static struct error *set_slot(const struct entry_values *values, struct site_fetch *fetch)
{
	TRY(call_slot__set(fetch, 0));
	lose_hit_unless(values, fetch->code, ERROR, BPF_JEQ);
	return NULL;
}

/* The values of a call that never returned are replaced by the next one in its frame. */
static struct error *generate(const struct entry_values *values, struct site_fetch *fetch)
{
	instruction_vec *code = fetch->code;

	emit__set_sum(code, CONTEXT, BPF_REG_1, 0);
	TRY(set_slot(values, fetch));
	emit__set_map_value(code, BPF_REG_3, values->zeroes, 0);
	emit__set(code, BPF_REG_4, BPF_ANY);
	emit__call_on_key(code, BPF_FUNC_map_update_elem, values->calls, CALL_SLOT);
	emit__call_on_key(code, BPF_FUNC_map_lookup_elem, values->calls, CALL_SLOT);
	emit__set_sum(code, RECORD_BASE, BPF_REG_0, 0);
	lose_hit_unless(values, code, RECORD_BASE, BPF_JNE);
	TRY(record_fetch__all(fetch));
	emit__return(code, 0);
	return NULL;
}

struct error *entry_values__load_program(struct entry_values *values, const struct probe_def *sites,
					 size_t count, int *program, int *prefault)
{
	AUTO_VEC instruction_vec code = {};
	GUARD(site_fetch__free)
	struct site_fetch fetch = { values->format, sites, count, .code = &code };

	TRY(generate(values, &fetch));
	TRY(bpf__load_program("kperf_entry", BPF_PROG_TYPE_KPROBE, 0, &code, &values->fds,
			      program));
	return prefault_program__load(values->format, sites, count, &values->fds, prefault);
}

u64 entry_values__lost(const struct entry_values *values)
{
	u64 count = 0;

	bpf__get_element(values->lost, &(u32){ 0 }, &count);
	return count;
}

void entry_values__close(struct entry_values *values)
{
	bpf__close_all(&values->fds);
}

static struct error *check_distinct(const struct probe_def *site, const struct probe_def *other)
{
	if (streq(site->frame, other->frame) ||
	    probe_def__page_offset(site) != probe_def__page_offset(other))
		return NULL;
	return error__new("it cannot tell the sites at %s and %s apart; try --no-inlines",
			  site->location, other->location);
}

struct error *entry_values__find(const struct entry_values *values, const struct probe_def *sites,
				 size_t count, instruction_vec *code)
{
	AUTO_VEC VEC(struct probe_def) frames = {};

	for (size_t i = 0; i < count; i++) {
		vec__for_each(other, &frames)
			TRY(check_distinct(&sites[i], other));
		vec__push(&frames, sites[i])->arguments = sites[i].frame;
	}

	GUARD(site_fetch__free)
	struct site_fetch fetch = { NULL, frames.items, count, .code = code };

	TRY(set_slot(values, &fetch));
	emit__call_on_key(code, BPF_FUNC_map_lookup_elem, values->calls, CALL_SLOT);

	size_t was_seen = emit__jump_if(code, BPF_REG_0, BPF_JNE, 0);

	emit__return(code, 0);
	emit__patch_jump(code, was_seen);
	emit__store(code, 8, FRAME_POINTER, RECORD_SLOT, BPF_REG_0);
	return NULL;
}

const struct format_field *entry_values__locate(const struct entry_values *values, const char *name,
						instruction_vec *code)
{
	const struct format_field *field = tracepoint__field(values->format, name);

	if (!field)
		return NULL;
	emit__load(code, 8, VALUE, FRAME_POINTER, RECORD_SLOT);
	emit__alu(code, BPF_ADD, VALUE,
		  (s32)(field->storage ? record_fetch__text_offset(values->format, field) :
					 field->offset));
	return field;
}

void entry_values__release(const struct entry_values *values, instruction_vec *code)
{
	emit__call_on_key(code, BPF_FUNC_map_delete_elem, values->calls, CALL_SLOT);
}
