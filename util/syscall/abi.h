/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a call's number means on this machine. The registers at entry tell the 32-bit ABI. */
#pragma once

#include "arch/arch.h"
#include "data/sample.h"

/* x86-64's syscall instruction leaves its return address in this register, and int 0x80 does not.
 */
#define X86_CX_BIT 2
#define X86_IP_BIT 8

#define X86_URETPROBE_CALL 335
#define X86_UPROBE_CALL 336

/* What to put into sample_regs_user; 0 on a machine that kperf does not know. */
static inline u64 call_abi__registers(void)
{
	const struct arch *arch = arch__native();

	if (!arch)
		return 0;
	return arch__is_x86(arch) ? 1 << X86_CX_BIT | 1 << X86_IP_BIT : 1;
}

/* For a sample that has registers, from a machine like this one. */
static inline bool call_abi__is_compat(const struct sample *sample, bool is_x86)
{
	u64 cx, ip;

	return sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ||
	       (is_x86 && sample__user_register(sample, X86_CX_BIT, &cx) &&
		sample__user_register(sample, X86_IP_BIT, &ip) && cx != ip);
}

/* On x86-64, recent kernels enter a probe's handler by a system call, which is cheaper than a trap.
 */
static inline bool call_abi__serves_uprobes(u32 number)
{
	return (number == X86_URETPROBE_CALL || number == X86_UPROBE_CALL) && arch__native() &&
	       arch__is_x86(arch__native());
}
