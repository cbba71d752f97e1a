// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/notes.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"
#include "sys/namespace.h"
#include "sys/procfs.h"

#define CLOSES_ON_EXEC 1
#define DECLARATIONS_MAX 128 /* in a note, which must fit in a record */

u64 notes__now(int clock)
{
	return clock__read(clock) - (clock == CLOCK_MONOTONIC ? namespace__monotonic_offset() : 0);
}

void note__encode(const struct record_maker *maker, s32 pid, const struct note *note)
{
	struct buf *out = maker->out;
	const char *text = note->text ?: "";
	size_t start = record__start(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	size_t size = 3 * sizeof(u32) + sizeof(u64) + strlen(text) + 1;

	buf__u64(out, maker->event->ids.len ? maker->event->ids.items[0] : 0);
	buf__u64(out, 0); /* the address of code */
	buf__u32(out, pid);
	buf__u32(out, pid);
	buf__u64(out, maker->time);
	buf__u64(out, 0); /* the CPU */
	buf__u32(out, ALIGN_UP(size + sizeof(u32), 8) - sizeof(u32));
	buf__u32(out, note->kind);
	buf__u32(out, note->number);
	buf__u32(out, note->closes_on_exec ? CLOSES_ON_EXEC : 0);
	buf__u64(out, note->since);
	buf__add(out, text, strlen(text) + 1);
	record__finish(out, start);
}

bool note__decode(const struct sample *sample, struct note *note)
{
	struct cursor raw = sample->raw;

	note->kind = cursor__u32(&raw);
	note->number = cursor__u32(&raw);
	note->closes_on_exec = cursor__u32(&raw) & CLOSES_ON_EXEC;
	note->since = cursor__u64(&raw);
	note->text = cursor__string(&raw);
	return !raw.overrun;
}

/* Other commands show each note as a sample, so calls with consecutive numbers share one. */
void notes__add_declarations(const struct record_maker *maker, const struct hashmap *declarations)
{
	AUTO_BUF struct buf lines = {};

	hashmap__for_each(entry, declarations) {
		u32 first = entry->key;
		const char *next;

		if (first % DECLARATIONS_MAX && hashmap__get(declarations, first - 1))
			continue;
		lines.len = 0;
		buf__puts(&lines, entry->pointer);
		for (u32 number = first + 1; number % DECLARATIONS_MAX &&
					     (next = hashmap__get_pointer(declarations, number));
		     number++)
			buf__printf(&lines, "\n%s", next);
		note__encode(
			maker, 0,
			&(struct note){ NOTE_DECLARATIONS, first, .text = buf__string(&lines) });
	}
}

/* Returns false if the descriptor has been closed meanwhile. */
static bool read_descriptor(int tid, const char *number, struct arena *arena, struct note *note)
{
	AUTO_FREE char *target =
		file__read_link(arena__printf(arena, "/proc/%d/fd/%s", tid, number));
	AUTO_FREE char *info = file__read_text("/proc/%d/fdinfo/%s", tid, number);
	const char *flags = info ? strstr(info, "flags:") : NULL;

	if (!target || !flags)
		return false;
	*note = (struct note){ NOTE_DESCRIPTOR, strtoul(number, NULL, 10),
			       arena__strdup(arena, target),
			       .closes_on_exec =
				       strtoul(flags + strlen("flags:"), NULL, 8) & O_CLOEXEC };
	return true;
}

static void list_descriptors(int tid, struct arena *arena, string_vec *numbers)
{
	error__free(file__list_directory(arena__printf(arena, "/proc/%d/fd", tid), arena, numbers));
}

void notes__add_process(const struct record_maker *maker, int pid, int clock)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec numbers = {};
	AUTO_VEC VEC(struct note) notes = {};
	int tid = procfs__live_thread(pid);
	struct note note;

	list_descriptors(tid, &arena, &numbers);
	vec__for_each(number, &numbers)
		if (read_descriptor(tid, *number, &arena, &note))
			vec__push(&notes, note);

	u64 now = notes__now(clock);

	vec__for_each(read, &notes) {
		read->since = now;
		note__encode(maker, pid, read);
	}
}

void notes__add_child(const struct record_maker *maker, int pid, int replaced)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec numbers = {};
	struct note note;

	list_descriptors(getpid(), &arena, &numbers);
	vec__for_each(number, &numbers)
		if (fcntl(atoi(*number), F_GETFD) == 0 && atoi(*number) != replaced &&
		    read_descriptor(getpid(), *number, &arena, &note))
			note__encode(maker, pid, &note);
}

void notes__add_thread(const struct record_maker *maker, int tid, int clock)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_FREE char *call = file__read_text("/proc/%d/syscall", tid);
	struct proc_task task;

	if (call && isdigit((u8)*call) && procfs__read_task(tid, &arena, &task))
		note__encode(
			maker, task.pid,
			&(struct note){ NOTE_WAITING_CALL, tid, call, .since = notes__now(clock) });
}
