// SPDX-License-Identifier: GPL-2.0-or-later
/* Mappings over time, and resolving addresses in any order and on several threads. */
#include "unit.h"

#include "base/text.h"
#include "own-process.h"
#include "resolve/source.h"
#include "resolve/unwinder.h"

#define ADDRESSES 256
#define CHANGES 300
#define THREADS 4
#define SAMPLES 4000

TEST(an_address_space_agrees_with_an_array_in_every_generation)
{
	static u64 offsets[CHANGES][ADDRESSES], generations[CHANGES];
	struct map_history history = {};
	struct address_space space = {};

	for (u64 seed = 1, step = 1; step < CHANGES; step++) {
		u64 start = next_random(&seed) % 224, end = start + 1 + next_random(&seed) % 32;
		u64 offset = step % 3 ? step << 8 : 0;

		if (offset)
			address_space__map(&space, &history,
					   (struct map){ .start = start, end, offset, NULL });
		else
			address_space__unmap(&space, &history, start, end);
		generations[step] = history.generation;
		for (u64 at = 0; at < ADDRESSES; at++)
			offsets[step][at] = at < start || at >= end ? offsets[step - 1][at] :
					    offset		    ? offset + at - start :
								      0;
	}
	for (u64 step = 0; step < CHANGES; step++) {
		if (step == CHANGES - 1)
			map_history__clear(&history);
		for (u64 at = 0; at < ADDRESSES; at++) {
			const struct map *map =
				address_space__find_at(&space, at, generations[step]);

			assert_int_equal(map ? map->offset + at - map->start : 0,
					 offsets[step][at]);
		}
	}
	assert_int_equal(space.replaced.len, 0);
	address_space__clear(&space);
}

struct window {
	struct locations *locations;
	struct map_snapshot snapshots[SAMPLES];
	u64 addresses[SAMPLES];
	struct answer {
		u32 location, frames, line;
		bool has_rule;
		const char *name;
	} answers[THREADS][SAMPLES];
};

/* Each thread starts somewhere else, and so goes back in time once. */
static void resolve_all(void *context, size_t thread)
{
	struct window *window = context;
	GUARD(resolver__free) struct resolver resolver;
	GUARD(unwinder__free) struct unwinder unwinder = { &resolver, .arch = arch__native() };

	resolver__init(&resolver, window->locations);
	for (size_t i = 0; i < SAMPLES; i++) {
		size_t at = (i + thread * SAMPLES / THREADS) % SAMPLES;

		resolver__use(&resolver, window->snapshots[at]);

		u32 id = resolver__locate_user(&resolver, window->addresses[at]);

		window->answers[thread][at] =
			(struct answer){ id, locations__frames(window->locations, id).first,
					 locations__source(window->locations, id).line,
					 unwinder__rule(&unwinder, id),
					 locations__resolve(window->locations, id)->name };
	}
}

struct job {
	struct window *window;
	size_t thread;
};

static void run_job(void *job)
{
	resolve_all(((struct job *)job)->window, ((struct job *)job)->thread);
}

/* The code is unmapped in the first third of the window, and lies under other code in the last. */
static void fill_window(struct window *window, struct machine *machine, u64 code)
{
	struct thread *thread = threads__get(&machine->threads, OWN_PID, OWN_PID);

	for (u64 seed = 3, i = 0; i < SAMPLES; i++) {
		if (i == SAMPLES / 3)
			map_own_process(machine);
		if (i == 2 * SAMPLES / 3)
			machine__map(machine, &(struct mmap_record){ OWN_PID, OWN_PID, code, 4096,
								     .path = "/no/such/file",
								     .executable = true });
		window->snapshots[i] = machine__snapshot(machine, thread);
		window->addresses[i] = code + (i % 2 ? next_random(&seed) % 4096 : 0);
	}
}

TEST(threads_resolve_a_whole_window_alike_after_its_last_mapping)
{
	GUARD(machine__free) struct machine machine = {};
	GUARD(locations__free) struct locations locations = { &machine.dsos, .is_shared = true };
	AUTO_FREE struct window *window = xcalloc(1, sizeof(*window));
	struct pool pool = { .max_threads = THREADS };
	struct job jobs[THREADS];

	locations__init(&locations);
	window->locations = &locations;
	fill_window(window, &machine, (uintptr_t)machine__apply);
	for (size_t thread = 0; thread < THREADS; thread++) {
		jobs[thread] = (struct job){ window, thread };
		assert_true(pool__try_add(&pool, run_job, &jobs[thread]));
	}
	pool__close(&pool);
	for (size_t i = 0; i < SAMPLES; i++) {
		const struct answer *first = &window->answers[0][i];
		const char *path = locations__dso(&locations, first->location)->key.path;

		assert_string_equal(path__base(path), i < SAMPLES / 3	  ? "[unknown]" :
						      i < 2 * SAMPLES / 3 ? "resolve" :
									    "file");
		if (i >= SAMPLES / 3 && i < 2 * SAMPLES / 3 && i % 2 == 0) {
			assert_string_equal(first->name, "machine__apply");
			assert_true(first->line && first->has_rule);
		}
		for (size_t thread = 1; thread < THREADS; thread++) {
			const struct answer *other = &window->answers[thread][i];

			assert_int_equal(other->location, first->location);
			assert_int_equal(other->frames, first->frames);
			assert_int_equal(other->line, first->line);
			assert_int_equal(other->has_rule, first->has_rule);
			assert_ptr_equal(other->name, first->name);
		}
	}
}

RUN_TESTS(T(an_address_space_agrees_with_an_array_in_every_generation),
	  T(threads_resolve_a_whole_window_alike_after_its_last_mapping))
