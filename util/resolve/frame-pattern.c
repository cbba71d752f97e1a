// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/frame-pattern.h"

struct error *frame_pattern__compile(struct frame_pattern *pattern, const char *option,
				     const char *text, enum frame_names names)
{
	char reason[128];

	if (!text)
		return NULL;
	if (!*text)
		return error__usage("%s takes a regular expression, and this one is empty", option);

	int failure = regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);

	if (failure) {
		regerror(failure, &pattern->regex, reason, sizeof(reason));
		return error__usage("%s takes a regular expression, not '%s': %s", option, text,
				    reason);
	}
	pattern->option = option;
	pattern->text = text;
	pattern->names = names;
	return NULL;
}

static bool matches_name(const struct frame_pattern *pattern, const char *name)
{
	return name && !regexec(&pattern->regex, name, 0, NULL, 0);
}

bool frame_pattern__matches(struct frame_pattern *pattern, struct locations *locations, u32 id)
{
	if (!pattern->text)
		return false;
	if (id >= pattern->by_location.len)
		vec__resize(&pattern->by_location, id + 1ULL);
	if (!pattern->by_location.items[id]) {
		const struct location *location = locations__resolve(locations, id);
		bool matches = matches_name(pattern, location->name) ||
			       (pattern->names == FUNCTION_AND_BINARY_NAMES &&
				matches_name(pattern, location->dso->short_name));

		pattern->by_location.items[id] = matches + 1;
		pattern->was_tried = true;
		pattern->has_matched |= matches;
	}
	return pattern->by_location.items[id] - 1;
}

ssize_t frame_pattern__find(struct frame_pattern *pattern, struct locations *locations,
			    const u32_vec *stack, bool innermost)
{
	for (size_t i = 0; pattern->text && i < stack->len; i++) {
		size_t at = innermost ? i : stack->len - 1 - i;

		if (frame_pattern__matches(pattern, locations, stack->items[at]))
			return (ssize_t)at;
	}
	return -1;
}

void frame_pattern__fork(struct frame_pattern *copy)
{
	copy->by_location = (typeof(copy->by_location)){};
}

void frame_pattern__join(struct frame_pattern *pattern, struct frame_pattern *fork)
{
	pattern->was_tried |= fork->was_tried;
	pattern->has_matched |= fork->has_matched;
	vec__free(&fork->by_location);
}

void frame_pattern__free(struct frame_pattern *pattern)
{
	if (pattern->text)
		regfree(&pattern->regex);
	vec__free(&pattern->by_location);
}
