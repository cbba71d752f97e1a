// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/attr.h"

#define HARDWARE(config, ...)                                           \
	{                                                               \
		PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config, __VA_ARGS__ \
	}
#define SOFTWARE(config, ...)                                           \
	{                                                               \
		PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, __VA_ARGS__ \
	}

const struct generic_event generic_events[] = {
	HARDWARE(CPU_CYCLES, "cycles", "cpu-cycles"),
	HARDWARE(INSTRUCTIONS, "instructions", NULL),
	HARDWARE(CACHE_REFERENCES, "cache-references", NULL),
	HARDWARE(CACHE_MISSES, "cache-misses", NULL),
	HARDWARE(BRANCH_INSTRUCTIONS, "branches", "branch-instructions"),
	HARDWARE(BRANCH_MISSES, "branch-misses", NULL),
	HARDWARE(BUS_CYCLES, "bus-cycles", NULL),
	HARDWARE(STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend", "idle-cycles-frontend"),
	HARDWARE(STALLED_CYCLES_BACKEND, "stalled-cycles-backend", "idle-cycles-backend"),
	HARDWARE(REF_CPU_CYCLES, "ref-cycles", NULL),
	SOFTWARE(CPU_CLOCK, "cpu-clock", NULL),
	SOFTWARE(TASK_CLOCK, "task-clock", NULL),
	SOFTWARE(PAGE_FAULTS, "page-faults", "faults"),
	SOFTWARE(CONTEXT_SWITCHES, "context-switches", "cs"),
	SOFTWARE(CPU_MIGRATIONS, "cpu-migrations", "migrations"),
	SOFTWARE(PAGE_FAULTS_MIN, "minor-faults", NULL),
	SOFTWARE(PAGE_FAULTS_MAJ, "major-faults", NULL),
	SOFTWARE(ALIGNMENT_FAULTS, "alignment-faults", NULL),
	SOFTWARE(EMULATION_FAULTS, "emulation-faults", NULL),
	SOFTWARE(DUMMY, "dummy", NULL),
	SOFTWARE(BPF_OUTPUT, "bpf-output", NULL),
	SOFTWARE(CGROUP_SWITCHES, "cgroup-switches", NULL),
	{},
};

/* The one-bit fields share the word after read_format. */
#define FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + 8)
#define PRECISE_IP_BIT 15

static const char *const flag_names[] = {
	"disabled",
	"inherit",
	"pinned",
	"exclusive",
	"exclude_user",
	"exclude_kernel",
	"exclude_hv",
	"exclude_idle",
	"mmap",
	"comm",
	"freq",
	"inherit_stat",
	"enable_on_exec",
	"task",
	"watermark",
	"precise_ip",
	NULL,
	"mmap_data",
	"sample_id_all",
	"exclude_host",
	"exclude_guest",
	"exclude_callchain_kernel",
	"exclude_callchain_user",
	"mmap2",
	"comm_exec",
	"use_clockid",
	"context_switch",
	"write_backward",
	"namespaces",
	"ksymbol",
	"bpf_event",
	"aux_output",
	"cgroup",
	"text_poke",
	"build_id",
	"inherit_thread",
	"remove_on_exec",
	"sigtrap",
	"defer_callchain",
	"defer_output",
};

#define SAMPLE_TYPE_NAMES                                                                     \
	"IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER " \
	"STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "   \
	"DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT"
#define READ_FORMAT_NAMES "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST"
#define BRANCH_TYPE_NAMES                                                                       \
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK " \
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE"

#define FIELD(member, ...)                                                                 \
	{                                                                                  \
		offsetof(struct perf_event_attr, member),                                  \
			sizeof(((struct perf_event_attr *)0)->member), .name = __VA_ARGS__ \
	}

static const struct field {
	size_t offset, size;
	const char *name; /* NULL for the word of flags */
	bool hex;
	const char *bit_names;
} fields[] = {
	FIELD(type, "type"),
	FIELD(size, "size"),
	FIELD(config, "config", .hex = true),
	FIELD(sample_period, "{ sample_period, sample_freq }"),
	FIELD(sample_type, "sample_type", .bit_names = SAMPLE_TYPE_NAMES),
	FIELD(read_format, "read_format", .bit_names = READ_FORMAT_NAMES),
	{ FLAGS_OFFSET, 8, .name = NULL },
	FIELD(wakeup_events, "{ wakeup_events, wakeup_watermark }"),
	FIELD(bp_type, "bp_type"),
	FIELD(config1, "{ bp_addr, config1 }", .hex = true),
	FIELD(config2, "{ bp_len, config2 }", .hex = true),
	FIELD(branch_sample_type, "branch_sample_type", .bit_names = BRANCH_TYPE_NAMES),
	FIELD(sample_regs_user, "sample_regs_user", .hex = true),
	FIELD(sample_stack_user, "sample_stack_user"),
	FIELD(clockid, "clockid"),
	FIELD(sample_regs_intr, "sample_regs_intr", .hex = true),
	FIELD(aux_watermark, "aux_watermark"),
	FIELD(sample_max_stack, "sample_max_stack"),
	FIELD(aux_sample_size, "aux_sample_size"),
	FIELD(sig_data, "sig_data", .hex = true),
	FIELD(config3, "config3", .hex = true),
};

/* The other byte order also allocates the bit fields of each byte from the opposite end. */
static void swap_field(u8 *bytes, const struct field *field)
{
	u8 old[8];

	memcpy(old, bytes, field->size);
	for (size_t i = 0; i < field->size; i++) {
		bytes[i] = field->name ? old[field->size - 1 - i] : 0;
		for (int bit = 0; !field->name && bit < 8; bit++)
			bytes[i] |= (old[i] >> bit & 1) << (7 - bit);
	}
}

void attr__read(struct cursor stored, struct perf_event_attr *attr)
{
	*attr = (struct perf_event_attr){};
	cursor__copy(&stored, attr, min(stored.left, sizeof(*attr)));
	if (!stored.swap)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		swap_field((u8 *)attr + fields[i].offset, &fields[i]);
	attr->precise_ip = (attr->precise_ip & 1) << 1 | attr->precise_ip >> 1;
}

u32 attr__smallest_size(const struct perf_event_attr *attr)
{
	const u8 *bytes = (const u8 *)attr;
	u32 used = sizeof(*attr);

	while (used > PERF_ATTR_SIZE_VER0 && !bytes[used - 1])
		used--;
	used = ALIGN_UP(used, 8);
	return used > PERF_ATTR_SIZE_VER2 ? max(used, PERF_ATTR_SIZE_VER3) : used;
}

char *attr__cache_event_name(u64 config)
{
	static const struct {
		const char *name, *operations;
	} caches[] = {
		{ "L1-dcache", "lsp" }, { "L1-icache", "lp" }, { "LLC", "lsp" },  { "dTLB", "lsp" },
		{ "iTLB", "l" },	{ "branch", "l" },     { "node", "lsp" },
	};
	static const char *const operations[] = { "load", "store", "prefetch" };
	u64 cache = config & 255, operation = config >> 8 & 255, result = config >> 16 & 0xffff;

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(operations) || result > 1 ||
	    !strchr(caches[cache].operations, *operations[operation]))
		return NULL;

	const char *suffix = operation == PERF_COUNT_HW_CACHE_OP_PREFETCH ? "es" : "s";

	return xasprintf("%s-%s%s", caches[cache].name, operations[operation],
			 result ? "-misses" : suffix);
}

