// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/buffers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ftrace/settings.h"
#include "tracepoint/format.h"

/* Flags in the size of a page's data. The number of lost records may follow the data. */
#define PAGE_FOLLOWS_LOSS (1U << 31)
#define PAGE_COUNTS_LOSS (1U << 30)
#define DELTA_BITS 27

/* A type from 1 to 28 is a record's size in words. */
enum {
	TYPE_SIZE_FOLLOWS,
	TYPE_PADDING = 29,
	TYPE_TIME_EXTEND,
	TYPE_TIME_STAMP,
};

struct record_header {
	u32 type : 5, delta : DELTA_BITS;
};

struct ftrace_buffer {
	int fd;
	struct raw_record record;
	bool has_record;
	u64 time;	    /* that the next delta is added to */
	struct cursor rest; /* of the page's data */
	size_t long_size, page_size;
	u8 page[];
};

/* The header is a u64 and a long, and the data takes the rest. */
static struct error *read_layout(const struct tracefs *dir, size_t *long_size, size_t *page_size)
{
	AUTO_FREE char *text = ftrace_setting__read(dir, "events/header_page");
	const char *data = text ? strstr(text, " data;") : NULL;
	const char *offset = data ? strstr(data, "offset:") : NULL,
		   *size = data ? strstr(data, "size:") : NULL;
	size_t header = offset ? strtoul(offset + strlen("offset:"), NULL, 10) : 0;

	if (!size || (header != 12 && header != 16))
		return error__new("%s/events/header_page has a layout that kperf does not know",
				  dir->root);
	*long_size = header - sizeof(u64);
	*page_size = header + strtoul(size + strlen("size:"), NULL, 10);
	return NULL;
}

struct error *ftrace_buffers__open(struct ftrace_buffers *buffers, const struct tracefs *dir,
				   const int_vec *cpus)
{
	size_t long_size = 0, page_size = 0;

	TRY(read_layout(dir, &long_size, &page_size));
	vec__for_each(cpu, cpus) {
		AUTO_FREE char *path =
			xasprintf("%s/per_cpu/cpu%d/trace_pipe_raw", dir->root, *cpu);
		int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		if (fd < 0)
			return error__system("cannot open %s", path);

		struct ftrace_buffer *buffer = xmalloc(sizeof(*buffer) + page_size);

		*buffer = (struct ftrace_buffer){
			fd, { .cpu = *cpu }, .long_size = long_size, .page_size = page_size
		};
		vec__push(&buffers->all, buffer);
	}
	return NULL;
}

/* Returns false at the end of the page. */
static bool take_record(struct ftrace_buffer *buffer)
{
	struct cursor *rest = &buffer->rest;

	while (rest->left && !rest->overrun) {
		struct record_header header;

		cursor__copy(rest, &header, sizeof(header));
		if (header.type == TYPE_PADDING && !header.delta)
			break;
		if (header.type >= TYPE_TIME_EXTEND) {
			u64 time = (u64)cursor__u32(rest) << DELTA_BITS | header.delta;

			buffer->time = header.type == TYPE_TIME_STAMP ? time : buffer->time + time;
			continue;
		}

		/* A size that follows the header counts itself. */
		bool size_follows = header.type == TYPE_SIZE_FOLLOWS || header.type == TYPE_PADDING;
		u64 size =
			size_follows ? cursor__u32(rest) - sizeof(u32) : header.type * sizeof(u32);

		buffer->time += header.delta;
		buffer->record = (struct raw_record){ buffer->time, buffer->record.cpu,
						      .bytes = cursor__take(rest, size) };
		if (header.type != TYPE_PADDING && !rest->overrun)
			return true;
	}
	rest->left = 0;
	return false;
}

/* Returns true if the page follows a loss, which is then the buffer's record. */
static bool start_page(struct ftrace_buffer *buffer, struct cursor page)
{
	u64 time = cursor__u64(&page), last = buffer->time;
	u32 size = (u32)cursor__number(&page, buffer->long_size);

	buffer->time = time;
	buffer->rest = cursor__take(&page, size & (PAGE_COUNTS_LOSS - 1));
	if (!(size & PAGE_FOLLOWS_LOSS))
		return false;
	buffer->record = (struct raw_record){
		last, buffer->record.cpu, .gap_end = max(time, 1),
		.lost = size & PAGE_COUNTS_LOSS ? cursor__number(&page, buffer->long_size) : 0
	};
	return true;
}

static struct error *advance(struct ftrace_buffer *buffer)
{
	while (!(buffer->has_record = take_record(buffer))) {
		if (buffer->rest.overrun)
			return error__new(
				"the trace buffer of CPU %d has a page that kperf cannot read",
				buffer->record.cpu);

		ssize_t size = read(buffer->fd, buffer->page, buffer->page_size);

		/* A CPU that has never been online has no buffer. */
		if (size < 0 && errno != EAGAIN && errno != ENODEV)
			return error__system("cannot read the trace buffer of CPU %d",
					     buffer->record.cpu);
		if (size <= 0)
			break;
		buffer->has_record = start_page(buffer, cursor__of(buffer->page, size));
		if (buffer->has_record)
			break;
	}
	return NULL;
}

static void sift_down(struct ftrace_buffers *buffers, size_t at)
{
	struct ftrace_buffer **heap = buffers->heap.items, *moved = heap[at];

	for (size_t child; (child = 2 * at + 1) < buffers->heap.len; at = child) {
		child += child + 1 < buffers->heap.len &&
			 heap[child + 1]->record.time < heap[child]->record.time;
		if (moved->record.time <= heap[child]->record.time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

static struct error *advance_top(struct ftrace_buffers *buffers)
{
	struct ftrace_buffer **heap = buffers->heap.items;

	if (!buffers->top_is_used)
		return NULL;
	buffers->top_is_used = false;
	TRY(advance(*heap));
	if (!(*heap)->has_record)
		*heap = heap[--buffers->heap.len];
	sift_down(buffers, 0);
	return NULL;
}

struct error *ftrace_buffers__refill(struct ftrace_buffers *buffers)
{
	TRY(advance_top(buffers));
	vec__for_each(buffer, &buffers->all) {
		if ((*buffer)->has_record)
			continue;
		TRY(advance(*buffer));
		if ((*buffer)->has_record)
			vec__push(&buffers->heap, *buffer);
	}
	for (size_t at = buffers->heap.len / 2; at--;)
		sift_down(buffers, at);
	return NULL;
}

struct error *ftrace_buffers__next(struct ftrace_buffers *buffers, u64 until,
				   const struct raw_record **record)
{
	TRY(advance_top(buffers));
	buffers->top_is_used = buffers->heap.len && buffers->heap.items[0]->record.time <= until;
	*record = buffers->top_is_used ? &buffers->heap.items[0]->record : NULL;
	return NULL;
}

void ftrace_buffers__close(struct ftrace_buffers *buffers)
{
	vec__for_each(buffer, &buffers->all) {
		close((*buffer)->fd);
		free(*buffer);
	}
	vec__free(&buffers->all);
	vec__free(&buffers->heap);
	buffers->top_is_used = false;
}
