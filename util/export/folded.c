// SPDX-License-Identifier: GPL-2.0-or-later
/* A line for each stack: "thread;outermost;...;innermost weight". A state follows the thread. */
#include "export/formats.h"

struct folded_stacks {
	struct intern_table names;
	struct intern_table lines; /* lists of names */
	u64_vec weights;	   /* by line */
	u32_vec of_thread;
	u32 *of_location; /* plus one; each has a second entry, for Java threads */
};

static void folded_stacks__free(struct folded_stacks *folded)
{
	intern__free(&folded->names);
	intern__free(&folded->lines);
	vec__free(&folded->weights);
	vec__free(&folded->of_thread);
	free(folded->of_location);
}

/* Where the parameters start. Other brackets are part of a name: Go's receivers, and C++'s. */
static const char *end_of_name(const char *name)
{
	const char *receiver = strstr(name, ".("), *at = name;

	if (*name == '(' && !starts_with(name, "(anonymous namespace)"))
		at++;
	if (receiver && strstr(receiver, ")."))
		return name + strlen(name);
	while (*(at = strchrnul(at, '(')) && starts_with(at, "(anonymous namespace)"))
		at++;
	return at;
}

static u32 name_location(struct folded_stacks *folded, const struct location *location, bool java)
{
	AUTO_BUF struct buf whole = {}, text = {};

	if (location->name) {
		buf__puts(&whole, location->name);
	} else {
		buf__putc(&whole, '[');
		buf__text(&whole, location->dso->kind == DSO_UNKNOWN ?
					  "unknown" :
					  path__base(location->dso->key.path));
		buf__putc(&whole, ']');
	}

	const char *name = buf__string(&whole), *end = end_of_name(name);

	/* The JVM spells a class as Ljava/lang/String; */
	if (java && *name == 'L' && memchr(name, '/', end - name))
		name++;
	for (; name < end; name++)
		if (*name != '"' && *name != '\'')
			buf__putc(&text, *name == ';' ? ':' : *name);
	return intern__add_string(&folded->names, buf__string(&text));
}

static u32 name_thread(struct folded_stacks *folded, const char *name)
{
	AUTO_BUF struct buf text = {};

	for (; *name; name++)
		buf__putc(&text, *name == ';' ? ':' : *name == ' ' ? '_' : *name);
	return intern__add_string(&folded->names, buf__string(&text));
}

static u32 name_state(struct folded_stacks *folded, enum thread_state state)
{
	AUTO_FREE char *name = xasprintf("[%s]", thread_state__name(state));

	return intern__add_string(&folded->names, name);
}

static void fold(struct folded_stacks *folded, const struct profile *profile,
		 const struct profile_stack *stack, u32_vec *line)
{
	bool java = starts_with(profile->threads.items[stack->thread].name, "java");
	/* script prints no period for a tracepoint, so its hits are counted. */
	bool by_hit = profile__event(profile, stack->event)->attr.type == PERF_TYPE_TRACEPOINT;
	u32 id;

	line->len = 0;
	vec__push(line, folded->of_thread.items[stack->thread]);
	if (stack->state)
		vec__push(line, name_state(folded, stack->state));
	for (u32 i = stack->depth; i--;) {
		u32 *number = &folded->of_location[2 * (size_t)stack->frames[i] + java];

		if (!*number)
			*number = 1 + name_location(folded,
						    profile__location(profile, stack->frames[i]),
						    java);
		vec__push(line, *number - 1);
	}
	if (intern__insert(&folded->lines, line->items, line->len * sizeof(u32), &id))
		vec__push(&folded->weights, 0);
	folded->weights.items[id] += by_hit ? stack->weight.samples : stack->weight.period;
}

/* Compares as strcmp() would on the printed lines, without building them. */
static int compare_lines(const void *left, const void *right, void *context)
{
	const struct folded_stacks *folded = context;
	u32 a_id = *(const u32 *)left, b_id = *(const u32 *)right;
	const u32 *a = intern__get(&folded->lines, a_id), *b = intern__get(&folded->lines, b_id);
	size_t a_length = intern__size(&folded->lines, a_id) / sizeof(u32),
	       b_length = intern__size(&folded->lines, b_id) / sizeof(u32), at = 0;

	while (at < a_length && at < b_length && a[at] == b[at])
		at++;
	if (at == a_length || at == b_length)
		return compare(a_length, b_length);

	const u8 *x = intern__get(&folded->names, a[at]), *y = intern__get(&folded->names, b[at]);

	while (*x && *x == *y)
		x++, y++;
	return (*x ?: at + 1 < a_length ? ';' : 0) - (*y ?: at + 1 < b_length ? ';' : 0);
}

static void print_line(const struct folded_stacks *folded, u32 id, struct buf *out)
{
	const u32 *names = intern__get(&folded->lines, id);
	size_t length = intern__size(&folded->lines, id) / sizeof(u32);

	for (size_t i = 0; i < length; i++) {
		buf__add(out, intern__get(&folded->names, names[i]),
			 intern__size(&folded->names, names[i]));
		buf__putc(out, i + 1 < length ? ';' : ' ');
	}
	buf__printf(out, "%" PRIu64 "\n", folded->weights.items[id]);
}

void folded__write(const struct profile *profile, struct sink *sink)
{
	GUARD(folded_stacks__free) struct folded_stacks folded = {};
	AUTO_VEC u32_vec line = {}, order = {};
	const struct event *event = profile__first_event(profile);

	folded.of_location = xcalloc(profile->index_of.len + 1, 2 * sizeof(u32));
	vec__for_each(thread, &profile->threads)
		vec__push(&folded.of_thread, name_thread(&folded, thread->name));
	vec__for_each(stack, &profile->stacks)
		if (stack->event == event->index)
			fold(&folded, profile, stack, &line);
	for (u32 id = 0; id < folded.weights.len; id++)
		vec__push(&order, id);
	if (order.len)
		qsort_r(order.items, order.len, sizeof(u32), compare_lines, &folded);
	vec__for_each(id, &order) {
		print_line(&folded, *id, &sink->out);
		sink__flush_if_full(sink);
	}
}
