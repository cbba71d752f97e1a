// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/definition.h"

#include "base/text.h"
#include "probe-fields/probe-label.h"
#include "probe/arguments/fields.h"

void probe_defs__free(struct probe_defs *defs)
{
	vec__free(&defs->all);
	arena__free(&defs->arena);
}

const char *probe_defs__labels(const struct probe_defs *defs, const struct probe_def *def,
			       struct arena *arena)
{
	const char *labels = def->labels ?: "";

	vec__for_each(site, &defs->all)
		if (*labels && site->event_number == def->event_number && !site->skipped &&
		    !streq(site->labels ?: "", labels))
			labels = probe_labels__common(labels, site->labels ?: "", arena);
	return labels;
}

size_t probe_defs__count_in_event(const struct probe_defs *defs, const struct probe_def *first)
{
	size_t count = 0;

	while (first + count <= vec__last(&defs->all) &&
	       first[count].event_number == first->event_number)
		count++;
	return count;
}

bool probe_def__defers(const struct probe_def *def)
{
	AUTO_FREE char *words = xstrdup(def->arguments);

	for (char *rest = words, *word; (word = text__next_word(&rest));)
		if (fields__deferred_fetch(word))
			return true;
	return false;
}

u32 probe_def__page_offset(const struct probe_def *def)
{
	return strtoull(def->location, NULL, 16) & PAGE_OFFSET_MASK;
}

char *probe_def__command(const struct probe_def *def, const char *group, const char *event,
			 const char *path)
{
	AUTO_BUF struct buf reserved = {};

	fields__reserve_deferred(def->arguments, &reserved);
	if (def->is_return && !def->is_uprobe)
		return xasprintf("r%u:%s/%s %s%s",
				 min(def->max_active ?: MAXACTIVE_MAX, MAXACTIVE_MAX), group, event,
				 def->location, buf__string(&reserved));
	return xasprintf("%c:%s/%s %s%s%s%s", def->is_return ? 'r' : 'p', group, event, path ?: "",
			 path ? ":" : "", def->location, buf__string(&reserved));
}
