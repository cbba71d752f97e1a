/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The constants of the perf.data format that the kernel's headers lack. */
#pragma once

#include <linux/perf_event.h>

#include "base/common.h"

#define PERF_MAGIC 0x32454c4946524550ULL     /* "PERFILE2" */
#define PERF_OLD_MAGIC 0x454c494646524550ULL /* "PERFFILE" */
#define PIPE_HEADER_SIZE 16

static inline bool format__is_magic(u64 first_word)
{
	return first_word == PERF_MAGIC || first_word == __builtin_bswap64(PERF_MAGIC) ||
	       first_word == PERF_OLD_MAGIC;
}

/*
 * Marks the copy of the features that kperf puts between the attrs and the data, where perf does
 * not look, so that a recording that was never finished still has them. Each is a 64-bit number, a
 * 64-bit size and the contents, padded to 8 bytes.
 */
#define EARLY_FEATURES_MAGIC 0x314546465245504bULL /* "KPERFFE1" */

/* The last early feature. It is kperf's own, and says how the run ended. */
#define EARLY_FEATURE_OUTCOME 0x31434f465245504bULL /* "KPERFOC1" */

enum {
	OUTCOME_FAILED_AT_START = 1,
	OUTCOME_INTERRUPTED = 2, /* a signal ended the command, or the recording of it */
};

struct early_outcome {
	u64 feature, size;
	u64 flags;
};

struct file_section {
	u64 offset, size;
};

struct file_header {
	u64 magic, size;
	u64 attr_size; /* of an attr and the section of ids that follows it */
	struct file_section attrs, data, event_types;
	u64 features[4];
};

/*
 * Since 6.19 a call chain may end in PERF_CONTEXT_USER_DEFERRED and a cookie. The user frames then
 * follow in a PERF_RECORD_CALLCHAIN_DEFERRED.
 */
#define CONTEXT_USER_DEFERRED ((u64)-640)
#define RECORD_CALLCHAIN_DEFERRED 22

/* The record types that user space synthesizes (perf's PERF_RECORD_USER_TYPE_START and up). */
enum tool_record_type {
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE,
	RECORD_TRACING_DATA,
	RECORD_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_EVENT_UPDATE = 78,
	RECORD_TIME_CONV,
	RECORD_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_TYPE_COUNT,
};

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OS_RELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_CPU_COUNT,
	FEATURE_CPU_DESCRIPTION,
	FEATURE_CPU_ID,
	FEATURE_TOTAL_MEMORY,
	FEATURE_COMMAND_LINE,
	FEATURE_EVENT_DESCRIPTIONS,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUPS,
	FEATURE_CACHES = 20,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEMORY_TOPOLOGY,
	FEATURE_CLOCK_RESOLUTION,
	FEATURE_DIRECTORY,
	FEATURE_COMPRESSED = 27,
	FEATURE_CPU_PMU_CAPABILITIES,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPABILITIES,
	FEATURE_COUNT = 256,
};

/* In a build-id record: the byte after the build-id holds its size. */
#define MISC_BUILD_ID_SIZE (1 << 15)

/* The kind of RECORD_EVENT_UPDATE that names an event. */
#define UPDATE_NAME 2

/* A recording may be a directory with these in it, and with "data.N" for each recording thread. */
#define DIRECTORY_DATA "data"
#define DIRECTORY_KCORE "kcore_dir"

/* The prefix of FEATURE_VERSION in kperf's own recordings. */
#define KPERF_SIGNATURE "kperf "

#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"
#define VDSO32_NAME "[vdso32]" /* in the table of build-ids; its mappings have the name above */
