// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/call-slot.h"

void call_slot__clear(instruction_vec *code, bool with_pid)
{
	emit__clear(code, FRAME_POINTER, CALL_SLOT, sizeof(struct call_slot));
	if (!with_pid)
		return;
	emit__call(code, BPF_FUNC_get_current_pid_tgid);
	emit__alu(code, BPF_RSH, BPF_REG_0, 32);
	emit__store(code, 4, FRAME_POINTER, IN_CALL_SLOT(pid), BPF_REG_0);
}

static struct error *apply(struct site_fetch *fetch, const char *name, u8 operation, int member)
{
	TRY(site_fetch__named(fetch, name));
	emit__load(fetch->code, 8, BPF_REG_1, FRAME_POINTER, member);
	emit__alu_register(fetch->code, operation, BPF_REG_1, VALUE);
	emit__store(fetch->code, 8, FRAME_POINTER, member, BPF_REG_1);
	return NULL;
}

static struct error *set_frame(struct site_fetch *fetch, const void *context UNUSED)
{
	TRY(apply(fetch, FRAME_BASE_FIELD, BPF_ADD, IN_CALL_SLOT(frame)));
	TRY(apply(fetch, FRAME_OFFSET_FIELD, BPF_ADD, IN_CALL_SLOT(frame)));
	TRY(apply(fetch, GOROUTINE_FIELD, BPF_ADD, IN_CALL_SLOT(goroutine)));
	TRY(apply(fetch, COPY_FIELD, BPF_ADD, IN_CALL_SLOT(copy)));
	/* It is last, since only it is read from memory and can set ERROR. */
	return apply(fetch, STACK_TOP_FIELD, BPF_SUB, IN_CALL_SLOT(frame));
}

struct error *call_slot__set(struct site_fetch *fetch, u32 function)
{
	call_slot__clear(fetch->code, true);
	emit__store_constant(fetch->code, 4, FRAME_POINTER, IN_CALL_SLOT(function), (s32)function);
	return site_fetch__at_each_site(fetch, set_frame, NULL);
}
