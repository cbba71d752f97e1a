/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The system's header, with what kperf uses of the kernels after 5.10. The attr is kperf's own, so
 * that what it opens, reads and writes does not depend on the machine that built it.
 */
#pragma once

#define perf_event_attr system_perf_event_attr
#include_next <linux/perf_event.h>
#undef perf_event_attr

struct perf_event_attr {
	__u32 type, size;
	__u64 config;
	union {
		__u64 sample_period, sample_freq;
	};
	__u64 sample_type, read_format;
	/* clang-format off */
	__u64 disabled : 1, inherit : 1, pinned : 1, exclusive : 1,
	      exclude_user : 1, exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1,
	      mmap : 1, comm : 1, freq : 1, inherit_stat : 1,
	      enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2,
	      mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1,
	      exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1,
	      use_clockid : 1, context_switch : 1, write_backward : 1, namespaces : 1,
	      ksymbol : 1, bpf_event : 1, aux_output : 1, cgroup : 1,
	      text_poke : 1, build_id : 1, inherit_thread : 1, remove_on_exec : 1,
	      sigtrap : 1, defer_callchain : 1, defer_output : 1, later_flags : 24;
	/* clang-format on */
	union {
		__u32 wakeup_events, wakeup_watermark;
	};
	__u32 bp_type;
	union {
		__u64 config1, bp_addr, kprobe_func, uprobe_path;
	};
	union {
		__u64 config2, bp_len, kprobe_addr, probe_offset;
	};
	__u64 branch_sample_type, sample_regs_user;
	__u32 sample_stack_user;
	__s32 clockid;
	__u64 sample_regs_intr;
	__u32 aux_watermark;
	__u16 sample_max_stack, unused;
	__u32 aux_sample_size, aux_action;
	__u64 sig_data, config3;
};

/* These are enumerators, whose absence the preprocessor cannot see. */
#define PERF_COUNT_SW_CGROUP_SWITCHES 11
#define PERF_FORMAT_LOST (1 << 4)
#define PERF_SAMPLE_DATA_PAGE_SIZE (1 << 22)
#define PERF_SAMPLE_CODE_PAGE_SIZE (1 << 23)
#define PERF_SAMPLE_WEIGHT_STRUCT (1 << 24)
#define PERF_SAMPLE_BRANCH_PRIV_SAVE (1 << 18)

#ifndef PERF_SAMPLE_WEIGHT_TYPE
#define PERF_SAMPLE_WEIGHT_TYPE (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
#endif
#ifndef PERF_ATTR_SIZE_VER7
#define PERF_ATTR_SIZE_VER7 128
#endif
#ifndef PERF_ATTR_SIZE_VER8
#define PERF_ATTR_SIZE_VER8 136
#endif
#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#endif
#ifndef PERF_PMU_TYPE_SHIFT
#define PERF_PMU_TYPE_SHIFT 32
#define PERF_HW_EVENT_MASK 0xffffffff
#endif
#ifndef PERF_MEM_BLK_NA
#define PERF_MEM_BLK_NA 1
#define PERF_MEM_BLK_DATA 2
#define PERF_MEM_BLK_ADDR 4
#define PERF_MEM_BLK_SHIFT 40
#endif
#ifndef PERF_MEM_HOPS_0
#define PERF_MEM_HOPS_0 1
#define PERF_MEM_HOPS_SHIFT 43
#endif
#ifndef PERF_MEM_LVLNUM_IO
#define PERF_MEM_LVLNUM_IO 10
#endif
#ifndef PERF_MEM_SNOOPX_PEER
#define PERF_MEM_SNOOPX_PEER 2
#endif

_Static_assert(sizeof(struct perf_event_attr) == PERF_ATTR_SIZE_VER8, "the attr has a gap");
