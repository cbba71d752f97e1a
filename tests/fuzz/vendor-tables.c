// SPDX-License-Identifier: GPL-2.0-or-later
/* A CPU maker's table: its JSON, the fields of its events, and the expressions of its metrics. */
#include "fuzz.h"
#include "metrics/expression.h"
#include "vendor/entry.h"

struct error *fuzz(struct cursor input)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_FREE char *text = fuzz__text(input);
	const struct expression *tree;
	struct json_value root;

	TRY(json_value__parse(text, strlen(text), &arena, &root));
	json_value__for_each(object, &root) {
		struct table_entry entry = { object, .path = "input" };

		if (table_entry__text(&entry, "EventName")) {
			struct vendor_event event = table_entry__to_event(&entry, &arena);

			assert(!event.terms != !event.problem);
		}
		if (table_entry__text(&entry, "MetricName"))
			TRY(expression__parse(table_entry__to_metric(&entry, &arena).expression,
					      &arena, &tree));
	}
	return NULL;
}
