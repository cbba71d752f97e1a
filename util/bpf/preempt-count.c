// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/preempt-count.h"

#include "bpf/assembler.h"
#include "bpf/kernel-btf.h"
#include "bpf/load.h"

#define MEMBER "preempt_count"
#define SERVING_SOFTIRQ 0x100
#define HARDIRQ_OR_NMI 0x7fff0000 /* the top bit is x86's request to reschedule */
#define INTERRUPTS_DISABLED 0x00ff0000

/* x86 has a variable, which from Linux 6.2 to 6.14 is in pcpu_hot. */
static struct preempt_count locate(const struct btf *btf)
{
	int id = kernel_btf__variable(btf, "__preempt_count");

	if (id > 0)
		return (struct preempt_count){ .variable = id };
	id = kernel_btf__variable(btf, "pcpu_hot");
	if (id > 0)
		return (struct preempt_count){ id, .offset = kernel_btf__offset_of(btf, "pcpu_hot",
										   MEMBER) };
	/* Elsewhere it is in thread_info, with which a task_struct starts. */
	return (struct preempt_count){ .offset =
					       kernel_btf__offset_of(btf, "thread_info", MEMBER) };
}

/* A kernel with local_interrupt_disable() counts its nesting in bits that were the interrupts'. */
static s32 interrupt_bits(const struct btf *btf)
{
	bool counts_disabling = kernel_btf__variable(btf, "local_interrupt_disable_state") > 0;

	return SERVING_SOFTIRQ | (HARDIRQ_OR_NMI & ~(counts_disabling ? INTERRUPTS_DISABLED : 0));
}

/* The kernel finds a variable for a program only if it has CONFIG_KALLSYMS_ALL. */
static struct error *try_to_load(const struct preempt_count *count)
{
	AUTO_VEC instruction_vec code = {};
	GUARD(bpf__close_all) int_vec fds = {};
	int fd;

	preempt_count__in_interrupt(count, &code);
	emit__return(&code, 0);
	return bpf__load_program("kperf_preempt", BPF_PROG_TYPE_TRACEPOINT, 0, &code, &fds, &fd);
}

struct error *preempt_count__find(struct preempt_count *count)
{
	struct btf *btf;

	TRY(kernel_btf__open(&btf));
	*count = locate(btf);
	count->interrupt_bits = interrupt_bits(btf);
	kernel_btf__close(btf);
	return count->offset < 0 ? error__new("the kernel's BTF has no preempt_count") :
				   try_to_load(count);
}

void preempt_count__in_interrupt(const struct preempt_count *count, instruction_vec *code)
{
	if (count->variable) {
		emit__set_kernel_variable(code, BPF_REG_1, count->variable);
		emit__call(code, BPF_FUNC_this_cpu_ptr);
		emit__load(code, 4, BPF_REG_0, BPF_REG_0, count->offset);
	} else {
		emit__call(code, BPF_FUNC_get_current_task);
		emit__read_kernel(code, SCRATCH_SLOT, 4, BPF_REG_0, count->offset);
		emit__load(code, 4, BPF_REG_0, FRAME_POINTER, SCRATCH_SLOT);
	}
	emit__alu(code, BPF_AND, BPF_REG_0, count->interrupt_bits);
}
