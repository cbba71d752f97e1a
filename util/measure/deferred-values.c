// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/deferred-values.h"

#include <time.h>

#include "data/records.h"
#include "data/sample.h"
#include "filter/field-filter.h"
#include "probe/arguments/fields.h"

#define RING_SIZE (16 << 20)
#define MAX_SAMPLE_DELAY 10000000000ULL /* nanoseconds from a hit to its sample */
#define COMMON_PID_OFFSET 4
#define RECORD_MAX 65528
#define NEEDS_PROGRAM \
	"a parameter at a return, or a value behind 'current' or behind a pointer in the memory of a 32-bit program, is read by a BPF program"

typedef VEC(struct value_piece *) piece_vec;

/* The kernel's filter would see only the room that is kept for a deferred value. */
static bool filters_deferred(const char *filter, const struct probe_def *sites, size_t count)
{
	for (const struct probe_def *site = sites; filter && site < sites + count; site++) {
		AUTO_FREE char *words = xstrdup(site->arguments);

		for (char *rest = words, *word; (word = text__next_word(&rest));)
			if (fields__deferred_fetch(word) &&
			    field_filter__reads(filter, strsep(&word, "=")))
				return true;
	}
	return false;
}

struct error *deferred_values__check_filter(const struct event_options *options,
					    const struct probe_def *sites, size_t count)
{
	if (!filters_deferred(options->filter, sites, count))
		return NULL;
	return error__new("cannot filter the count of the probe %s: " NEEDS_PROGRAM
			  ", which the kernel's filter cannot see; use kperf record or kperf trace",
			  sites->description);
}

static struct error *take_filter(struct deferred_event *event, struct event_options *options,
				 const char *format, struct arena *arena)
{
	const struct tracepoint *tracepoint = tracepoint__parse("", format, sizeof(long), arena);
	const char *filter = take(options->filter);

	return tracepoint ? filter_match__compile(tracepoint, filter, arena, &event->filter) :
			    error__new("the event's format cannot be read");
}

static struct error *load(struct deferred_values *values, struct selection *selection,
			  struct event_options *options, const struct probe_def *sites,
			  size_t count)
{
	struct deferred_event *event = *vec__push(&values->events, xcalloc(1, sizeof(*event)));
	const char *format = tracefs__read_event(&selection->tracefs, &selection->arena,
						 options->tracepoint, "format");

	event->program = (struct fetch_program){ options - selection->options.items,
						 .entry = hashmap__get_pointer(&values->entries,
									       sites->point) };
	options->program = &event->program.fd;
	selection->deferred = values;
	if (filters_deferred(options->filter, sites, count))
		TRY(error__prefix(take_filter(event, options, format ?: "", &selection->arena),
				  "cannot filter the probe %s", sites->description));

	struct error *err = values->ring.size ? NULL : ringbuf__open(&values->ring, RING_SIZE);

	err = err   ?:
		      fetch_program__load(&event->program, sites, count, format ?: "",
					  values->ring.fd);
	return error__prefix(err, "%s, " NEEDS_PROGRAM, sites->description);
}

static struct error *load_entry(struct deferred_values *values, struct selection *selection,
				struct event_options *options, const struct probe_def *sites,
				size_t count)
{
	struct entry_values *entry = hashmap__get_pointer(&values->entries, sites->point);
	const char *text = tracefs__read_event(&selection->tracefs, &selection->arena,
					       options->tracepoint, "format");
	const struct tracepoint *format =
		tracepoint__parse("", text ?: "", sizeof(long), &selection->arena);
	int *program = arena__alloc(&selection->arena, sizeof(*program));

	if (!format)
		return error__new("the event's format cannot be read");
	if (!entry) {
		hashmap__set_pointer(&values->entries, sites->point,
				     entry = xcalloc(1, sizeof(*entry)));
		TRY(entry_values__open(entry, format));
	}
	options->program = program;
	options->has_no_stack = true;
	return entry_values__load_program(entry, sites, count, program, &options->prefault_program);
}

