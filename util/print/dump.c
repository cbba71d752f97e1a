// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/dump.h"

#include <ctype.h>
#include <sys/mman.h>

#include "arch/sample-registers.h"
#include "data/branch.h"
#include "output/stdout.h"
#include "replay/replay.h"

#define BYTES_PER_LINE 16

static void describe_mapping(const struct record *record, struct buf *out)
{
	struct mmap_record map;

	if (!mmap_record__decode(record, &map))
		return;
	buf__printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, map.pid, map.tid,
		    map.start, map.size, map.offset);
	if (record->type == PERF_RECORD_MMAP) {
		buf__printf(out, "]: %c ", map.executable ? 'x' : 'r');
	} else {
		if (map.build_id.size)
			buf__printf(out, " <%s>", build_id__hex(&map.build_id));
		else
			buf__printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, map.major, map.minor,
				    map.inode, map.generation);
		buf__printf(out, "]: %c%c%c%c ", map.protection & PROT_READ ? 'r' : '-',
			    map.protection & PROT_WRITE ? 'w' : '-',
			    map.protection & PROT_EXEC ? 'x' : '-',
			    map.flags & MAP_SHARED ? 's' : 'p');
	}
	buf__text(out, map.path);
}

static void describe_comm(const struct record *record, struct buf *out)
{
	struct comm_record comm;

	if (!comm_record__decode(record, &comm))
		return;
	buf__puts(out, record->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec: " : ": ");
	buf__text(out, comm.comm);
	buf__printf(out, ":%d/%d", comm.pid, comm.tid);
}

static void describe_switch(const struct record *record, struct buf *out)
{
	bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct cursor body = record->body;
	s32 pid = (s32)cursor__u32(&body), tid = (s32)cursor__u32(&body);

	buf__printf(out, " %-11s",
		    !leaves					       ? "IN" :
		    record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "OUT preempt" :
									 "OUT");
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		buf__printf(out, "  %s pid/tid: %5d/%-5d", leaves ? "next" : "prev", pid, tid);
}

static void describe_namespaces(struct cursor body, struct buf *out)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	s32 pid = (s32)cursor__u32(&body), tid = (s32)cursor__u32(&body);
	u64 count = cursor__u64(&body);
	struct cursor links = cursor__take_array(&body, count, 2 * sizeof(u64));

	buf__printf(out, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", pid, tid, count);
	for (size_t i = 0; links.left; i++) {
		u64 device = cursor__u64(&links), inode = cursor__u64(&links);

		buf__printf(out, "%s%s%zu/%s: %" PRIu64 "/%#" PRIx64, i ? ", " : "",
			    i && i % 4 == 0 ? "\n\t\t " : "", i,
			    i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", device, inode);
	}
	buf__putc(out, ']');
}

static void describe_code_bytes(const char *age, struct cursor bytes, struct buf *out)
{
	for (size_t i = 0; i < bytes.left; i++) {
		if (i % BYTES_PER_LINE == 0)
			buf__printf(out, "\n%15s bytes:", age);
		buf__printf(out, " %02x", bytes.next[i]);
	}
}

static void describe_text_poke(struct session *session, struct cursor body, struct buf *out)
{
	u64 address = cursor__u64(&body);
	u16 old_size = cursor__u16(&body), new_size = cursor__u16(&body);
	const struct location *location = locations__resolve(
		&session->locations, session__locate_in_kernel(session, address));

	buf__printf(out, " %" PRIx64 " ", address);
	if (location->name)
		buf__printf(out, "%s+0x%" PRIx64, location->name, location->offset);
	buf__printf(out, " old len %u new len %u", old_size, new_size);
	describe_code_bytes("Old", cursor__take(&body, old_size), out);
	describe_code_bytes("New", cursor__take(&body, new_size), out);
}

static void describe_bpf_event(struct cursor body, struct buf *out)
{
	u16 type = cursor__u16(&body), flags = cursor__u16(&body);

	buf__printf(out, " type %u, flags %u, id %u", type, flags, cursor__u32(&body));
}

static void describe_cgroup(struct cursor body, struct buf *out)
{
	buf__printf(out, " cgroup: %" PRIu64 " ", cursor__u64(&body));
	buf__text(out, cursor__string(&body) ?: "");
}

static void describe_chain(struct cursor chain, struct buf *out)
{
	buf__printf(out, "... FP chain: nr:%zu", chain.left / sizeof(u64));
	for (u64 i = 0, previous = 0; chain.left; i++) {
		bool is_cookie = previous == CONTEXT_USER_DEFERRED;

		previous = cursor__u64(&chain);
		buf__printf(out, "\n..... %2" PRIu64 ": %016" PRIx64 "%s", i, previous,
			    is_cookie ? " (cookie)" : "");
	}
}

static void describe_deferred_chain(const struct record *record, struct buf *out)
{
	struct cursor body = record->body;
	struct sample trailer;

	sample__decode_trailer(record, &trailer);
	buf__printf(out, "(IP, 0x%x): %d/%d: %#" PRIx64 "\n", record->misc, trailer.pid,
		    trailer.tid, cursor__u64(&body));
	describe_chain(cursor__take_array(&body, cursor__u64(&body), sizeof(u64)), out);
}

void dump__describe(struct session *session, const struct record *record, struct buf *out)
{
	struct cursor body = record->body;
	u64 first = cursor__u64(&body), second = cursor__u64(&body);
	struct ksymbol_record symbol;
	struct task_record task;

	buf__printf(out, "PERF_RECORD_%s", record__type_name(record->type) ?: "UNKNOWN");
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		describe_mapping(record, out);
		break;
	case PERF_RECORD_COMM:
		describe_comm(record, out);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (task_record__decode(record, &task))
			buf__printf(out, "(%d:%d):(%d:%d)", task.pid, task.tid, task.parent_pid,
				    task.parent_tid);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		describe_switch(record, out);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		buf__printf(out, " lost %" PRIu64,
			    record->type == PERF_RECORD_LOST ? second : first);
		break;
	case PERF_RECORD_KSYMBOL:
		if (!ksymbol_record__decode(record, &symbol))
			break;
		buf__printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", symbol.start,
			    symbol.size, symbol.type, symbol.flags);
		buf__text(out, symbol.name);
		break;
	case PERF_RECORD_NAMESPACES:
		describe_namespaces(record->body, out);
		break;
	case PERF_RECORD_BPF_EVENT:
		describe_bpf_event(record->body, out);
		break;
	case PERF_RECORD_CGROUP:
		describe_cgroup(record->body, out);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		describe_deferred_chain(record, out);
		break;
	case PERF_RECORD_TEXT_POKE:
		describe_text_poke(session, record->body, out);
		break;
	}
	buf__putc(out, '\n');
}

