// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/async-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "io/changed-files.h"
#include "output/stdout.h"

#define MIN_PARTS 8
/* The page cache takes whole large folios a third faster than writes that end within one. */
#define FILE_ALIGNMENT (256 << 10)

struct ready_parts {
	struct iovec pieces[ASYNC_WRITER_MAX_PARTS];
	int count;
	size_t size;
};

static struct written_part *part_of(struct async_writer *writer, u64 number)
{
	return &writer->parts[number % writer->part_count];
}

/* Returns false if it is better to wait for more. The functions down to write_ready() need the
 * lock. */
static bool find_ready(struct async_writer *writer, struct ready_parts *ready)
{
	size_t skipped = writer->first_offset;

	ready->size = ready->count = 0;
	for (u64 number = writer->first;
	     number < writer->limit && part_of(writer, number)->is_ready &&
	     number < writer->first + writer->part_count / 2;
	     number++, skipped = 0) {
		struct buf *text = &part_of(writer, number)->text;

		ready->pieces[ready->count++] =
			(struct iovec){ buf__string(text) + skipped, text->len - skipped };
		ready->size += text->len - skipped;
	}
	if (!ready->count || writer->position < 0 || writer->writes_all)
		return ready->count;

	size_t excess = (writer->position + ready->size) % FILE_ALIGNMENT;

	if (excess >= ready->size)
		return (size_t)ready->count == writer->part_count / 2;
	for (ready->size -= excess;
	     ready->count > 1 && excess >= ready->pieces[ready->count - 1].iov_len;)
		excess -= ready->pieces[--ready->count].iov_len;
	ready->pieces[ready->count - 1].iov_len -= excess;
	return true;
}

static void release_part(struct async_writer *writer, struct written_part *part)
{
	if (part->is_ready)
		vec__push(&writer->spare, part->text);
	*part = (struct written_part){};
}

static void release_parts(struct async_writer *writer, size_t written)
{
	if (writer->position >= 0)
		writer->position += (off_t)written;
	writer->first_offset += written;
	for (struct written_part *part;
	     writer->first < writer->limit && (part = part_of(writer, writer->first))->is_ready &&
	     part->text.len <= writer->first_offset;
	     writer->first++) {
		writer->first_offset -= part->text.len;
		release_part(writer, part);
	}
}

static struct error *write_some(const struct async_writer *writer, const struct ready_parts *ready,
				size_t *written)
{
	TRY(changed_files__check());
	/* If there is no room, the write says so. */
	if (writer->preallocates)
		fallocate(STDOUT_FILENO, FALLOC_FL_KEEP_SIZE, writer->position, (off_t)ready->size);

	ssize_t size = writev(STDOUT_FILENO, ready->pieces, ready->count);

	*written = max(size, 0);
	return size < 0 && errno != EINTR ? error__system("cannot write the output") : NULL;
}

static void write_ready(struct async_writer *writer)
{
	struct ready_parts ready;

	while (!writer->error && find_ready(writer, &ready)) {
		size_t written = 0;

		pthread_mutex_unlock(&writer->lock);

		struct error *err = write_some(writer, &ready, &written);

		mutex__lock(&writer->lock);
		writer->error = err;
		release_parts(writer, written);
		pthread_cond_broadcast(&writer->has_changed);
	}
}

static void drain(void *context)
{
	struct async_writer *writer = context;

	mutex__lock(&writer->lock);
	write_ready(writer);
	writer->is_writing = false;
	pthread_mutex_unlock(&writer->lock);
	pthread_cond_broadcast(&writer->has_changed);
}

static struct error *copy_error(const struct async_writer *writer)
{
	return writer->error ? error__coded(writer->error->code, "%s", writer->error->message) :
			       NULL;
}

