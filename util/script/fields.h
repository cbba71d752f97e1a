/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a sample's line: what -F asks for, and what each event then shows. */
#pragma once

#include "data/recording.h"

/* clang-format off */
#define SCRIPT_FIELDS(X) \
	X(COMM, "comm") X(PID, "pid") X(TID, "tid") X(CPU, "cpu") X(TIME, "time") \
	X(PERIOD, "period") X(EVENT, "event") X(TRACE, "trace") X(IP, "ip") X(SYM, "sym") \
	X(SYMOFF, "symoff") X(DSO, "dso") X(DSOFF, "dsoff") X(SRCLINE, "srcline") X(MISC, "misc") \
	X(STATE, "state") X(TOD, "tod") X(ADDR, "addr") X(DATA_SRC, "data_src") X(WEIGHT, "weight") \
	X(INS_LAT, "ins_lat") X(RETIRE_LAT, "retire_lat") X(PHYS_ADDR, "phys_addr") \
	X(DATA_PAGE_SIZE, "data_page_size") X(CODE_PAGE_SIZE, "code_page_size") X(IREGS, "iregs") \
	X(UREGS, "uregs") X(BPF_OUTPUT, "bpf-output") X(INSN, "insn") X(INSNLEN, "insnlen") \
	X(SRCCODE, "srccode") X(BRSTACK, "brstack") X(BRSTACKSYM, "brstacksym") \
	X(BRSTACKOFF, "brstackoff") X(BRSTACKINSN, "brstackinsn") \
	X(BRSTACKINSNLEN, "brstackinsnlen") X(METRIC, "metric") X(MACHINE_PID, "machine_pid") \
	X(VCPU, "vcpu") X(FLAGS, "flags") X(CALLINDENT, "callindent") X(SYNTH, "synth") X(IPC, "ipc")
/* clang-format on */

#define FIELD_INDEX(id, name) FIELD_INDEX_##id,
enum {
	SCRIPT_FIELDS(FIELD_INDEX) FIELD_COUNT
};

#define FIELD_BIT(id, name) FIELD_##id = 1ULL << FIELD_INDEX_##id,
enum script_field {
	SCRIPT_FIELDS(FIELD_BIT)
};

#define USUAL_CODE_FIELDS (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)
#define CODE_FIELDS (USUAL_CODE_FIELDS | FIELD_DSOFF | FIELD_SRCLINE)
#define BRANCH_LIST_FIELDS (FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_BRSTACKOFF)
#define BRANCH_PATH_FIELDS (FIELD_BRSTACKINSN | FIELD_BRSTACKINSNLEN)

/* The values of PERF_TYPE_, and then these. */
enum {
	OUTPUT_TYPE_SYNTH = PERF_TYPE_BREAKPOINT + 1,
	OUTPUT_TYPE_OTHER,
	OUTPUT_TYPE_COUNT
};

/* What all the -F options have asked for. It starts zeroed. */
struct field_requests {
	struct field_request {
		bool replaces; /* the usual fields are dropped */
		u64 added, removed;
		u64 required; /* of the added ones, those that were asked for without a type */
	} by_type[OUTPUT_TYPE_COUNT];
};

struct event_fields {
	u64 all;
	u32 of_code; /* those that describe the sample's own address, or its frames */
	bool has_stack, is_hidden;
};

/* Parses one -F. It has the form of an option's callback. */
struct error *field_requests__parse(void *requests, const char *list);
/* The fields that were asked for, for any type of event. */
u64 field_requests__added(const struct field_requests *requests);
struct event_fields field_requests__choose(const struct field_requests *requests,
					   const struct event *event, bool hide_stacks);
/* Fails if a field that was asked for cannot be printed. @printed has those that some event shows.
 */
struct error *field_requests__check(const struct field_requests *requests,
				    const struct recording *recording, u64 printed);
