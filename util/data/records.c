// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/records.h"

#include <limits.h>
#include <sys/mman.h>

#include "base/text.h"
#include "data/sample.h"

#define SECTIONS_MAGIC "KPERFMS1"
#define DIGEST_MAGIC "KPERFDG1"
#define MMAP2_FILE_ID_OFFSET 32

static void read_file_id(struct cursor *body, u16 misc, struct mmap_record *mmap)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		u8 size = cursor__u8(body);
		const u8 *bytes = cursor__bytes(body, 3 + BUILD_ID_RECORDED_MAX);

		if (bytes)
			mmap->build_id = build_id__of(bytes + 3, min(size, BUILD_ID_RECORDED_MAX));
		return;
	}
	mmap->major = cursor__u32(body);
	mmap->minor = cursor__u32(body);
	mmap->inode = cursor__u64(body);
	mmap->generation = cursor__u64(body);
}

bool mmap_record__decode(const struct record *record, struct mmap_record *mmap)
{
	struct cursor body = record->body;

	*mmap = (struct mmap_record){
		.in_kernel =
			(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
		.executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA),
		.time = record->time,
	};
	mmap->pid = (s32)cursor__u32(&body);
	mmap->tid = (s32)cursor__u32(&body);
	mmap->start = cursor__u64(&body);
	mmap->size = cursor__u64(&body);
	mmap->offset = cursor__u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		read_file_id(&body, record->misc, mmap);
		mmap->protection = cursor__u32(&body);
		mmap->flags = cursor__u32(&body);
	}
	mmap->path = cursor__string(&body);
	return !body.overrun;
}

bool comm_record__decode(const struct record *record, struct comm_record *comm)
{
	struct cursor body = record->body;

	comm->pid = (s32)cursor__u32(&body);
	comm->tid = (s32)cursor__u32(&body);
	comm->comm = cursor__string(&body);
	return !body.overrun;
}

bool task_record__decode(const struct record *record, struct task_record *task)
{
	struct cursor body = record->body;

	task->pid = (s32)cursor__u32(&body);
	task->parent_pid = (s32)cursor__u32(&body);
	task->tid = (s32)cursor__u32(&body);
	task->parent_tid = (s32)cursor__u32(&body);
	return !body.overrun;
}

bool build_id_record__decode(const struct record *record, struct build_id_record *build)
{
	struct cursor body = record->body;

	build->guest = (s32)cursor__u32(&body);

	const u8 *bytes = cursor__bytes(&body, BUILD_ID_RECORDED_MAX + 4);

	build->path = cursor__string(&body);
	if (body.overrun)
		return false;

	size_t size = record->misc & MISC_BUILD_ID_SIZE ? bytes[BUILD_ID_RECORDED_MAX] : SIZE_MAX;

	build->id = build_id__of(bytes, min(size, BUILD_ID_RECORDED_MAX));
	build->cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	const char *more = cursor__string(&body) ?: "", *rest;

	build->digest = digest__parse(skip_prefix(more, DIGEST_MAGIC, &rest) ? rest : "");
	build->sections = skip_prefix(more, SECTIONS_MAGIC, &rest) ? rest : NULL;
	return true;
}

bool ksymbol_record__decode(const struct record *record, struct ksymbol_record *symbol)
{
	struct cursor body = record->body;

	symbol->start = cursor__u64(&body);
	symbol->size = cursor__u32(&body);
	symbol->type = cursor__u16(&body);
	symbol->flags = cursor__u16(&body);
	symbol->name = cursor__string(&body);
	return !body.overrun;
}

size_t record__start(struct buf *out, u32 type, u16 misc)
{
	struct perf_event_header header = { type, misc, 0 };

	buf__add(out, &header, sizeof(header));
	return out->len - sizeof(header);
}

static void pad(struct buf *out, size_t start)
{
	buf__fill(out, 0, -(out->len - start) % 8);
}

