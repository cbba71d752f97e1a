// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/dump.h"

#include <ctype.h>
#include <sys/mman.h>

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

void dump__describe(const struct record *record, struct buf *out)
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
		buf__putc(out, '\n');
	}
}

static void describe_sample(const struct session *session, const struct hit *hit, struct buf *out)
{
	const struct sample *sample = &hit->sample;
	struct cursor chain = sample->callchain;

	buf__printf(out,
		    "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64
		    " addr: %#" PRIx64 "\n",
		    sample->misc, sample->pid, sample->tid, sample->ip, sample->period,
		    sample->address);
	if (event__has(sample->event, PERF_SAMPLE_CALLCHAIN))
		buf__printf(out, "... FP chain: nr:%zu\n", chain.left / sizeof(u64));
	for (int i = 0; chain.left; i++)
		buf__printf(out, "..... %2d: %016" PRIx64 "\n", i, cursor__u64(&chain));
	if (event__has(sample->event, PERF_SAMPLE_STACK_USER))
		buf__printf(out, "... ustack: size %zu\n", sample->user_stack.left);
	buf__printf(out, " ... thread: %s:%d\n ...... dso: ", hit__comm(hit), sample->tid);
	buf__text(out, locations__dso(&session->locations, hit->location)->key.path);
	buf__putc(out, '\n');
}

struct dump {
	const struct session *session;
	struct buf out;
};

static struct error *print_record(void *state, const struct hit *hit)
{
	struct dump *dump = state;
	const struct record *record = &hit->record;
	u64 offset = recording__offset_of(&dump->session->recording, record);
	size_t size = sizeof(struct perf_event_header) + record->body.left;
	struct buf *out = &dump->out;

	buf__printf(out, "\n%#" PRIx64 " [%#zx]: event: %u\n", offset, size, record->type);
	print_bytes(record, out);
	buf__putc(out, '\n');
	if (record->event && event__has(record->event, PERF_SAMPLE_CPU))
		buf__printf(out, "%d ", hit->sample.cpu);
	buf__printf(out, "%" PRIu64 " %#" PRIx64 " [%#zx]: ", record->time, offset, size);
	if (record->type == PERF_RECORD_SAMPLE)
		describe_sample(dump->session, hit, out);
	else
		dump__describe(record, out);
	return buf__flush_if_full(out);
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
