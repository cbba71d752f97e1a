// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/tracing-data.h"

#include "data/tracing.h"
#include "synthesize/format-enums.h"

struct error *tracing_data__synthesize(const struct selection *selection, struct buf *out)
{
	const struct tracefs *tracefs = &selection->tracefs;
	AUTO_ARENA struct arena arena = {};
	struct tracing_source source = {};
	struct error *err = NULL;

	vec__for_each(event, &selection->events.all) {
		const char *name = selection->options.items[(*event)->index].tracepoint;
		const char *format =
			name ? tracefs__read_event(tracefs, &arena, name, "format") : NULL;

		if (format)
			vec__push(&source.tracepoints,
				  { arena__copy(&arena, name, strcspn(name, ":")), format,
				    selection->options.items[(*event)->index].labels });
		else if (name && !err)
			err = error__new("cannot read the format of '%s' in %s", name,
					 tracefs->root);
	}
	if (source.tracepoints.len && !err) {
		source.header_page = tracefs__read(tracefs, &arena, "events/header_page") ?: "";
		source.header_event = tracefs__read(tracefs, &arena, "events/header_event") ?: "";
		source.printk_formats = tracefs__read(tracefs, &arena, "printk_formats") ?: "";
		format_enums__resolve(&source, &arena);
		tracing__encode(&source, out);
	}
	vec__free(&source.tracepoints);
	return err;
}