void record__finish(struct buf *out, size_t start)
{
	pad(out, start);

	u16 size = out->len - start;

	memcpy(out->data + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

static void add_pair(struct buf *out, s32 first, s32 second)
{
	buf__u32(out, first);
	buf__u32(out, second);
}

static void add_string(struct buf *out, const char *text)
{
	buf__add(out, text, strlen(text) + 1);
}

/*
 * /proc shows paths of any length, but a record's size has 16 bits. The kernel writes "//toolong"
 * too.
 */
static void add_path(struct buf *out, const char *path)
{
	add_string(out, strlen(path) < PATH_MAX ? path : "//toolong");
}

void record_maker__finish(const struct record_maker *maker, size_t start, s32 pid, s32 tid)
{
	const struct event *event = maker->event;
	u64 id = maker->id ?: event->ids.len ? event->ids.items[0] : 0;
	u64 type = event->attr.sample_id_all ? event->attr.sample_type : 0;

	pad(maker->out, start);
	if (type & PERF_SAMPLE_TID)
		add_pair(maker->out, pid, tid);
	if (type & PERF_SAMPLE_TIME)
		buf__u64(maker->out, maker->time);
	if (type & PERF_SAMPLE_ID)
		buf__u64(maker->out, id);
	if (type & PERF_SAMPLE_STREAM_ID)
		buf__u64(maker->out, id);
	if (type & PERF_SAMPLE_CPU)
		add_pair(maker->out, (s32)maker->cpu, 0);
	if (type & PERF_SAMPLE_IDENTIFIER)
		buf__u64(maker->out, id);
	record__finish(maker->out, start);
}

static void encode_build_id(u8 *file_id, const struct build_id *id)
{
	memset(file_id, 0, 4);
	file_id[0] = min(id->size, BUILD_ID_RECORDED_MAX);
	memcpy(file_id + 4, id->bytes, BUILD_ID_RECORDED_MAX);
}

void mmap_record__encode(const struct record_maker *maker, const struct mmap_record *mmap)
{
	struct buf *out = maker->out;
	bool extended = !mmap->in_kernel || mmap->build_id.size;
	u16 kernel_mode = mmap->in_guest ? PERF_RECORD_MISC_GUEST_KERNEL : PERF_RECORD_MISC_KERNEL;
	size_t start =
		record__start(out, extended ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP,
			      (mmap->in_kernel ? kernel_mode : PERF_RECORD_MISC_USER) |
				      (mmap->executable ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
				      (mmap->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));

	add_pair(out, mmap->pid, mmap->tid);
	buf__u64(out, mmap->start);
	buf__u64(out, mmap->size);
	buf__u64(out, mmap->offset);
	if (mmap->build_id.size) {
		u8 file_id[4 + BUILD_ID_RECORDED_MAX];

		encode_build_id(file_id, &mmap->build_id);
		buf__add(out, file_id, sizeof(file_id));
	} else if (extended) {
		add_pair(out, (s32)mmap->major, (s32)mmap->minor);
		buf__u64(out, mmap->inode);
		buf__u64(out, mmap->generation);
	}
	if (extended)
		add_pair(out, (s32)mmap->protection, (s32)mmap->flags);
	add_path(out, mmap->path);
	record_maker__finish(maker, start, 0, 0);
}

void mmap_record__set_build_id(const struct record *record, const struct build_id *id)
{
	u8 *body = (u8 *)record->body.next;
	u16 misc = record->misc | PERF_RECORD_MISC_MMAP_BUILD_ID;

	memcpy(body - sizeof(struct perf_event_header) + offsetof(struct perf_event_header, misc),
	       &misc, sizeof(misc));
	encode_build_id(body + MMAP2_FILE_ID_OFFSET, id);
}

void comm_record__encode(const struct record_maker *maker, const struct comm_record *comm)
{
	size_t start = record__start(maker->out, PERF_RECORD_COMM, 0);

	add_pair(maker->out, comm->pid, comm->tid);
	add_string(maker->out, comm->comm);
	record_maker__finish(maker, start, 0, 0);
}

void task_record__encode(const struct record_maker *maker, const struct task_record *task)
{
	size_t start = record__start(maker->out, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);

	add_pair(maker->out, task->pid, task->parent_pid);
	add_pair(maker->out, task->tid, task->parent_tid);
	buf__u64(maker->out, 0);
	record_maker__finish(maker, start, 0, 0);
}

void ksymbol_record__encode(const struct record_maker *maker, const struct ksymbol_record *symbol)
{
	size_t start = record__start(maker->out, PERF_RECORD_KSYMBOL, 0);
	u16 kind[] = { symbol->type, symbol->flags };

	buf__u64(maker->out, symbol->start);
	buf__u32(maker->out, symbol->size);
	buf__add(maker->out, kind, sizeof(kind));
	add_string(maker->out, symbol->name);
	record_maker__finish(maker, start, 0, 0);
}

void lost_record__encode(const struct record_maker *maker, u64 count)
{
	size_t start = record__start(maker->out, PERF_RECORD_LOST, 0);

	buf__u64(maker->out, maker->event->ids.len ? maker->event->ids.items[0] : 0);
	buf__u64(maker->out, count);
	record_maker__finish(maker, start, 0, 0);
}

void lost_samples_record__encode(const struct record_maker *maker, u64 count)
{
	size_t start = record__start(maker->out, PERF_RECORD_LOST_SAMPLES, 0);

	buf__u64(maker->out, count);
	record_maker__finish(maker, start, 0, 0);
}

/* As many whole lines as there is room for. */
static void add_sections(struct buf *out, const char *sections, size_t used)
{
	size_t room = used + sizeof(SECTIONS_MAGIC) + sizeof(u64) < PATH_MAX ?
			      PATH_MAX - used - sizeof(SECTIONS_MAGIC) - sizeof(u64) :
			      0;
	const char *end = memrchr(sections, '\n', strnlen(sections, room));

	if (end)
		buf__printf(out, SECTIONS_MAGIC "%.*s%c", (int)(end + 1 - sections), sections,
			    '\0');
}

void build_id_record__encode(struct buf *out, const struct build_id_record *build)
{
	size_t start = record__start(out, RECORD_BUILD_ID, build->cpumode | MISC_BUILD_ID_SIZE);

	buf__u32(out, cpumode__is_guest(build->cpumode) ? build->guest : -1); /* -1 is the host */
	buf__add(out, build->id.bytes, BUILD_ID_RECORDED_MAX);
	buf__putc(out, (char)min(build->id.size, BUILD_ID_RECORDED_MAX));
	buf__fill(out, 0, 3);
	add_path(out, build->path);
	/* perf reads the rest of the record into a buffer for one path. */
	if (build->sections)
		add_sections(out, build->sections, out->len - start);
	else if (digest__is_known(&build->digest) &&
		 strlen(build->path) < PATH_MAX - 2 * sizeof(struct digest_text))
		buf__printf(out, DIGEST_MAGIC "%s%c", digest__format(&build->digest).text, '\0');
	record__finish(out, start);
}

const char *record__type_name(u32 type)
{
	static const char *const names[RECORD_TYPE_COUNT] = {
		[PERF_RECORD_MMAP] = "MMAP",
		"LOST",
		"COMM",
		"EXIT",
		"THROTTLE",
		"UNTHROTTLE",
		"FORK",
		"READ",
		"SAMPLE",
		"MMAP2",
		"AUX",
		"ITRACE_START",
		"LOST_SAMPLES",
		"SWITCH",
		"SWITCH_CPU_WIDE",
		"NAMESPACES",
		"KSYMBOL",
		"BPF_EVENT",
		"CGROUP",
		"TEXT_POKE",
		"AUX_OUTPUT_HW_ID",
		"CALLCHAIN_DEFERRED",
		[RECORD_ATTR] = "ATTR",
		"EVENT_TYPE",
		"TRACING_DATA",
		"BUILD_ID",
		"FINISHED_ROUND",
		"ID_INDEX",
		"AUXTRACE_INFO",
		"AUXTRACE",
		"AUXTRACE_ERROR",
		"THREAD_MAP",
		"CPU_MAP",
		"STAT_CONFIG",
		"STAT",
		"STAT_ROUND",
		"EVENT_UPDATE",
		"TIME_CONV",
		"FEATURE",
		"COMPRESSED",
		"FINISHED_INIT",
		"COMPRESSED2",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}
