// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/kernel-data.h"

#include "base/text.h"
#include "elf/module.h"
#include "sys/kernel.h"

/* A module's code must be able to reach its data. */
#define MODULE_REACH (1ULL << 31)

static void describe(const char *name, u64 offset, struct buf *out)
{
	buf__text(out, name);
	if (offset)
		buf__printf(out, "+%#" PRIx64, offset);
}

/* The linker's markers, such as __start_SECTION, may share a variable's address. */
static bool is_marker(const char *name)
{
	return *name == '_';
}

static const char *best_name(const struct dso *kernel, const struct symbol *symbol)
{
	if (is_marker(symbol->name))
		vec__for_each(alias, &kernel->kallsyms.symbols)
			if (alias->address == symbol->start && !is_marker(alias->name))
				return alias->name;
	return symbol->name;
}

/* kallsyms has no sizes: its per-CPU offsets would reach to the image, and its last symbol on. */
static const struct symbol *find_in_image(const struct dso *kernel, u64 address)
{
	const struct symbol *symbol = symbol_table__find(&kernel->symbols, address - kernel->bias);

	if (!symbol || symbol->start + kernel->bias < kernel->ref_address || !kernel->ref_address ||
	    symbol == &kernel->symbols.block[kernel->symbols.count - 1])
		return NULL;
	return symbol;
}

bool kernel_data__is_in_image(struct dsos *dsos, u64 address)
{
	struct dso *kernel = dsos->context.kernel;

	if (!kernel)
		return false;
	dso__load(kernel, &dsos->context);
	return find_in_image(kernel, address);
}

static bool describe_in_image(const struct dso *kernel, u64 address, struct buf *out)
{
	const struct symbol *symbol = find_in_image(kernel, address);

	if (!symbol)
		return false;
	describe(best_name(kernel, symbol), address - kernel->bias - symbol->start, out);
	return true;
}

/* Takes a module's symbols from a list that has the module where it was recorded. */
static bool add_module(struct kernel_data *data, const struct kallsyms *list,
		       const struct dso *module)
{
	AUTO_FREE char *name = module__name_from_path(module->key.path);
	size_t before = data->module_symbols.len;
	bool is_in_place = false;

	vec__for_each(symbol, &list->symbols) {
		if (!symbol->qualifier || !streq(symbol->qualifier, name))
			continue;
		vec__push(&data->module_symbols, *symbol);
		is_in_place |=
			symbol->is_code && symbol->address - module->key.instance < SMALLEST_PAGE;
	}
	if (!is_in_place)
		data->module_symbols.len = before;
	return is_in_place;
}

static bool is_still_loaded(const struct dso *module, const struct dso *kernel)
{
	AUTO_FREE char *name = module__name_from_path(module->key.path);
	struct build_id running = kernel__build_id(), loaded = kernel__module_build_id(name);

	return build_id__matches(&kernel->id, &running) &&
	       (!module->id.size || build_id__matches(&module->id, &loaded));
}

/* The best name of an address comes last. */
static int compare_addresses(const void *first, const void *second)
{
	const struct raw_symbol *a = first, *b = second;

	return compare(a->address, b->address) ?: is_marker(b->name) - is_marker(a->name);
}

/*
 * A recording has the sections of only those modules whose code it needs. For the others' data it
 * takes a list of symbols from the recorded boot: the running kernel's, or the one that the
 * kernel's symbols came from.
 */
static void load_modules(struct kernel_data *data, const struct dso *kernel)
{
	struct build_id running = kernel__build_id();

	data->has_modules = true;
	if (build_id__matches(&kernel->id, &running) &&
	    kallsyms__peek(KALLSYMS_PATH, kernel->ref_symbol) == kernel->ref_address)
		failed(kallsyms__read(&data->running, KALLSYMS_PATH));
	dsos__for_each(dso, data->dsos)
		if (dso->kind == DSO_MODULE && !dso->is_init &&
		    !(is_still_loaded(dso, kernel) && add_module(data, &data->running, dso)) &&
		    !kernel->bias && (data->dsos->context.paths.kallsyms || kernel->kcore))
			add_module(data, &kernel->kallsyms, dso);
	vec__sort(&data->module_symbols, compare_addresses);
}

static bool is_near_module(const struct kernel_data *data, u64 address)
{
	dsos__for_each(dso, data->dsos)
		if (dso->kind == DSO_MODULE &&
		    address - dso->key.instance + MODULE_REACH < 2 * MODULE_REACH)
			return true;
	return false;
}

static bool describe_in_module(const struct kernel_data *data, u64 address, struct buf *out)
{
	const struct raw_symbol *symbols = data->module_symbols.items;
	size_t low = partition_point(i, data->module_symbols.len, symbols[i].address <= address);

	/* What lies between two of a module's pages may be another's. */
	if (!low || symbols[low - 1].is_code ||
	    symbols[low - 1].address / SMALLEST_PAGE != address / SMALLEST_PAGE)
		return false;
	describe(symbols[low - 1].name, address - symbols[low - 1].address, out);
	return true;
}

static bool describe_by_sections(struct dsos *dsos, u64 address, struct buf *out)
{
	dsos__for_each(dso, dsos) {
		if (!dso->sections || dso->is_init ||
		    address - dso->key.instance + MODULE_REACH >= 2 * MODULE_REACH)
			continue;
		dso__load(dso, &dsos->context);

		u64 linked = dso__link_address(dso, address);
		const struct symbol *symbol =
			dso->layout.file ? symbol_table__find(&dso->symbols, linked) : NULL;

		if (symbol && symbol->is_variable) {
			describe(symbol->name, linked - symbol->start, out);
			return true;
		}
	}
	return false;
}

bool kernel_data__describe(struct kernel_data *data, u64 address, struct buf *out)
{
	struct dso *kernel = data->dsos->context.kernel;

	if (!kernel)
		return false;
	dso__load(kernel, &data->dsos->context);
	if (describe_in_image(kernel, address, out) ||
	    describe_by_sections(data->dsos, address, out))
		return true;
	if (!data->has_modules && is_near_module(data, address))
		load_modules(data, kernel);
	return describe_in_module(data, address, out);
}

void kernel_data__free(struct kernel_data *data)
{
	kallsyms__free(&data->running);
	vec__free(&data->module_symbols);
}
