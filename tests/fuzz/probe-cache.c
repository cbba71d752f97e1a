// SPDX-License-Identifier: GPL-2.0-or-later
/* The probes file of a cache entry. What is written from it must read back the same. */
#include "cache/probe-file.h"
#include "fuzz.h"

static void split(const char *definition, bool is_uprobe)
{
	AUTO_ARENA struct arena arena = {};
	struct definition_parts parts;

	if (!definition__split(definition, is_uprobe, &arena, &parts))
		return;
	assert(parts.group && parts.event && parts.location && !!parts.path == is_uprobe);
	fuzz__touch(parts.arguments);
}

struct error *fuzz(struct cursor input)
{
	AUTO_PROBE_FILE struct probe_file file = {}, again = {};
	AUTO_BUF struct buf first = {}, second = {};
	AUTO_FREE char *text = fuzz__text(input);

	probe_file__parse(&file, text);
	vec__for_each(probe, &file.all) {
		vec__for_each(definition, &probe->definitions) {
			split(*definition, false);
			split(*definition, true);
		}
	}
	probe_file__format(&file, &first);

	AUTO_FREE char *written = xstrdup(buf__string(&first));

	probe_file__parse(&again, written);
	probe_file__format(&again, &second);
	assert(streq(buf__string(&first), buf__string(&second)));
	return NULL;
}