static void print_bytes(const struct record *record, struct buf *out)
{
	struct perf_event_header header = { record->type, record->misc,
					    sizeof(header) + record->body.left };
	AUTO_BUF struct buf bytes = {};

	buf__add(&bytes, &header, sizeof(header));
	buf__add(&bytes, record->body.next, record->body.left);
	buf__printf(out, ".\n. ... raw event: size %zu bytes\n", bytes.len);
	for (size_t at = 0; at < bytes.len; at += BYTES_PER_LINE) {
		const u8 *line = (u8 *)bytes.data + at;
		size_t count = min(bytes.len - at, BYTES_PER_LINE);

		buf__printf(out, ".  %04zx: ", at);
		for (size_t i = 0; i < count; i++)
			buf__add(out,
				 (char[]){ ' ', "0123456789abcdef"[line[i] >> 4],
					   "0123456789abcdef"[line[i] & 15] },
				 3);
		buf__fill(out, ' ', 2 + 3 * (BYTES_PER_LINE - count));
		for (size_t i = 0; i < count; i++)
			buf__putc(out,
				  (char)(isascii(line[i]) && isprint(line[i]) ? line[i] : '.'));
		buf__fill(out, ' ', BYTES_PER_LINE - count);
		buf__putc(out, '\n');
	}
}

void dump__page_size(u64 size, struct buf *out)
{
	const char *unit = " KMG";

	for (; size > 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		buf__printf(out, "%" PRIu64 "%c", size, *unit);
	else
		buf__puts(out, "N/A");
}

static void describe_branches(struct cursor entries, struct buf *out)
{
	struct branch branch;

	buf__printf(out, "... branch stack: nr:%zu\n", entries.left / BRANCH_ENTRY_SIZE);
	for (int i = 0; branch__next(&entries, &branch); i++)
		buf__printf(out,
			    "..... %2d: %016" PRIx64 " -> %016" PRIx64 " %u cycles %c%c%c%c 0 %s\n",
			    i, branch.from, branch.to, branch.cycles,
			    branch.mispredicted ? 'M' : ' ', branch.predicted ? 'P' : ' ',
			    branch.aborted ? 'A' : ' ', branch.in_transaction ? 'T' : ' ',
			    branch__type_name(&branch) ?: "");
}

static void describe_registers(const char *arch, const char *kind, u64 abi, u64 mask,
			       struct cursor values, struct buf *out)
{
	if (!abi)
		return;
	buf__printf(out, "... %s regs: mask %#" PRIx64 " ABI %d-bit\n", kind, mask,
		    abi == PERF_SAMPLE_REGS_ABI_32 ? 32 : 64);
	for (; mask; mask &= mask - 1)
		buf__printf(out, ".... %-5s 0x%016" PRIx64 "\n",
			    sample_register__name(arch, __builtin_ctzll(mask)).text,
			    cursor__u64(&values));
}

static void describe_page(const char *kind, u64 size, struct buf *out)
{
	buf__printf(out, " .. %s page size: ", kind);
	dump__page_size(size, out);
	buf__putc(out, '\n');
}

static void describe_access(const struct sample *sample, struct buf *out)
{
	const struct event *event = sample->event;

	if (event__has(event, PERF_SAMPLE_WEIGHT_STRUCT))
		buf__printf(out, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			    sample->weight2, sample->weight3);
	else if (event__has(event, PERF_SAMPLE_WEIGHT))
		buf__printf(out, "... weight: %" PRIu64 "\n", sample->weight);
	if (event__has(event, PERF_SAMPLE_DATA_SRC))
		buf__printf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_source);
	if (event__has(event, PERF_SAMPLE_PHYS_ADDR))
		buf__printf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_address);
	if (event__has(event, PERF_SAMPLE_DATA_PAGE_SIZE))
		describe_page("data", sample->data_page_size, out);
	if (event__has(event, PERF_SAMPLE_CODE_PAGE_SIZE))
		describe_page("code", sample->code_page_size, out);
}

