// SPDX-License-Identifier: GPL-2.0-or-later
/* From an address to a name. In the kernel, the truth is /proc/kallsyms. */
#include "selftest/check.h"

#include "sys/kernel.h"

/* Each may have a file to be found and unpacked. */
#define MAX_MODULES 4

static struct error *check_user(struct measurement *measurement)
{
	u64 named = 0;

	measurement->setup.sampling = (struct sampling){ .period = 1, .addresses = true };
	TRY(measurement__sample(measurement, workloads__touch_pages_in_libc, "page-faults:u"));
	vec__for_each(sample, &measurement->samples) {
		if (!measurement__is_in_pages(measurement, sample))
			continue;

		const struct location *location =
			measurement__resolve(measurement, sample->location);

		if (!location->name || !strstr(location->name, "rand_r"))
			return error__new("a sample in rand_r() is given to %s in %s",
					  location->name ?: "no symbol", location->dso->key.path);
		named++;
	}
	return measurement__expect(measurement, "samples in rand_r()", named, WORKLOAD_REPEATS,
				   UINT64_MAX);
}

/* Sampling the kernel gives the session its mappings, and those of the modules. */
static struct error *map_kernel(struct measurement *measurement, struct kallsyms *kallsyms)
{
	struct session *session = &measurement->live.session;

	measurement->setup.sampling.period = 1;
	TRY(measurement__sample(measurement, workloads__sleep, "context-switches:k"));
	resolver__use(&session->resolver, machine__snapshot(&session->machine, NULL));
	return kallsyms__read(kallsyms, KALLSYMS_PATH);
}

static bool is_listed(const struct kallsyms *kallsyms, u64 address, const char *name)
{
	vec__for_each(symbol, &kallsyms->symbols)
		if (symbol->address == address && streq(symbol->name, name))
			return true;
	return false;
}

/* Any of the names at its address will do. */
static struct error *check_symbol(struct measurement *measurement, const struct kallsyms *kallsyms,
				  const struct raw_symbol *wanted)
{
	u32 id = resolver__locate(&measurement->live.session.resolver, PERF_RECORD_MISC_KERNEL,
				  wanted->address);
	const struct location *found = measurement__resolve(measurement, id);

	if (found->symbol && !found->offset &&
	    found->dso->kind == (wanted->qualifier ? DSO_MODULE : DSO_KERNEL) &&
	    is_listed(kallsyms, wanted->address, found->symbol->name))
		return NULL;
	return error__new("the start of %s is given to %s+%#" PRIx64 " in %s", wanted->name,
			  found->name ?: "no symbol", found->offset, found->dso->key.path);
}

static struct error *check_kernel(struct measurement *measurement)
{
	static const char *const names[] = { "schedule", "do_exit", "vfs_read", "vfs_write" };
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	u64 right = 0;

	TRY(map_kernel(measurement, &kallsyms));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct raw_symbol *symbol = kallsyms__find(&kallsyms.symbols, names[i]);

		TRY(symbol ? check_symbol(measurement, &kallsyms, symbol) : NULL);
		right += symbol != NULL;
	}
	return measurement__expect(measurement, "functions named as in kallsyms", right, 1,
				   ARRAY_SIZE(names));
}

/* Not the padding before a function, a label or an arm64 mapping symbol. */
static bool is_function_of(const struct raw_symbol *symbol, const struct loaded_module *module)
{
	return symbol->is_code && streq(symbol->qualifier ?: "", module->name) &&
	       !strchr("_.$", *symbol->name) && symbol->address - module->address < module->size;
}

static struct error *check_module(struct measurement *measurement, const struct kallsyms *kallsyms,
				  const struct loaded_module *module, u64 *right)
{
	AUTO_KALLSYMS struct kallsyms own = {};

	vec__for_each(symbol, &kallsyms->symbols)
		if (streq(symbol->qualifier ?: "", module->name))
			vec__push(&own.symbols, *symbol);
	vec__for_each(symbol, &own.symbols) {
		if (!is_function_of(symbol, module))
			continue;
		TRY(check_symbol(measurement, &own, symbol));
		++*right;
	}
	return NULL;
}

static struct error *check_modules(struct measurement *measurement)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	AUTO_VEC loaded_module_vec modules = {};
	u64 right = 0;

	TRY(map_kernel(measurement, &kallsyms));
	kernel__read_modules(MODULES_PATH, &measurement->setup.arena, &modules);
	for (size_t i = 0; i < modules.len && (i < MAX_MODULES || !right); i++)
		TRY(check_module(measurement, &kallsyms, &modules.items[i], &right));
	return measurement__expect(measurement, "functions of modules named as in kallsyms", right,
				   1, UINT64_MAX);
}

const struct selftest symbol_checks[] = {
	{ "User symbols", check_user, REQUIRES_SHARED_LIBC,
	  "The C library and its debug file must be readable and intact; install them again." },
	{ "Kernel symbols", check_kernel, REQUIRES_KERNEL_EVENTS | REQUIRES_KALLSYMS,
	  "An installed vmlinux may not be that of the running kernel; install its debug package again." },
	{ "Module symbols", check_modules,
	  REQUIRES_MODULES | REQUIRES_KERNEL_EVENTS | REQUIRES_KALLSYMS,
	  "The files in /lib/modules may not be those of the loaded modules; reload those, or reboot." },
	{},
};
