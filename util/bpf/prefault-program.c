// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/prefault-program.h"

#include "arch/place.h"
#include "bpf/load.h"
#include "bpf/record-fetch.h"

/* Even a goroutine that is running is absent while the kernel makes a huge page of its memory. */
static bool may_fault(const struct site_fetch *fetch, const struct format_field *field)
{
	GUARD(fetch_word__free) struct fetch_word argument = site_fetch__word(fetch, field);

	return !strstr(argument.fetch, FETCH_CURRENT) &&
	       (field->storage || strpbrk(argument.fetch, "(@"));
}

/* Of the @size bytes at the address in VALUE. */
static void touch_ends(struct site_fetch *fetch, u32 size)
{
	emit__set_sum(fetch->code, RECORD_BASE, VALUE, 0);
	site_fetch__copy(fetch, BPF_FUNC_copy_from_user, FRAME_POINTER, SCRATCH_SLOT, 1);
	emit__set_sum(fetch->code, VALUE, RECORD_BASE, (s32)size - 1);
	site_fetch__copy(fetch, BPF_FUNC_copy_from_user, FRAME_POINTER, SCRATCH_SLOT, 1);
}

static struct error *touch_arguments(struct site_fetch *fetch, const void *context UNUSED)
{
	for (const struct format_field *field = site_fetch__first_field(fetch); field->name;
	     field++) {
		GUARD(fetch_word__free) struct fetch_word argument = site_fetch__word(fetch, field);

		if (!may_fault(fetch, field))
			continue;
		TRY(site_fetch__evaluate(fetch, &argument));
		if (!value_layout__of(argument.type).size)
			touch_ends(fetch, field->storage ? RECORD_STRING_SIZE : field->size);
	}
	return NULL;
}

static struct error *generate_prefault(struct site_fetch *fetch)
{
	bool is_needed = false;

	for (size_t i = 0; i < fetch->site_count; i++) {
		fetch->assembler.def = &fetch->sites[i];
		for (const struct format_field *field = site_fetch__first_field(fetch); field->name;
		     field++)
			is_needed |= may_fault(fetch, field);
	}
	if (!is_needed)
		return NULL;
	fetch->assembler.may_sleep = true;
	emit__set_sum(fetch->code, CONTEXT, BPF_REG_1, 0);
	TRY(site_fetch__at_each_site(fetch, touch_arguments, NULL));
	emit__return(fetch->code, 0);
	return NULL;
}

struct error *prefault_program__load(const struct tracepoint *format, const struct probe_def *sites,
				     size_t site_count, int_vec *owned, int *fd)
{
	AUTO_VEC instruction_vec code = {};
	GUARD(site_fetch__free)
	struct site_fetch fetch = { format, sites, site_count, .code = &code };

	TRY(sites->is_uprobe ? generate_prefault(&fetch) : NULL);
	return code.len ? bpf__load_program("kperf_prefault", BPF_PROG_TYPE_KPROBE, BPF_F_SLEEPABLE,
					    &code, owned, fd) :
			  NULL;
}