static void describe_sample(const struct session *session, const struct hit *hit, struct buf *out)
{
	const struct sample *sample = &hit->sample;
	const char *arch = recording__arch(&session->recording);
	struct sample stored = *sample;

	if (session->deferred.is_active)
		sample__decode(&hit->record, &stored);
	buf__printf(out,
		    "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64
		    " addr: %#" PRIx64 "\n",
		    sample->misc, sample->pid, sample->tid, sample->ip, sample->period,
		    sample->address);
	if (event__has(sample->event, PERF_SAMPLE_CALLCHAIN) || stored.callchain.left) {
		describe_chain(stored.callchain, out);
		buf__putc(out, '\n');
	}
	if (event__has(sample->event, PERF_SAMPLE_BRANCH_STACK))
		describe_branches(sample->branches, out);
	describe_registers(arch, "user", sample->user_abi, sample->event->attr.sample_regs_user,
			   sample->user_registers, out);
	describe_registers(arch, "intr", sample->interrupt_abi,
			   sample->event->attr.sample_regs_intr, sample->interrupt_registers, out);
	if (event__has(sample->event, PERF_SAMPLE_STACK_USER))
		buf__printf(out, "... ustack: size %zu\n", sample->user_stack.left);
	describe_access(sample, out);
	buf__printf(out, " ... thread: %s:%d\n ...... dso: ", hit__comm(hit), sample->tid);
	buf__text(out, locations__dso(&session->locations, hit->location)->key.path);
	buf__putc(out, '\n');
}

static void describe_loss(struct cursor body, struct buf *out)
{
	u64 id = cursor__u64(&body), count = cursor__u64(&body);

	buf__printf(out, "PERF_RECORD_LOST: id:%" PRIu64 ": lost:%" PRIu64 "\n", id, count);
}

void dump__record(struct session *session, const struct hit *hit, struct buf *out)
{
	const struct record *record = &hit->record;
	u64 offset = recording__offset_of(&session->recording, record);
	size_t size = sizeof(struct perf_event_header) + record->body.left;

	buf__printf(out, "\n%#" PRIx64 "@", offset);
	buf__text(out, session->recording.path);
	buf__printf(out, " [%#zx]: event: %u\n", size, record->type);
	print_bytes(record, out);
	buf__putc(out, '\n');
	if (record->event && event__has(record->event, PERF_SAMPLE_CPU))
		buf__printf(out, "%d ", hit->sample.cpu);
	buf__printf(out, "%" PRIu64 " %#" PRIx64 " [%#zx]: ", record->time, offset, size);
	if (record->type == PERF_RECORD_SAMPLE)
		describe_sample(session, hit, out);
	else if (record->type == PERF_RECORD_LOST)
		describe_loss(record->body, out);
	else
		dump__describe(session, record, out);
}

struct dump {
	struct session *session;
	struct buf out;
};

static struct error *print_record(void *state, const struct hit *hit)
{
	struct dump *dump = state;

	dump__record(dump->session, hit, &dump->out);
	return buf__flush_if_full(&dump->out);
}

struct error *dump__print(struct session *session)
{
	static const struct handler handlers[] = {
		{ ANY_SAMPLE, print_record, .records = UINT64_MAX }, {}
	};
	struct dump dump = { .session = session };
	struct error *err = replay__run(session, (struct consumer){ &dump, .handlers = handlers });
	/* What came before a damaged record is printed too. */
	struct error *unwritten = buf__flush(&dump.out);

	buf__free(&dump.out);
	if (err)
		error__free(unwritten);
	return err ?: unwritten;
}
