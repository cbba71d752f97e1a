// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/rewrite.h"

#include <unistd.h>

#include "data/writer.h"
#include "io/changed-files.h"
#include "sys/signals.h"

#define ROUND_SIZE (1 << 20)

static void copy_features(const struct recording *recording, const struct buf *build_ids,
			  struct writer *writer)
{
	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		if (feature != FEATURE_BUILD_ID && feature != FEATURE_COMPRESSED &&
		    feature != FEATURE_DIRECTORY)
			buf__add(&writer->features[feature], recording->features[feature].next,
				 recording->features[feature].left);
	vec__for_each(build, &recording->build_ids)
		build_id_record__encode(&writer->features[FEATURE_BUILD_ID], build);
	buf__add(&writer->features[FEATURE_BUILD_ID], build_ids->data, build_ids->len);
}

static bool is_input(const struct recording *recording, const struct stat *st)
{
	return st->st_dev == recording->stat.st_dev && st->st_ino == recording->stat.st_ino;
}

static struct error *check_rotation(const struct recording *recording, const char *output)
{
	AUTO_FREE char *old = xasprintf("%s.old", output);
	AUTO_FREE char *data = xasprintf("%s/" DIRECTORY_DATA, old);
	struct stat st;

	if (file__exists(output) && (!stat(data, &st) || !lstat(old, &st)) &&
	    is_input(recording, &st))
		return error__new("the earlier %s would replace the input, %s; name another output",
				  output, old);
	return NULL;
}

/* A FIFO or a device is opened only once, when there is something to write. */
static struct error *check_output(const struct recording *recording, const char *output)
{
	GUARD(writer__close) struct writer writer = {};
	bool is_stdout = streq(output, "-");
	struct stat st;

	if (is_stdout && !fstat(STDOUT_FILENO, &st) && S_ISREG(st.st_mode) &&
	    is_input(recording, &st))
		return error__new("standard output is the input, %s; name the output with -o",
				  recording->path);
	if (is_stdout ? !isatty(STDOUT_FILENO) : !stat(output, &st) && !S_ISREG(st.st_mode))
		return NULL;
	TRY(writer__open(&writer, output));
	return writer.is_pipe ? NULL : check_rotation(recording, writer.name);
}

struct error *rewrite__check(const struct recording *recording, const char *output)
{
	if (recording->counts[RECORD_AUXTRACE])
		return error__new("%s has a hardware trace, which would be lost", recording->path);
	if (recording->is_foreign)
		return error__new(
			"%s is in the other byte order, which kperf reads but does not write",
			recording->path);
	return check_output(recording, output);
}

static struct error *check_interruption(const struct signals *signals, const char *output)
{
	return signals->held && signals__interruption(signals) ?
		       error__new("interrupted; %s was not written", output) :
		       NULL;
}

static struct error *end_round(struct writer *writer, struct buf *round)
{
	size_t size;

	record__finish(round, record__start(round, RECORD_FINISHED_ROUND, 0));
	size = round->len;
	round->len = 0;
	TRY(changed_files__check());
	return writer__add(writer, round->data, size);
}

static struct error *add_record(const struct record *record, const record_editor_vec *editors,
				struct buf *round)
{
	bool is_replaced = false;

	for (size_t i = 0; i < editors->len && !is_replaced; i++)
		TRY(editors->items[i].edit(editors->items[i].state, record, round, &is_replaced));
	if (!is_replaced)
		record__copy(record, round);
	return NULL;
}

struct error *rewrite__recording(struct recording *recording, const struct buf *build_ids,
				 const record_editor_vec *editors, const char *output)
{
	GUARD(signals__release) struct signals signals = {};
	GUARD(writer__close) struct writer writer = {};
	AUTO_MERGE struct merge merge = {};
	AUTO_BUF struct buf round = {};
	struct record record;

	TRY(writer__open(&writer, output));
	TRY(writer.is_pipe ? NULL : check_rotation(recording, writer.name));
	/*
	 * Block signals, so that the temporary file is removed and the rotation is not interrupted.
	 */
	TRY(writer.is_pipe ? NULL : signals__hold(&signals));
	copy_features(recording, build_ids, &writer);
	TRY(writer__begin(&writer, &recording->events));
	if (writer.is_pipe)
		buf__add(&round, writer.features[FEATURE_BUILD_ID].data,
			 writer.features[FEATURE_BUILD_ID].len);
	merge__start(&merge, &recording->order, &recording->events);
	while (merge__next(&merge, &record)) {
		TRY(add_record(&record, editors, &round));
		if (round.len >= ROUND_SIZE)
			TRY(end_round(&writer, &round) ?: check_interruption(&signals, output));
	}
	TRY(end_round(&writer, &round));
	TRY(writer__finish(&writer));
	TRY(check_interruption(&signals, output));
	return writer__publish(&writer, false);
}
