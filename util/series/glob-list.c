// SPDX-License-Identifier: GPL-2.0-or-later
#include "series/glob-list.h"

#include "io/log.h"

struct error *glob_list__parse(struct glob_list *list, const char *option, const char *text)
{
	list->option = option;
	if (!text)
		return NULL;
	text__split_list(&list->arena, text, &list->globs);
	vec__resize(&list->has_matched, list->globs.len);
	return list->globs.len ? NULL : error__usage("%s names nothing", option);
}

bool glob_list__matches(struct glob_list *list, const char *name, bool is_path)
{
	bool found = !list->globs.len;

	vec__for_each(glob, &list->globs)
		if (streq(*glob, name) || glob__matches(*glob, name) ||
		    (is_path && glob__matches(*glob, path__base(name))))
			found = list->has_matched.items[glob - list->globs.items] = true;
	return found;
}

void glob_list__warn(const struct glob_list *list)
{
	vec__for_each(glob, &list->globs)
		if (!list->has_matched.items[glob - list->globs.items])
			log__warn("%s '%s' matched no recording", list->option, *glob);
}

void glob_list__free(struct glob_list *list)
{
	vec__free(&list->globs);
	vec__free(&list->has_matched);
	arena__free(&list->arena);
}