struct error *deferred_values__add(struct deferred_values *values, struct selection *selection,
				   struct event_options *options, const struct probe_def *sites,
				   size_t count)
{
	if (sites->saves_parameters)
		return error__prefix(load_entry(values, selection, options, sites, count),
				     "%s, " NEEDS_PROGRAM, sites->description);
	for (const struct probe_def *site = sites; site < sites + count; site++)
		if (!site->skipped && probe_def__defers(site))
			return load(values, selection, options, sites, count);
	return NULL;
}

struct error *deferred_values__adapt(const struct deferred_values *values,
				     struct sampling *sampling)
{
	if (!values->events.len)
		return NULL;
	if (sampling->overwrite)
		return error__new(
			NEEDS_PROGRAM
			", whose values cannot wait for a snapshot; record without --overwrite");
	if (sampling->has_clock && sampling->clock != CLOCK_MONOTONIC)
		return error__new(NEEDS_PROGRAM ", which needs the monotonic clock; leave out -k");
	sampling->has_clock = true;
	sampling->clock = CLOCK_MONOTONIC;
	return NULL;
}

static struct deferred_event *find_event(const struct deferred_values *values,
					 const struct event *event)
{
	vec__for_each(deferred, &values->events)
		if (event && (*deferred)->program.event == event->index)
			return *deferred;
	return NULL;
}

static size_t piece_size(const struct value_piece *piece)
{
	return sizeof(*piece) + (piece->size + 7ULL) / 8 * 8;
}

static int compare_threads(const struct value_piece *a, const struct value_piece *b)
{
	return compare(a->event, b->event) ?: compare(a->tid, b->tid);
}

static int compare_hits(const struct value_piece *a, const struct value_piece *b)
{
	return compare_threads(a, b) ?: compare(a->time, b->time);
}

static int compare_pieces(const void *left, const void *right)
{
	const struct value_piece *const *a = left, *const *b = right;

	return compare_hits(*a, *b) ?: compare(*a, *b);
}

/* How many of the sorted @pieces are of hits up to @wanted. */
static size_t count_up_to(const piece_vec *pieces, const struct value_piece *wanted)
{
	return partition_point(i, pieces->len, compare_hits(pieces->items[i], wanted) <= 0);
}

/* A string follows the fixed fields. Its __data_loc field holds its size and offset. */
static void put_string(const struct value_piece *piece, size_t limit, struct buf *raw)
{
	u32 field = 0;

	if (piece->kind == PIECE_STRING_CONTINUED) {
		memcpy(&field, raw->data + piece->offset, sizeof(field));
		if (!field)
			return;
		raw->len--;
	}

	size_t start = field ? field & UINT16_MAX : raw->len;

	buf__add(raw, piece->bytes, piece->size);
	if (!piece->size || raw->len > limit)
		raw->len = start;
	field = raw->len > start ? (raw->len - start) << 16 | start : 0;
	memcpy(raw->data + piece->offset, &field, sizeof(field));
}

/*
 * A thread's hits and samples alternate, and a hit whose values were not written has no sample. So
 * a sample's values are those of the thread's last hit before it. Returns false if that is in
 * doubt.
 */
static bool put_values(const piece_vec *pieces, const struct sample *sample, size_t limit,
		       struct buf *raw)
{
	struct cursor pid = cursor__slice(sample->raw, COMMON_PID_OFFSET, sizeof(u32));
	struct value_piece wanted = { sample->time, cursor__u32(&pid) ?: ~(u32)sample->cpu,
				      .event = sample->event->index };
	size_t end = count_up_to(pieces, &wanted), first = end;
	const struct value_piece *last = end ? pieces->items[end - 1] : NULL;

	if (!last || compare_threads(last, &wanted) || last->time == sample->time)
		return false;
	while (first && !compare_hits(pieces->items[first - 1], last))
		first--;
	for (size_t i = first; i < end; i++) {
		const struct value_piece *piece = pieces->items[i];

		if (piece->offset + (piece->kind == PIECE_BYTES ? piece->size : sizeof(u32)) >
		    sample->raw.left)
			return false;
		if (piece->kind == PIECE_BYTES)
			memcpy(raw->data + piece->offset, piece->bytes, piece->size);
		else
			put_string(piece, limit, raw);
	}
	return true;
}

