// SPDX-License-Identifier: GPL-2.0-or-later
/* A line for each stack: "thread;outermost;...;innermost weight". A state follows the thread. */
#include "export/formats.h"

#include "export/chunks.h"
#include "export/sequences.h"

#define LINES_PER_CHUNK 1024

/*
 * A word is a name and what follows it: twice the name's id, plus one if it ends its line. Lines
 * are sequences of the words' ranks, which are in the order of strcmp() on the printed lines.
 */
struct folded_stacks {
	const struct profile *profile;
	struct intern_table names;
	u32_vec of_thread, of_location[2]; /* names; the second list is for Java threads */
	u32 of_state[THREAD_STATE_COUNT];
	u32_vec words, ranks; /* each by the other */
	sequence_vec lines;   /* one for each stack */
	struct arena arena;
	bool by_hit;
};

static void folded_stacks__free(struct folded_stacks *folded)
{
	intern__free(&folded->names);
	vec__free(&folded->of_thread);
	vec__free(&folded->of_location[0]);
	vec__free(&folded->of_location[1]);
	vec__free(&folded->words);
	vec__free(&folded->ranks);
	vec__free(&folded->lines);
	arena__free(&folded->arena);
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

static bool is_java(const struct profile_thread *thread)
{
	return starts_with(thread->name, "java");
}

static void name_locations(struct folded_stacks *folded, bool java)
{
	const struct profile *profile = folded->profile;
	AUTO_HASHMAP struct hashmap known = {}; /* by a function's name or a dso: the id plus one */

	vec__resize(&folded->of_location[java], profile->index_of.len);
	vec__for_each(id, &profile->locations) {
		const struct location *location = profile__location(profile, *id);
		uintptr_t key =
			location->name ? (uintptr_t)location->name : (uintptr_t)location->dso;
		u64 number = hashmap__get(&known, key);

		if (!number)
			hashmap__set(&known, key,
				     number = 1ULL + name_location(folded, location, java));
		folded->of_location[java].items[*id] = number - 1;
	}
}

static void name_all(struct folded_stacks *folded)
{
	vec__for_each(thread, &folded->profile->threads) {
		vec__push(&folded->of_thread, name_thread(folded, thread->name));
		if (!folded->of_location[is_java(thread)].len)
			name_locations(folded, is_java(thread));
	}
	for (enum thread_state state = THREAD_UNKNOWN + 1; state < THREAD_STATE_COUNT; state++)
		folded->of_state[state] = name_state(folded, state);
}

static int compare_words(const void *left, const void *right, void *names)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const u8 *x = intern__get(names, a / 2), *y = intern__get(names, b / 2);

	while (*x && *x == *y)
		x++, y++;
	return (*x ?: a % 2 ? 0 : ';') - (*y ?: b % 2 ? 0 : ';');
}

static void rank_words(struct folded_stacks *folded)
{
	for (u32 word = 0; word < 2 * intern__count(&folded->names); word++)
		vec__push(&folded->words, word);
	qsort_r(folded->words.items, folded->words.len, sizeof(u32), compare_words, &folded->names);
	vec__resize(&folded->ranks, folded->words.len);
	for (u32 rank = 0; rank < folded->words.len; rank++)
		folded->ranks.items[folded->words.items[rank]] = rank;
}

static void fold(const void *context, const struct sequence *line)
{
	const struct folded_stacks *folded = context;
	const struct profile_stack *stack = &folded->profile->stacks.items[line->index];
	const u32 *names =
		folded->of_location[is_java(&folded->profile->threads.items[stack->thread])].items;
	const u32 *ranks = folded->ranks.items;
	u32 *next = line->numbers;

	*next++ = ranks[(size_t)2 * folded->of_thread.items[stack->thread]];
	if (stack->state)
		*next++ = ranks[(size_t)2 * folded->of_state[stack->state]];
	for (u32 i = stack->depth; i--;)
		*next++ = ranks[(size_t)2 * names[stack->frames[i]] + !i];
}

static bool repeats_line(const struct folded_stacks *folded, size_t index)
{
	const struct sequence *line = &folded->lines.items[index];

	return index && index < folded->lines.len &&
	       sequence__shared(line - 1, line) == line->length;
}

/* Stacks that are now alike are one line, in the chunk that has the first of them. */
static void print_lines(const void *context, size_t at, size_t end, struct buf *out)
{
	const struct folded_stacks *folded = context;

	while (at < end && repeats_line(folded, at))
		at++;
	while (at < end) {
		const struct sequence *line = &folded->lines.items[at];
		u64 sum = 0;

		for (u32 i = 0; i < line->length; i++) {
			u32 word = folded->words.items[line->numbers[i]];

			buf__add(out, intern__get(&folded->names, word / 2),
				 intern__size(&folded->names, word / 2));
			buf__putc(out, word % 2 ? ' ' : ';');
		}
		do {
			struct weight weight =
				folded->profile->stacks.items[folded->lines.items[at++].index]
					.weight;

			sum += folded->by_hit ? weight.samples : weight.period;
		} while (repeats_line(folded, at));
		if (sum <= INT64_MAX)
			buf__decimal(out, (s64)sum, 0, ' ');
		else
			buf__printf(out, "%" PRIu64, sum);
		buf__putc(out, '\n');
	}
}

void folded__write(const struct profile *profile, struct sink *sink)
{
	GUARD(folded_stacks__free) struct folded_stacks folded = { .profile = profile };
	const struct event *event = profile__first_event(profile);

	if (!event)
		return;
	/* script prints no period for a tracepoint, so its hits are counted. */
	folded.by_hit = event->attr.type == PERF_TYPE_TRACEPOINT;
	name_all(&folded);
	rank_words(&folded);
	vec__for_each(stack, &profile->stacks)
		if (stack->event == event->index)
			vec__push(&folded.lines, { .length = stack->depth + (stack->state ? 2 : 1),
						   .index = stack - profile->stacks.items });
	sequences__fill(&folded.lines, &folded.arena, fold, &folded);
	sequences__sort(&folded.lines, folded.words.len - 1);
	chunks__write((struct chunks){ folded.lines.len, LINES_PER_CHUNK, print_lines, &folded },
		      sink);
}
