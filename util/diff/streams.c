// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/streams.h"

#include "data/branch.h"
#include "replay/replay.h"
#include "resolve/source.h"

#define HOT_STREAMS 5
#define WIDTH 35 /* of a side */

struct stream {
	u32 event, id; /* the id is that of its key */
	u32 length;    /* how many lines it has */
	u64 hits, cycles;
	const char *lines; /* each with its terminator */
	size_t size;	   /* of those */
	double share;
};

typedef VEC(struct stream) stream_vec;

struct stream_reader {
	struct session session;
	weight_vec totals; /* by event */
	struct intern_table paths, texts;
	stream_vec by_path; /* a key is the event, and then the locations */
	stream_vec streams; /* a key is the event, and then the lines */
	VEC(struct branch) branches;
	u32_vec key;
};

static void stream_reader__free(struct stream_reader *reader)
{
	vec__free(&reader->key);
	vec__free(&reader->branches);
	vec__free(&reader->streams);
	vec__free(&reader->by_path);
	intern__free(&reader->texts);
	intern__free(&reader->paths);
	vec__free(&reader->totals);
	session__close(&reader->session);
}

/* How many of the @left branches at @rest go once more round a loop that ends @kept; or 0. */
static size_t repeated_length(const struct branch *kept, size_t count, const struct branch *rest,
			      size_t left)
{
	for (size_t length = 1; length <= count; length++) {
		const struct branch *loop = kept + count - length;
		size_t same = 0, wanted = min(length, left);

		while (same < wanted && loop[same].from == rest[same].from &&
		       loop[same].to == rest[same].to)
			same++;
		if (same == wanted)
			return same;
	}
	return 0;
}

static size_t fold_loops(struct branch *branches, size_t count)
{
	size_t kept = 0;

	for (size_t next = 0; next < count;) {
		size_t repeated = repeated_length(branches, kept, branches + next, count - next);

		next += repeated;
		if (!repeated)
			branches[kept++] = branches[next++];
	}
	return kept;
}

static bool has_history(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_BRANCH_STACK) &&
	       !(event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

static struct error *add_sample(void *state, const struct hit *hit)
{
	struct stream_reader *reader = state;
	struct resolver *resolver = &reader->session.resolver;
	u32 event = hit->sample.event->index, id;
	struct cursor entries = hit->sample.branches;
	u64 cycles = 0;

	reader->branches.len = reader->key.len = 0;
	for (struct branch branch; branch__next(&entries, &branch);)
		if (branch.from || branch.to)
			vec__push(&reader->branches, branch);
	if (!reader->branches.len || !has_history(hit->sample.event))
		return NULL;
	locations__resolve(&reader->session.locations, hit->location); /* for the closing note */
	reader->branches.len = fold_loops(reader->branches.items, reader->branches.len);
	vec__push(&reader->key, event);
	vec__for_each(branch, &reader->branches) {
		vec__push(&reader->key,
			  resolver__locate_anywhere(resolver, &hit->sample, branch->to));
		vec__push(&reader->key,
			  resolver__locate_anywhere(resolver, &hit->sample, branch->from));
		cycles += branch->cycles;
	}
	if (intern__insert(&reader->paths, reader->key.items, reader->key.len * sizeof(u32), &id))
		vec__push(&reader->by_path, { event, id, .length = reader->key.len - 1 });
	reader->by_path.items[id].hits++;
	reader->by_path.items[id].cycles += cycles;
	return NULL;
}

static void describe(struct stream_reader *reader, const struct stream *path, struct buf *text)
{
	struct locations *locations = &reader->session.locations;
	const char *key = intern__get(&reader->paths, path->id);

	for (u32 i = 1, id; i <= path->length; i++) {
		memcpy(&id, key + i * sizeof(id), sizeof(id));

		const char *name = locations__resolve(locations, id)->name;

		if (name)
			buf__printf(text, "%s ", name);
		locations__describe_source(locations, id, text);
		buf__putc(text, '\0');
	}
}

static int compare_hits(const void *left, const void *right)
{
	const struct stream *a = left, *b = right;

	return compare(b->hits, a->hits) ?: compare(a->id, b->id);
}

/* Paths through the same lines are one stream. */
static void merge_paths(struct stream_reader *reader)
{
	AUTO_BUF struct buf text = {};
	u32 id;

	vec__resize(&reader->totals, reader->session.recording.events.all.len);
	vec__for_each(path, &reader->by_path) {
		text.len = 0;
		buf__u32(&text, path->event);
		describe(reader, path, &text);
		if (intern__insert(&reader->texts, text.data, text.len, &id))
			vec__push(&reader->streams,
				  { path->event, id, path->length,
				    .lines = (const char *)intern__get(&reader->texts, id) +
					     sizeof(u32),
				    .size = text.len - sizeof(u32) });
		reader->streams.items[id].hits += path->hits;
		reader->streams.items[id].cycles += path->cycles;
		reader->totals.items[path->event].samples += path->hits;
	}
	vec__for_each(stream, &reader->streams)
		stream->share =
			percent_of(stream->hits, reader->totals.items[stream->event].samples);
	vec__sort(&reader->streams, compare_hits);
}

static struct error *read_streams(struct stream_reader *reader, const struct session_options *input)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = add_sample }, {} };
	struct session *session = &reader->session;
	const struct recording *recording = &session->recording;

	TRY(session__open(session, input));
	TRY(replay__run(session, (struct consumer){ reader, handlers, .needs = NEEDS_SYMBOLS }));
	if (!reader->by_path.len)
		return error__new("%s has no samples with a branch stack%s. Record with -b.",
				  recording->path, session->filter.is_active ? " that match" : "");
	merge_paths(reader);
	session__warn_of_losses(session);
	return session__finish(session);
}

