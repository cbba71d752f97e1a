// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/string-scrub.h"

#include "data/records.h"
#include "data/sample.h"
#include "probe-fields/probe-field.h"
#include "probe-fields/probe-text.h"

void string_scrub__open(struct string_scrub *scrub, const struct selection *selection)
{
	vec__for_each(options, &selection->options) {
		const char *format = options->is_uprobe || options->labels ?
					     tracefs__read_event(&selection->tracefs, &scrub->arena,
								 options->tracepoint, "format") :
					     NULL;
		struct tracepoint *tracepoint =
			format ? tracepoint__parse(
					 "", probe_fields__rewrite(format, false, &scrub->arena),
					 sizeof(long), &scrub->arena) :
				 NULL;

		if (tracepoint && probe_text__any_is_counted(tracepoint))
			hashmap__set_pointer(&scrub->tracepoints,
					     options - selection->options.items, tracepoint);
	}
}

void string_scrub__apply(const struct string_scrub *scrub, const struct event_list *events,
			 struct buf *batch)
{
	struct cursor stream = cursor__of(batch->data, batch->len);
	struct record record;
	struct sample sample;

	while (scrub->tracepoints.len && record__read(&stream, events, &record)) {
		const struct tracepoint *tracepoint =
			record.type == PERF_RECORD_SAMPLE && record.event ?
				hashmap__get_pointer(&scrub->tracepoints, record.event->index) :
				NULL;

		if (tracepoint && sample__decode(&record, &sample) && sample.raw.left)
			probe_text__scrub(tracepoint, (u8 *)sample.raw.next, sample.raw.left);
	}
}

void string_scrub__close(struct string_scrub *scrub)
{
	hashmap__free(&scrub->tracepoints);
	arena__free(&scrub->arena);
}
