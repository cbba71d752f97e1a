// SPDX-License-Identifier: GPL-2.0-or-later
/* Unwinding a copy of the test's own stack, by the compiler's call frame information. */
#include "unit.h"

#include <ucontext.h>
#include <unistd.h>

#include "own-process.h"
#include "resolve/stack.h"

#define LEVELS 5
#define PADDING 512
#define MOST_COPIED 60000

/* What the kernel would put in a sample, and the true return addresses, innermost first. */
static struct capture {
	u64 registers[64];
	u64 stack[MOST_COPIED / sizeof(u64)];
	size_t size;
	u64 returns[LEVELS];
} capture;

/* The stack ends with the program's arguments, below its environment. */
static __attribute__((noinline, no_sanitize("address"))) void take_sample(void)
{
	static const int by_dwarf_number[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					       REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					       REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP };
	static ucontext_t context;

	getcontext(&context);

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const volatile u64 *stack = (const u64 *)context.uc_mcontext.gregs[REG_RSP];

	for (size_t i = 0; i < ARRAY_SIZE(by_dwarf_number); i++)
		capture.registers[arch__native()->registers[i].sample_bit] =
			context.uc_mcontext.gregs[by_dwarf_number[i]];
	capture.size = min((uintptr_t)environ - (uintptr_t)stack, sizeof(capture.stack));
	for (size_t i = 0; i < capture.size / sizeof(u64); i++)
		capture.stack[i] = stack[i];
}

static __attribute__((noinline)) int descend(int level)
{
	volatile char padding[PADDING] = {};

	capture.returns[level] = (uintptr_t)__builtin_return_address(0);
	if (level)
		descend(level - 1);
	else
		take_sample();
	return padding[level];
}

struct fixture {
	struct machine machine;
	struct locations locations;
	struct resolver resolver;
	struct stack_walker walker;
	struct event event;
};

static void fixture__open(struct fixture *fixture)
{
	*fixture = (struct fixture){
		.locations.dsos = &fixture->machine.dsos,
		.walker.unwinder = { &fixture->resolver, .arch = arch__native() },
		.event.attr = { .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
				.sample_regs_user = UINT64_MAX },
	};
	locations__init(&fixture->locations);
	resolver__init(&fixture->resolver, &fixture->locations);
	resolver__use(&fixture->resolver,
		      machine__snapshot(&fixture->machine, map_own_process(&fixture->machine)));
	descend(LEVELS - 1);
}

static void fixture__close(struct fixture *fixture)
{
	stack_walker__free(&fixture->walker);
	resolver__free(&fixture->resolver);
	locations__free(&fixture->locations);
	machine__free(&fixture->machine);
}

static const u32_vec *walk(struct fixture *fixture, size_t size)
{
	fixture->event.attr.sample_stack_user = size;
	fixture->walker.is_walked = false;
	return stack_walker__frames(
		&fixture->walker,
		&(struct sample){ &fixture->event, .user_abi = PERF_SAMPLE_REGS_ABI_64,
				  .user_registers =
					  cursor__of(capture.registers, sizeof(capture.registers)),
				  .user_stack = cursor__of(capture.stack, size) });
}

static const char *name_of(struct fixture *fixture, u32 location)
{
	return locations__resolve(&fixture->locations, location)->name ?: "";
}

TEST(the_callers_are_those_that_the_compiler_returns_to)
{
	GUARD(fixture__close) struct fixture fixture;

	fixture__open(&fixture);

	const u32_vec *frames = walk(&fixture, capture.size);

	assert_true(frames->len > LEVELS + 2);
	assert_string_equal(name_of(&fixture, frames->items[0]), "take_sample");
	for (size_t i = 0; i < LEVELS; i++)
		assert_int_equal(frames->items[i + 2],
				 resolver__locate_user(&fixture.resolver, capture.returns[i] - 1));
	assert_string_equal(name_of(&fixture, *vec__last(frames)), "_start");
	assert_int_equal(fixture.walker.end, STACK_WHOLE);
}

TEST(a_copy_of_any_smaller_size_gives_the_start_of_the_stack_and_says_so)
{
	GUARD(fixture__close) struct fixture fixture;
	AUTO_VEC u32_vec whole = {};

	fixture__open(&fixture);
	walk(&fixture, capture.size);
	vec__for_each(frame, &fixture.walker.frames)
		vec__push(&whole, *frame);
	for (size_t size = sizeof(u64); size < (size_t)(LEVELS - 1) * PADDING;
	     size += sizeof(u64)) {
		const u32_vec *frames = walk(&fixture, size);

		assert_true(frames->len && frames->len < whole.len);
		assert_memory_equal(frames->items, whole.items, frames->len * sizeof(u32));
		assert_int_equal(fixture.walker.end, STACK_COPY_TOO_SMALL);
	}
}

TEST(rules_that_are_looked_up_again_take_no_more_memory)
{
	GUARD(fixture__close) struct fixture fixture;

	fixture__open(&fixture);

	const struct dso *dso =
		locations__dso(&fixture.locations, *walk(&fixture, capture.size)->items);
	size_t rules = intern__count(&dso->frames.rules);

	stack_walker__clear_caches(&fixture.walker);
	walk(&fixture, capture.size);
	assert_true(rules);
	assert_int_equal(intern__count(&dso->frames.rules), rules);
}

RUN_TESTS(T(the_callers_are_those_that_the_compiler_returns_to),
	  T(a_copy_of_any_smaller_size_gives_the_start_of_the_stack_and_says_so),
	  T(rules_that_are_looked_up_again_take_no_more_memory))