/* Either text may be NULL. */
static void print_line(const char *old, const char *new, struct buf *out)
{
	buf__printf(out, "%*s", WIDTH, old ?: "");
	if (new)
		buf__printf(out, "\t%*s", WIDTH, new);
	buf__putc(out, '\n');
}

static char *figures_of(const struct stream *stream)
{
	return stream ? xasprintf("cycles: %" PRIu64 ", hits: %.2f%%",
				  stream->cycles / stream->hits, stream->share) :
			NULL;
}

/* Either stream may be NULL. */
static void print_streams(const struct stream *old, const struct stream *new, int number,
			  struct buf *out)
{
	static const char rule[] = "---------------------------";
	AUTO_FREE char *before = figures_of(old);
	AUTO_FREE char *after = figures_of(new);
	const struct stream *stream = old ?: new;
	const char *line = stream->lines;

	buf__printf(out, "\nhot chain %s%d:\n", old && new ? "pair " : "", number);
	print_line(before, after, out);
	print_line(old ? rule + !new : NULL, new ? rule + 1 : NULL, out);
	for (u32 i = 0; i < stream->length; i++, line += strlen(line) + 1)
		print_line(old ? line : NULL, new ? line : NULL, out);
}

static const struct stream *find_same(const stream_vec *streams, const struct stream *wanted)
{
	vec__for_each(stream, streams)
		if (stream->size == wanted->size &&
		    !memcmp(stream->lines, wanted->lines, stream->size))
			return stream;
	return NULL;
}

static void print_event(const struct stream_reader *readers, const struct event_pair *pair,
			struct buf *out)
{
	AUTO_VEC stream_vec old = {}, new = {};
	stream_vec *hot[] = { &old, &new };
	int number = 0;

	for (int side = 0; side < SIDE_COUNT; side++)
		vec__for_each(stream, &readers[side].streams)
			if (stream->event == pair->events[side] && hot[side]->len < HOT_STREAMS)
				vec__push(hot[side], *stream);
	buf__puts(out, "[ Matched hot streams ]\n");
	vec__for_each(stream, &old)
		if (find_same(&new, stream))
			print_streams(stream, find_same(&new, stream), ++number, out);
	for (int side = 0; side < SIDE_COUNT; side++) {
		buf__printf(out, "\n[ Hot streams in %s perf data only ]\n", side ? "new" : "old");
		number = 0;
		vec__for_each(stream, hot[side])
			if (!find_same(hot[!side], stream))
				print_streams(side ? NULL : stream, side ? stream : NULL, ++number,
					      out);
	}
}

static struct error *compare_sides(struct stream_reader *readers,
				   const struct session_options *inputs, struct buf *out)
{
	struct pairing_side sides[SIDE_COUNT];
	AUTO_VEC event_pair_vec pairs = {};

	for (int side = 0; side < SIDE_COUNT; side++) {
		const struct recording *recording = &readers[side].session.recording;

		TRY(read_streams(&readers[side], &inputs[side]));
		sides[side] = (struct pairing_side){ recording->path, &recording->events,
						     &readers[side].totals };
	}
	TRY(event_pairs__make(&pairs, sides, true));
	vec__for_each(pair, &pairs) {
		if (pairs.len > 1) {
			buf__puts(out, pair == pairs.items ? "# Event '" : "\n# Event '");
			buf__text(out, sides->events->all.items[pair->events[SIDE_OLD]]->name);
			buf__puts(out, "'\n");
		}
		print_event(readers, pair, out);
	}
	return NULL;
}

struct error *streams__compare(const struct session_options *inputs, struct buf *out)
{
	struct stream_reader readers[SIDE_COUNT] = {};
	struct error *err = compare_sides(readers, inputs, out);

	for (int side = 0; side < SIDE_COUNT; side++)
		stream_reader__free(&readers[side]);
	return err;
}
