// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kmem/held.h"

#include "analysis/sort-keys.h"
#include "base/text.h"

u32 held_memory__add_stack(struct held_memory *held, u32 caller, const u32 *callers, size_t depth)
{
	const struct locations *locations = &held->analysis->session.locations;
	u32 id;

	held->frames.len = 0;
	vec__push(&held->frames, caller);
	for (size_t i = 0; i < depth && held->frames.len < held->options->max_stack &&
			   locations__dso(locations, callers[i])->level == 'k';
	     i++)
		vec__push(&held->frames, callers[i]);
	if (intern__insert(&held->stacks, held->frames.items, held->frames.len * sizeof(u32), &id))
		vec__push(&held->by_stack, { .id = id });
	held->by_stack.items[id].allocations++;
	return id;
}

/* The last time whose events count. */
static u64 end_time(const struct held_memory *held)
{
	const struct session *session = &held->analysis->session;
	u64 end = session->filter.times.len ? 0 : UINT64_MAX;

	vec__for_each(range, &session->filter.times)
		end = max(end, range->last);
	return end;
}

bool held_memory__is_certain(struct held_memory *held, u64 time)
{
	return analysis__is_whole(held->analysis, ANY_CPU, time, end_time(held));
}

void held_memory__add(struct held_memory *held, u32 stack, u64 bytes, u64 time)
{
	struct held_stack *totals = &held->by_stack.items[stack];

	totals->oldest = totals->held++ ? min(totals->oldest, time) : time;
	totals->bytes += bytes;
}

static u64 held_bytes(const void *row, int key UNUSED)
{
	return ((const struct held_stack *)row)->bytes;
}

static struct error *print_stack(struct held_memory *held, const struct held_stack *stack)
{
	struct session *session = &held->analysis->session;
	u64 age = min(end_time(held), session->recording.last_time) - stack->oldest;
	struct rows *rows = &held->analysis->rows;

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "bytes", stack->bytes, "\n%" PRIu64 " bytes", stack->bytes);
	ROWS_CELL(rows, "held", stack->held, " in %" PRIu64, stack->held);
	ROWS_CELL(rows, "allocations", stack->allocations, " of %" PRIu64 " allocation%s",
		  stack->allocations, plural(stack->allocations));
	ROWS_CELL(rows, "oldest_ns", age, ", held for up to %.3f s", (double)age / 1e9);
	ROWS_VALUE(rows, "untraced_frees", stack->reused);
	if (stack->reused)
		rows__label(rows, " (uncertain: %" PRIu64 " more were freed without an event)",
			    stack->reused);
	frames__print(&session->locations, intern__get(&held->stacks, stack->id),
		      intern__size(&held->stacks, stack->id) / sizeof(u32), "\t", rows);
	return rows__end_row(rows);
}

struct error *held_memory__print(struct held_memory *held, const char *allocator)
{
	struct rows *rows = &held->analysis->rows;
	u64 left = held->options->held_lines ?: UINT64_MAX, bytes = 0, count = 0;

	sort_keys__sort(ONE_SORT_KEY, held->by_stack.items, held->by_stack.len,
			sizeof(struct held_stack), held_bytes);
	vec__for_each(stack, &held->by_stack) {
		bytes += stack->bytes;
		count += stack->held;
	}
	rows__label(rows, "\nSTILL HELD (%s allocator)\n===========================\n", allocator);
	ROWS_CELL(rows, "held_bytes", bytes, "Total: %" PRIu64 " bytes", bytes);
	ROWS_CELL(rows, "held", count, " in %" PRIu64 " allocation%s\n", count, plural(count));
	rows__begin_table(rows, "held_by_stack");
	vec__for_each(stack, &held->by_stack) {
		if (!stack->held)
			continue;
		if (!left--) {
			rows__label(rows, "\n...\n");
			break;
		}
		TRY(print_stack(held, stack));
	}
	rows__end_table(rows);
	return NULL;
}

void held_memory__free(struct held_memory *held)
{
	intern__free(&held->stacks);
	vec__free(&held->by_stack);
	vec__free(&held->frames);
}

char *kmem__call_site(const struct held_memory *held, u32 id)
{
	struct locations *locations = &held->analysis->session.locations;
	const struct location *location = held->options->raw_addresses ?
						  locations__get(locations, id) :
						  locations__resolve(locations, id);
	AUTO_BUF struct buf text = {};

	if (held->options->raw_addresses)
		return xasprintf("%#" PRIx64, location->address);
	if (location->name)
		buf__printf(&text, "%s+%" PRIx64, location->name, location->offset);
	else
		buf__printf(&text, "%#" PRIx64, location->address);
	if (location->dso->kind == DSO_MODULE) {
		buf__putc(&text, ' ');
		buf__text(&text, location->dso->short_name);
	}
	return buf__detach(&text);
}
