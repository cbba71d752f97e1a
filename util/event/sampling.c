// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/sampling.h"

#include <linux/perf_event.h>
#include <time.h>

#include "arch/arch.h"
#include "base/text.h"

#define DEFAULT_STACK_COPY 32768
/* Nearly the largest: the kernel leaves no room in the record for the fields after the copy. */
#define DEFAULT_UNWOUND_COPY (62 << 10)

struct error *sampling__parse_frequency(void *value, const char *text)
{
	u64 *frequency = &((struct sampling *)value)->frequency;

	if (streq(text, "max"))
		*frequency = FREQUENCY_MAX;
	else if (!text__to_u64(text, frequency) || !*frequency)
		return error__usage("-F takes a frequency above 0, or 'max', not '%s'", text);
	return NULL;
}

struct error *sampling__parse_period(void *value, const char *text)
{
	u64 *period = &((struct sampling *)value)->period;

	if (!text__to_u64(text, period) || !*period || *period > INT64_MAX)
		return error__usage("-c takes a number of events above 0, not '%s'", text);
	return NULL;
}

bool sampling__parse_stack_size(const char *text, u64 *size)
{
	return text__to_size(text, size) && *size && *size <= LARGEST_STACK_COPY;
}

/* Removes the word "defer" from "defer", "defer,FRAMES" or "FRAMES,defer". */
static bool take_defer(char **words)
{
	char *second = *words, *first = strsep(&second, ",");

	if (streq(first, "defer")) {
		*words = second;
		return true;
	}
	if (second && streq(second, "defer"))
		return true;
	if (second)
		second[-1] = ',';
	return false;
}

struct error *sampling__parse_call_graph(void *value, const char *text)
{
	struct sampling *sampling = value;
	AUTO_FREE char *copy = xstrdup(text);
	char *size = copy;
	const char *method = text__trim(strsep(&size, ","));

	sampling->callchains = true;
	sampling->unwinds = streq(method, "unwind");
	sampling->stacks = streq(method, "dwarf") || sampling->unwinds ? STACKS_BY_DWARF :
			   streq(method, "lbr")			       ? STACKS_BY_BRANCHES :
									 STACKS_BY_FRAME_POINTER;
	sampling->stack_size = 0;
	sampling->defers = streq(method, "fp") && size && take_defer(&size);
	if (sampling->stacks == STACKS_BY_DWARF)
		sampling->stack_size = sampling->default_dump_size ?:
					       sampling->unwinds   ? DEFAULT_UNWOUND_COPY :
								     DEFAULT_STACK_COPY;
	if ((!sampling->stacks && !streq(method, "fp")) ||
	    (size && sampling->stacks == STACKS_BY_BRANCHES))
		return error__usage(
			"--call-graph takes fp[,FRAMES][,defer], dwarf[,BYTES], unwind[,BYTES] or lbr, not '%s'",
			text);
	if (size && !sampling__parse_stack_size(text__trim(size), &sampling->stack_size))
		return error__usage("the size in --call-graph must be from 1 to %d, not '%s'",
				    LARGEST_STACK_COPY, size);
	return NULL;
}

size_t sampling__method_length(const char *text)
{
	size_t length = strcspn(text, ",");
	AUTO_FREE char *method = xstrndup(text, length);
	AUTO_FREE char *next =
		text[length] ? xstrndup(text + length + 1, strcspn(text + length + 1, ",")) : NULL;
	u64 size;

	if (!streq(method, "fp") && !streq(method, "dwarf") && !streq(method, "unwind"))
		return streq(method, "lbr") ? length : 0;
	return next && text__to_size(next, &size) && size ? length + 1 + strlen(next) : length;
}

struct error *sampling__enable_stacks(void *value, const char *text UNUSED)
{
	struct sampling *sampling = value;

	/* -g leaves the method of an earlier --call-graph alone. */
	if (sampling->callchains)
		return NULL;
	return sampling__parse_call_graph(sampling, sampling->default_method ?: "fp");
}

struct error *sampling__parse_default_method(void *value, const char *text)
{
	((struct sampling *)value)->default_method = text;
	return sampling__parse_call_graph(&(struct sampling){}, text);
}

