// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/sample-fields.h"

#include "arch/arch.h"

#define STACK_TOP_BYTES 512		 /* for the frames of the innermost few functions */
#define X86_SEGMENT_AND_FLAGS_BITS 0xe00 /* perf asks for these too */

struct error *sample_fields__check(const struct sampling *sampling)
{
	if (sampling->stacks == STACKS_BY_BRANCHES && (sampling->branches || sampling->any_branch))
		return error__usage(
			"--call-graph lbr takes the record of branches, so it cannot be used with -b or -j");
	if (sampling->stacks == STACKS_BY_DWARF && !arch__native())
		return error__new(
			"kperf does not know this machine's registers, which --call-graph dwarf needs");
	if (sampling->defers && !sampling->may_defer)
		return error__usage(
			"--call-graph fp,defer is only for a recording, and not with --wall or --off-cpu; use fp");
	if (sampling->only_user_frames && sampling->only_kernel_frames)
		return error__usage(
			"--user-callchains and --kernel-callchains together would leave no frames");
	return NULL;
}

static u64 unwinding_registers(const struct arch *arch)
{
	u64 mask = arch->result_address_is_argument ? X86_SEGMENT_AND_FLAGS_BITS : 0;

	for (u32 i = 0; i < arch->register_count; i++)
		mask |= 1ULL << arch->registers[i].sample_bit;
	return mask;
}

/*
 * A frame pointer chain skips the caller of a function that has no frame. That return address is at
 * the top of the stack or in the link register, so those are sampled too.
 */
static void keep_return_address(struct perf_event_attr *attr, const struct arch *arch)
{
	/* Readers take a copy of the stack that comes with registers for one to unwind. */
	if (arch->pushed_by_call && attr->sample_regs_user)
		return;
	if (arch->pushed_by_call) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = STACK_TOP_BYTES;
	} else {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user |= 1ULL << arch->registers[arch->return_address].sample_bit;
	}
}

static void set_user_stacks(struct perf_event_attr *attr, const struct sampling *sampling)
{
	if (sampling->stacks == STACKS_BY_DWARF) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user |= unwinding_registers(arch__native());
		attr->sample_stack_user = ALIGN_UP(sampling->stack_size, 8);
		attr->exclude_callchain_user = 1;
	} else if (sampling->stacks == STACKS_BY_BRANCHES) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_HW_INDEX;
	} else if (sampling->defers) {
		attr->defer_callchain = 1;
	} else if (arch__native()) {
		keep_return_address(attr, arch__native());
	}
}

void sample_fields__add_stacks(struct perf_event_attr *attr, const struct sampling *sampling)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	/* Newer kernels refuse an ordinary user even the kernel's part of a stack. */
	attr->exclude_callchain_kernel = attr->exclude_kernel || sampling->only_user_frames;
	attr->exclude_callchain_user = sampling->only_kernel_frames;
	if (sampling->stacks == STACKS_BY_FRAME_POINTER)
		attr->sample_max_stack = sampling->stack_size;
	if (!sampling->only_kernel_frames)
		set_user_stacks(attr, sampling);
}

void sample_fields__add(struct perf_event_attr *attr, const struct sampling *sampling)
{
	const struct {
		bool is_wanted;
		u64 fields;
	} optional[] = {
		{ sampling->branches || sampling->any_branch, PERF_SAMPLE_BRANCH_STACK },
		{ sampling->raw || attr->type == PERF_TYPE_TRACEPOINT,
		  PERF_SAMPLE_RAW | PERF_SAMPLE_CPU },
		{ sampling->addresses, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC },
		{ sampling->cgroup_ids || sampling->all_cgroups, PERF_SAMPLE_CGROUP },
		{ sampling->weights, PERF_SAMPLE_WEIGHT_STRUCT },
		{ sampling->transactions, PERF_SAMPLE_TRANSACTION },
		{ sampling->physical_addresses, PERF_SAMPLE_PHYS_ADDR },
		{ sampling->data_page_sizes, PERF_SAMPLE_DATA_PAGE_SIZE },
		{ sampling->code_page_sizes, PERF_SAMPLE_CODE_PAGE_SIZE },
		{ sampling->user_registers, PERF_SAMPLE_REGS_USER },
		{ sampling->interrupt_registers, PERF_SAMPLE_REGS_INTR },
	};

	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		attr->sample_type |= optional[i].is_wanted ? optional[i].fields : 0;
	attr->branch_sample_type =
		sampling->branches | (sampling->any_branch ? PERF_SAMPLE_BRANCH_ANY : 0);
	attr->sample_regs_user = sampling->user_registers;
	attr->sample_regs_intr = sampling->interrupt_registers;
}
