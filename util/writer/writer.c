// SPDX-License-Identifier: GPL-2.0-or-later
#include "writer/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "data/features.h"
#include "data/records.h"
#include "io/interrupt.h"
#include "io/log.h"
#include "io/trust.h"
#include "writer/output-name.h"

#define READER_CHECK_US 10000

/* A blocking open() of a FIFO could not be interrupted, since the signals are blocked. */
static int open_stream(const char *path)
{
	struct stat st;
	int fd;

	while ((fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)) < 0 &&
	       errno == ENXIO && stat(path, &st) == 0 && S_ISFIFO(st.st_mode)) {
		if (interrupt__has_come())
			return errno = EINTR, -1;
		usleep(READER_CHECK_US);
	}
	if (fd >= 0)
		fcntl(fd, F_SETFL, 0);
	return fd;
}

struct error *writer__open(struct writer *writer, const char *path)
{
	bool is_stdout = streq(path, "-");
	struct stat st;

	if (is_stdout && isatty(STDOUT_FILENO))
		return error__new(
			"refusing to write a recording to a terminal; name a file with -o");
	TRY(is_stdout ? NULL : trust__check_output(path));
	if (!is_stdout &&
	    (stat(path, &st) || S_ISREG(st.st_mode) || output_name__is_directory(path)))
		return output_name__resolve(path, &writer->name) ?:
			       new_file__open(&writer->file, writer->name);
	if (is_stdout)
		trust__narrow_mode(STDOUT_FILENO, 0600, "the output");
	writer->is_pipe = true;
	writer->file.path = xstrdup(path);
	writer->file.fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : open_stream(path);
	return writer->file.fd < 0 ? error__system("cannot write %s", path) : NULL;
}

static void add_file_prologue(struct writer *writer, struct buf *out)
{
	struct file_header *header = &writer->header;
	u32 attr_size = event_list__attr_size(writer->events);
	u64 ids_offset = sizeof(*header);

	*header = (struct file_header){ PERF_MAGIC, sizeof(*header),
					.attr_size = attr_size + sizeof(struct file_section) };
	buf__fill(out, 0, sizeof(*header));
	vec__for_each(event, &writer->events->all)
		buf__add(out, (*event)->ids.items, (*event)->ids.len * sizeof(u64));
	header->attrs =
		(struct file_section){ out->len, writer->events->all.len * header->attr_size };
	vec__for_each(event, &writer->events->all) {
		struct file_section ids = { ids_offset, (*event)->ids.len * sizeof(u64) };

		event__add_attr(*event, attr_size, out);
		buf__add(out, &ids, sizeof(ids));
		ids_offset += ids.size;
	}
	buf__u64(out, EARLY_FEATURES_MAGIC);
	for (int feature = 0; feature < FEATURE_COUNT; feature++) {
		const struct buf *contents = &writer->features[feature];

		if (!contents->len)
			continue;
		buf__u64(out, feature);
		buf__u64(out, contents->len);
		buf__add(out, contents->data, contents->len);
		buf__fill(out, 0, -contents->len % 8);
	}
	buf__add(out, &(struct early_outcome){ EARLY_FEATURE_OUTCOME, sizeof(u64), 0 },
		 sizeof(struct early_outcome));
	header->data.offset = out->len;
	memcpy(out->data, header, sizeof(*header));
}

#define MAX_RECORD_BODY (UINT16_MAX - 256)
#define FEATURE_CPU_DOMAINS 32

static struct error *add_pipe_event(const struct event *event, u32 attr_size, struct buf *out)
{
	size_t start = record__start(out, RECORD_ATTR, 0);

	/* From a pipe, perf 6.1 reads an attr of its own size whatever the attr says. */
	attr_size = max(attr_size, PERF_ATTR_SIZE_VER7);
	if (attr_size + event->ids.len * sizeof(u64) > MAX_RECORD_BODY)
		return error__new(
			"%zu counters of one event are too many for a pipe; write to a file",
			event->ids.len);
	event__add_attr(event, attr_size, out);
	buf__add(out, event->ids.items, event->ids.len * sizeof(u64));
	record__finish(out, start);
	return NULL;
}

static void add_pipe_feature(int feature, const struct buf *contents, struct buf *out)
{
	size_t start = record__start(out, RECORD_FEATURE, 0);

	buf__u64(out, feature);
	buf__add(out, contents->data, contents->len);
	record__finish(out, start);
}

/*
 * perf 6 takes this feature for the end of them, whatever it holds, and fails on a higher one.
 * perf 7 reads it as the scheduler's domains of each CPU. If those were not recorded, none has any.
 */
static void add_pipe_domains(const struct writer *writer, struct buf *out)
{
	const struct buf *cpus = &writer->features[FEATURE_CPU_COUNT];
	const struct buf *recorded = &writer->features[FEATURE_CPU_DOMAINS];
	struct cursor counts = cursor__of(cpus->data, cpus->len);
	u32 online = (cursor__u32(&counts), cursor__u32(&counts));
	AUTO_BUF struct buf none = {};

	if (!online || online >= MAX_RECORD_BODY / sizeof(u64))
		return;
	buf__u64(&none, 0); /* the version of /proc/schedstat, and the most domains */
	for (u32 cpu = 0; cpu < online; cpu++) {
		buf__u32(&none, cpu);
		buf__u32(&none, 0);
	}
	add_pipe_feature(FEATURE_CPU_DOMAINS,
			 recorded->len && recorded->len < MAX_RECORD_BODY ? recorded : &none, out);
}

static struct error *add_pipe_prologue(const struct writer *writer, struct buf *out)
{
	const struct buf *tracing = &writer->features[FEATURE_TRACING_DATA];
	u32 attr_size = event_list__attr_size(writer->events);