/* Appends the record if it passes @filter. Returns false if it lacks values. @raw is for scratch.
 */
static bool add_sample(const piece_vec *pieces, const struct filter_node *filter,
		       const struct record *record, struct buf *raw, struct buf *out)
{
	const struct cursor *body = &record->body;
	size_t room = RECORD_MAX - sizeof(struct perf_event_header) - body->left;
	struct sample sample;

	if (!sample__decode(record, &sample) || !sample.raw.left)
		return false;
	raw->len = 0;
	buf__add(raw, sample.raw.next, sample.raw.left);
	if (!put_values(pieces, &sample, sample.raw.left + room, raw))
		return false;
	if (filter && !filter_match__holds(filter, cursor__of(raw->data, raw->len)))
		return true;
	buf__fill(raw, 0, (sample.raw.left - raw->len) % 8);

	size_t before = sample.raw.next - body->next, after = before + sample.raw.left;
	size_t start = record__start(out, record->type, record->misc);

	buf__add(out, body->next, before - sizeof(u32));
	buf__u32(out, raw->len);
	buf__add(out, raw->data, raw->len);
	buf__add(out, body->next + after, body->left - after);
	record__finish(out, start);
	return true;
}

/*
 * Once a thread's next hit has been seen, the sample of its previous hit is in a ring buffer, and
 * so in the next batch at the latest. A hit is never dropped before an earlier one of its thread.
 */
static void drop_used_pieces(struct deferred_values *values, const piece_vec *pieces, u64 now)
{
	struct buf kept = {};

	vec__for_each(item, pieces) {
		struct value_piece *piece = *item;
		struct value_piece end = { UINT64_MAX, piece->tid, .event = piece->event };

		if (piece->is_consumed || piece->time + MAX_SAMPLE_DELAY < now)
			continue;
		piece->is_consumed =
			pieces->items[count_up_to(pieces, &end) - 1]->time != piece->time;
		buf__add(&kept, piece, piece_size(piece));
	}
	buf__free(&values->pieces);
	values->pieces = kept;
}

void deferred_values__fill(struct deferred_values *values, const struct event_list *events,
			   struct buf *batch)
{
	AUTO_BUF struct buf drained = *batch, raw = {};
	AUTO_VEC piece_vec pieces = {};
	struct cursor stream = cursor__of(drained.data, drained.len);
	struct record record;
	u64 earliest = UINT64_MAX;

	ringbuf__drain(&values->ring, &values->pieces);
	for (size_t at = 0; at < values->pieces.len; at += piece_size(*vec__last(&pieces)))
		vec__push(&pieces, (void *)(values->pieces.data + at));
	vec__sort(&pieces, compare_pieces);
	*batch = (struct buf){};
	for (const u8 *start = stream.next; record__read(&stream, events, &record);
	     start = stream.next) {
		struct deferred_event *event =
			record.type == PERF_RECORD_SAMPLE ? find_event(values, record.event) : NULL;

		if (event)
			event->unmatched +=
				!add_sample(&pieces, event->filter, &record, &raw, batch);
		else
			buf__add(batch, start, stream.next - start);
		earliest = min(earliest, record.time);
	}
	drop_used_pieces(values, &pieces, drained.len ? earliest : 0);
}

u64 deferred_values__lost(const struct deferred_values *values, const struct event *event)
{
	const struct deferred_event *deferred = find_event(values, event);

	return deferred ? deferred->unmatched + fetch_program__dropped(&deferred->program) : 0;
}

void deferred_values__close(struct deferred_values *values)
{
	vec__for_each(event, &values->events) {
		fetch_program__close(&(*event)->program);
		free(*event);
	}
	vec__free(&values->events);
	hashmap__for_each(entry, &values->entries) {
		entry_values__close(entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&values->entries);
	ringbuf__close(&values->ring);
	buf__free(&values->pieces);
}
