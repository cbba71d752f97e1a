/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system's header, with what kperf uses of the kernels after 5.10. */
#pragma once

#include_next <linux/bpf.h>

#ifndef BPF_ATOMIC
#define BPF_ATOMIC BPF_XADD
#endif
/* An enumerator, whose absence the preprocessor cannot see. */
#define BPF_PROG_TYPE_SYSCALL ((enum bpf_prog_type)31)