	buf__u64(out, PERF_MAGIC);
	buf__u64(out, PIPE_HEADER_SIZE);
	vec__for_each(event, &writer->events->all)
		TRY(add_pipe_event(*event, attr_size, out));
	for (int feature = FEATURE_HOSTNAME; feature < FEATURE_CPU_DOMAINS; feature++)
		if (writer->features[feature].len &&
		    writer->features[feature].len < MAX_RECORD_BODY)
			add_pipe_feature(feature, &writer->features[feature], out);
	add_pipe_domains(writer, out);
	if (tracing->len) {
		size_t start = record__start(out, RECORD_TRACING_DATA, 0);

		buf__u32(out, ALIGN_UP(tracing->len, 8));
		record__finish(out, start);
		buf__add(out, tracing->data, tracing->len);
		buf__fill(out, 0, -tracing->len % 8);
	}
	vec__for_each(event, &writer->events->all) {
		size_t start = record__start(out, RECORD_EVENT_UPDATE, 0);

		buf__u64(out, UPDATE_NAME);
		buf__u64(out, (*event)->ids.len ? (*event)->ids.items[0] : 0);
		buf__add(out, (*event)->name, strnlen((*event)->name, MAX_RECORD_BODY));
		buf__putc(out, '\0');
		record__finish(out, start);
	}
	return NULL;
}

struct error *writer__begin(struct writer *writer, const struct event_list *events)
{
	AUTO_BUF struct buf out = {};

	writer->events = events;
	writer->features[FEATURE_EVENT_DESCRIPTIONS].len = writer->features[FEATURE_GROUPS].len = 0;
	feature__add_event_descriptions(&writer->features[FEATURE_EVENT_DESCRIPTIONS], events);
	feature__add_groups(&writer->features[FEATURE_GROUPS], events);
	/*
	 * Only the presence of this feature matters: perf then reports branches instead of samples.
	 */
	vec__for_each(event, &events->all)
		if (event__has(*event, PERF_SAMPLE_BRANCH_STACK) &&
		    !writer->features[FEATURE_BRANCH_STACK].len)
			buf__u64(&writer->features[FEATURE_BRANCH_STACK], 0);
	if (writer->is_pipe)
		TRY(add_pipe_prologue(writer, &out));
	else
		add_file_prologue(writer, &out);
	return writer__add(writer, out.data, out.len);
}

struct error *writer__publish(struct writer *writer, bool in_dir)
{
	if (writer->is_pipe)
		return NULL;
	TRY(output_name__publish(writer->name, &writer->file, in_dir));
	writer->is_published = true;
	writer->in_dir = in_dir;
	return NULL;
}

void writer__set_outcome(const struct writer *writer, u64 flags)
{
	if (flags && writer->is_published &&
	    pwrite(writer->file.fd, &flags, sizeof(flags),
		   (off_t)(writer->header.data.offset - sizeof(flags))) < 0)
		log__debug("Cannot note in %s how the run ended: %s", writer->name,
			   strerror(errno));
}

struct error *writer__stamp(const struct writer *writer, char **name)
{
	/* Files that follow each other within a hundredth of a second must not get one name. */
	for (;; usleep(10000)) {
		AUTO_FREE char *stamp = clock__timestamp();

		free(*name);
		*name = xasprintf("%s.%s", writer->file.path, stamp);
		if (!file__exists(*name))
			return rename(writer->file.path, *name) ?
				       error__system("cannot create %s", *name) :
				       NULL;
	}
}

void writer__use_queue(struct writer *writer, size_t depth)
{
	if (!writer->is_pipe)
		writer->queue =
			(struct write_queue){ writer->file.fd, writer->name, .depth = depth };
}

struct error *writer__add(struct writer *writer, const void *records, size_t size)
{
	TRY(writer->backlog ? backlog__add(writer->backlog, records, size) :
	    writer->queue.depth ?
			      write_queue__add(&writer->queue, records, size) :
			      file__write_all(writer->file.fd, records, size, writer->file.path));
	writer->size += size;
	return NULL;
}

struct error *writer__finish(struct writer *writer)
{
	struct file_header *header = &writer->header;
	AUTO_BUF struct buf table = {}, contents = {};
	u64 data_end = writer->size, offset = data_end;

	if (writer->is_pipe)
		return NULL;
	TRY(write_queue__flush(&writer->queue));
	write_queue__close(&writer->queue);
	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		offset += writer->features[feature].len ? sizeof(struct file_section) : 0;
	for (int feature = 0; feature < FEATURE_COUNT; feature++) {
		const struct buf *bytes = &writer->features[feature];

		if (!bytes->len)
			continue;
		header->features[feature / 64] |= 1ULL << feature % 64;
		buf__u64(&table, offset + contents.len);
		buf__u64(&table, bytes->len);
		buf__add(&contents, bytes->data, bytes->len);
	}
	buf__add(&table, contents.data, contents.len);
	/* The header goes first, so that half-written features are never taken for records. */
	header->data.size = data_end - header->data.offset;
	if (pwrite(writer->file.fd, header, sizeof(*header), 0) != sizeof(*header))
		return error__system("cannot write %s", writer->file.path);
	TRY(writer__add(writer, table.data, table.len));
	/* NFS reports a failed write at close(), of any descriptor. */
	if (close(dup(writer->file.fd)))
		return error__system("cannot write %s", writer->file.path);
	return writer->is_published ?
		       output_name__reclaim(writer->name, writer->file.fd, writer->in_dir) :
		       NULL;
}

void writer__close(struct writer *writer)
{
	write_queue__close(&writer->queue);
	new_file__close(&writer->file);
	free(writer->name);
	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		buf__free(&writer->features[feature]);
	*writer = (struct writer){};
}