struct error *sampling__parse_dump_size(void *value, const char *text)
{
	if (sampling__parse_stack_size(text, &((struct sampling *)value)->default_dump_size))
		return NULL;
	return error__usage("it takes a size from 1 to %d, not '%s'", LARGEST_STACK_COPY, text);
}

struct error *sampling__parse_branches(void *value, const char *text)
{
	/* In the order of the bits. */
	static const char *const kinds[] = { "u",	  "k",	      "hv",	  "any",
					     "any_call",  "any_ret",  "ind_call", "abort_tx",
					     "in_tx",	  "no_tx",    "cond",	  "stack",
					     "ind_jmp",	  "call",     "no_flags", "no_cycles",
					     "save_type", "hw_index", "priv",	  "counter" };
	struct sampling *sampling = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	text__split_list(&arena, text, &names);
	vec__for_each(name, &names) {
		size_t bit = 0;

		while (bit < ARRAY_SIZE(kinds) && strcasecmp(kinds[bit], *name) != 0)
			bit++;
		if (bit == ARRAY_SIZE(kinds))
			return error__usage(
				"'%s' is no kind of branch; 'man kperf-record' lists them", *name);
		sampling->branches |= 1ULL << bit;
	}
	sampling->any_branch |= !(sampling->branches & ~(u64)PERF_SAMPLE_BRANCH_PLM_ALL);
	return NULL;
}

struct error *sampling__parse_clock(void *value, const char *text)
{
	static const struct {
		const char *name;
		int id;
	} clocks[] = {
		{ "monotonic", CLOCK_MONOTONIC },
		{ "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
		{ "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", CLOCK_REALTIME },
		{ "real", CLOCK_REALTIME },
		{ "boottime", CLOCK_BOOTTIME },
		{ "boot", CLOCK_BOOTTIME },
		{ "tai", CLOCK_TAI },
	};
	struct sampling *sampling = value;
	const char *name = text + (strncasecmp(text, "clock_", 6) ? 0 : 6);
	u64 number = UINT64_MAX;

	text__to_u64(text, &number);
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (strcasecmp(name, clocks[i].name) == 0 || number == (u64)clocks[i].id) {
			sampling->has_clock = true;
			sampling->clock = clocks[i].id;
			return NULL;
		}
	}
	return error__usage(
		"-k takes monotonic, monotonic_raw, realtime, boottime or tai, not '%s'", text);
}

/* The name of the register at this bit of a sample's mask, or NULL if it cannot be sampled. */
static const char *register_name(const struct arch *arch, u32 bit)
{
	static const char *const x86_others[] = { [9] = "flags", "cs", "ss" };

	for (u32 i = 0; i < arch->register_count; i++)
		if (arch->registers[i].sample_bit == bit)
			return arch->registers[i].name;
	return arch__is_x86(arch) && bit < ARRAY_SIZE(x86_others) ? x86_others[bit] : NULL;
}

static u64 registers_named(const struct arch *arch, const char *name)
{
	u64 mask = 0;

	for (u32 bit = 0; bit < 64; bit++)
		if (register_name(arch, bit) &&
		    (streq(name, "all") || strcasecmp(name, register_name(arch, bit)) == 0))
			mask |= 1ULL << bit;
	return mask;
}

static struct error *list_registers(struct error *err, const struct arch *arch)
{
	error__append(err, "available registers:");
	for (u32 bit = 0; bit < 64; bit++)
		if (register_name(arch, bit))
			error__append(err, " %s", register_name(arch, bit));
	return err;
}

struct error *sampling__parse_registers(void *value, const char *text)
{
	const struct arch *arch = arch__native();
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	if (!arch)
		return error__new("kperf does not know this machine's registers");
	text__split_list(&arena, text, &names);
	if (!names.len || streq(text, "?"))
		return list_registers(error__usage("%s", ""), arch);
	vec__for_each(name, &names) {
		u64 mask = registers_named(arch, *name);

		if (!mask)
			return list_registers(error__usage("there is no register '%s'; ", *name),
					      arch);
		*(u64 *)value |= mask;
	}
	return NULL;
}