/* What perf 7 counts itself, by config from 1. In a pipe they have no names. */
#define TYPE_TOOL 0xfffffffe
static const char *const tool_names[] = { "duration_time", "user_time", "system_time" };

static char *base_name(const struct perf_event_attr *attr)
{
	u64 config = attr__extended_type(attr) ? (u32)attr->config : attr->config;
	char *name = attr->type == PERF_TYPE_HW_CACHE ? attr__cache_event_name(config) : NULL;

	if (name)
		return name;
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (event->type == attr->type && event->config == config)
			return xstrdup(event->name);
	if (attr->type == TYPE_TOOL && attr->config - 1 < ARRAY_SIZE(tool_names))
		return xstrdup(tool_names[attr->config - 1]);
	if (attr->type == PERF_TYPE_RAW)
		return xasprintf("raw %#llx", attr->config);
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return xasprintf("mem:%#llx", attr->bp_addr);
	return xasprintf("type %u, config %#llx", attr->type, attr->config);
}

char *attr__name(const struct perf_event_attr *attr)
{
	AUTO_FREE char *base = base_name(attr);
	bool partial = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;

	return xasprintf("%s%s%s%s%s%.*s", base, partial || attr->precise_ip ? ":" : "",
			 partial && !attr->exclude_kernel ? "k" : "",
			 partial && !attr->exclude_user ? "u" : "",
			 partial && !attr->exclude_hv ? "h" : "", (int)attr->precise_ip, "ppp");
}

static void describe_bits(u64 value, const char *names, struct buf *out)
{
	for (u64 bit = 1; value && *names; bit <<= 1) {
		size_t length = strcspn(names, " ");

		if (value & bit) {
			value &= ~bit;
			buf__printf(out, "%.*s%s", (int)length, names, value ? "|" : "");
		}
		names += length + !!names[length];
	}
	if (value)
		buf__printf(out, "%#" PRIx64, value);
}

static void describe_flags(u64 flags, const char *equals, struct buf *out)
{
	for (size_t bit = 0; bit < ARRAY_SIZE(flag_names); bit++) {
		unsigned int value = flags >> bit & (bit == PRECISE_IP_BIT ? 3 : 1);

		if (value && flag_names[bit])
			buf__printf(out, "%s%s%u, ", flag_names[bit], equals, value);
	}
}

void attr__describe(const struct perf_event_attr *attr, const char *equals, struct buf *out)
{
	size_t start = out->len;

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		struct cursor at = cursor__of((const u8 *)attr + field->offset, field->size);
		u64 value = field->size == 8 ? cursor__u64(&at) :
			    field->size == 4 ? cursor__u32(&at) :
					       cursor__u16(&at);

		if (!field->name)
			describe_flags(value, equals, out);
		if (!field->name || !value)
			continue;
		buf__printf(out, "%s%s", field->name, equals);
		if (field->bit_names)
			describe_bits(value, field->bit_names, out);
		else
			buf__printf(out, field->hex ? "%#" PRIx64 : "%" PRIu64, value);
		buf__puts(out, ", ");
	}
	if (out->len > start)
		out->len -= strlen(", ");
}
