// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/rewrite.h"

#include <unistd.h>

#include "io/changed-files.h"
#include "sys/signals.h"
#include "writer/writer.h"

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

/* The outermost frames are left out if the record would grow too large. */
static void add_joined(struct deferred_chains *chains, const struct record *record, struct buf *out)
{
	struct sample sample;
	bool is_sample = record->type == PERF_RECORD_SAMPLE && record->event &&
			 sample__decode(record, &sample);
	struct cursor stored = is_sample ? sample.callchain : (struct cursor){};

	if (!is_sample || !deferred_chains__join(chains, &sample)) {
		record__copy(record, out);
		return;
	}

	size_t start = record__start(out, record->type, record->misc);
	size_t before = stored.next - record->body.next, rest = record->body.left - stored.left;
	size_t room = UINT16_MAX - sizeof(struct perf_event_header) - ALIGN_UP(rest, sizeof(u64));
	u64 count = min(sample.callchain.left, room) / sizeof(u64);

	buf__add(out, record->body.next, before - sizeof(count));
	buf__u64(out, count);
	buf__add(out, sample.callchain.next, count * sizeof(u64));
	buf__add(out, stored.next + stored.left, rest - before);
	record__finish(out, start);
}

static struct error *add_with_chain(struct session *session, const struct record *record,
				    const record_editor_vec *editors, struct buf *round)
{
	AUTO_BUF struct buf edited = {};
	struct record next;

	if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		deferred_chains__advance(&session->deferred);
		return NULL;
	}
	TRY(add_record(record, editors, &edited));
	for (struct cursor rest = cursor__of(edited.data, edited.len);
	     record__read(&rest, &session->recording.events, &next);)
		add_joined(&session->deferred, &next, round);
	return NULL;
}

/* A perf that knows no deferred chains refuses an event that has these flags. */
static void clear_deferring(struct event_list *events)
{
	vec__for_each(event, &events->all)
		(*event)->attr.defer_callchain = (*event)->attr.defer_output = 0;
}

struct error *rewrite__recording(struct session *session, const struct buf *build_ids,
				 const record_editor_vec *editors, const char *output)
{
	struct recording *recording = &session->recording;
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
	deferred_chains__start(&session->deferred, recording);
	clear_deferring(&recording->events);
	TRY(writer__begin(&writer, &recording->events));
	if (writer.is_pipe)
		buf__add(&round, writer.features[FEATURE_BUILD_ID].data,
			 writer.features[FEATURE_BUILD_ID].len);
	merge__start(&merge, &recording->order, &recording->events);
	while (merge__next(&merge, &record)) {
		TRY(session->deferred.is_active ?
			    add_with_chain(session, &record, editors, &round) :
			    add_record(&record, editors, &round));
		if (round.len >= ROUND_SIZE)
			TRY(end_round(&writer, &round) ?: check_interruption(&signals, output));
	}
	TRY(end_round(&writer, &round));
	TRY(writer__finish(&writer));
	TRY(check_interruption(&signals, output));
	deferred_chains__warn(&session->deferred, recording);
	return writer__publish(&writer, false);
}