static void start(struct async_writer *writer)
{
	size_t cpus = pool__cpu_count();
	struct statfs fs;
	struct stat st;

	writer->part_count = min(max(2 * cpus, MIN_PARTS), ASYNC_WRITER_MAX_PARTS);
	writer->limit = UINT64_MAX;
	writer->position = !fstat(STDOUT_FILENO, &st) && S_ISREG(st.st_mode) ? st.st_size : -1;
	/* ext4 would reserve each block by itself, which is a third of the time. btrfs would not
	 * compress. */
	writer->preallocates = writer->position >= 0 && !fstatfs(STDOUT_FILENO, &fs) &&
			       fs.f_type == EXT4_SUPER_MAGIC;
	/* With the default pipe size of 64 KiB, reader and writer mostly wait for each other. */
	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 4 * ASYNC_WRITER_BATCH);
}

/* Sets *@starts if the caller must have drain() run. */
static struct error *add_part(struct async_writer *writer, u64 number, struct buf *out,
			      bool is_last, bool *starts)
{
	struct ready_parts ready;

	mutex__lock(&writer->lock);
	if (!writer->part_count)
		start(writer);
	while (!writer->error && number < writer->limit &&
	       number >= writer->first + writer->part_count)
		pthread_cond_wait(&writer->has_changed, &writer->lock);

	struct error *err = copy_error(writer);

	if (!err && number < writer->limit) {
		*part_of(writer, number) = (struct written_part){ *out, true };
		*out = writer->spare.len ? writer->spare.items[--writer->spare.len] :
					   (struct buf){};
		writer->end = max(writer->end, number + 1);
		if (is_last)
			writer->limit = number + 1;
		pthread_cond_broadcast(&writer->has_changed);
	}
	out->len = 0;

	*starts = !err && !writer->is_writing && find_ready(writer, &ready);
	writer->is_writing |= *starts;
	pthread_mutex_unlock(&writer->lock);
	return err;
}

/* Every CPU is busy, and the text is in this one's cache. */
struct error *async_writer__send_part(struct async_writer *writer, u64 number, struct buf *out,
				      bool is_last)
{
	bool starts;

	TRY(add_part(writer, number, out, is_last, &starts));
	if (starts)
		drain(writer);
	return NULL;
}

static bool has_all_before(struct async_writer *writer, u64 number)
{
	for (u64 earlier = writer->first; earlier < number; earlier++)
		if (earlier == writer->first + writer->part_count ||
		    !part_of(writer, earlier)->is_ready)
			return false;
	return true;
}

struct error *async_writer__send_early(struct async_writer *writer, u64 number, struct buf *out)
{
	mutex__lock(&writer->lock);
	if (!writer->part_count)
		start(writer);
	while (!writer->error && number < writer->limit &&
	       (writer->is_writing || !has_all_before(writer, number)))
		pthread_cond_wait(&writer->has_changed, &writer->lock);
	if (!writer->error && number < writer->limit) {
		writer->is_writing = writer->writes_all = true;
		write_ready(writer);
		writer->position += writer->position < 0 ? 0 : (off_t)out->len;
		writer->error = writer->error ?: buf__flush(out);
		writer->is_writing = writer->writes_all = false;
		pthread_cond_broadcast(&writer->has_changed);
	}
	out->len = 0;

	struct error *err = copy_error(writer);

	pthread_mutex_unlock(&writer->lock);
	return err;
}

u64 async_writer__resume(struct async_writer *writer)
{
	mutex__lock(&writer->lock);
	while (writer->end > writer->limit)
		release_part(writer, part_of(writer, --writer->end));
	writer->limit = UINT64_MAX;
	pthread_mutex_unlock(&writer->lock);
	return writer->end;
}

struct error *async_writer__send(struct async_writer *writer, struct buf *out)
{
	bool starts;

	TRY(add_part(writer, async_writer__resume(writer), out, false, &starts));
	if (starts)
		pool__add(&writer->pool, drain, writer);
	return NULL;
}

struct error *async_writer__finish(struct async_writer *writer, struct buf *out)
{
	TRY(async_writer__send(writer, out));
	pool__close(&writer->pool);
	writer->writes_all = true;
	drain(writer);
	return take(writer->error);
}

void async_writer__close(struct async_writer *writer)
{
	pool__close(&writer->pool);
	error__free(writer->error);
	for (size_t i = 0; i < writer->part_count; i++)
		buf__free(&writer->parts[i].text);
	vec__for_each(text, &writer->spare)
		buf__free(text);
	vec__free(&writer->spare);
}
