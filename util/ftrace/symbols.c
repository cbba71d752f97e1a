// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/symbols.h"

#include <unistd.h>

#include "base/text.h"
#include "sys/kernel.h"

/* kallsyms has no sizes. The last function of the kernel or of a module is taken to end here. */
#define LAST_FUNCTION_SIZE 4096

/* Replaces the list of modules. Returns how many are new, and sets *@gone likewise. */
static size_t list_modules(struct ftrace_symbols *symbols, size_t *gone)
{
	AUTO_FREE char *known = buf__detach(&symbols->modules);
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_ARENA struct arena arena = {};
	size_t added = 0;

	kernel__read_modules(MODULES_PATH, &arena, &modules);
	vec__for_each(module, &modules) {
		const char *line =
			arena__printf(&arena, "\n%s %" PRIx64 "\n", module->name, module->address);

		buf__puts(&symbols->modules, line);
		added += !strstr(known, line);
	}
	*gone = symbols->module_count + added - modules.len;
	symbols->module_count = modules.len;
	return added;
}

static struct error *read_kallsyms(struct ftrace_symbols *symbols)
{
	hashmap__free(&symbols->by_address);
	symbols->by_address = (struct hashmap){};
	kallsyms__free(&symbols->kallsyms);
	symbols->kallsyms = (struct kallsyms){};
	TRY(kallsyms__read(&symbols->kallsyms, KALLSYMS_PATH));
	if (symbols->kallsyms.hidden)
		return error__new(
			"the kernel hides its addresses, so functions have no names. Run as root, with kernel.kptr_restrict below 2.");
	symtab__sort(&symbols->kallsyms.symbols);
	return NULL;
}

struct error *ftrace_symbols__read(struct ftrace_symbols *symbols)
{
	size_t gone;

	symbols->uevents = kernel__watch_modules();
	list_modules(symbols, &gone);
	return read_kallsyms(symbols);
}

/* A module is listed before its uevent is sent, so more uevents than new modules mean a missed one.
 */
struct error *ftrace_symbols__update(struct ftrace_symbols *symbols)
{
	AUTO_VEC string_vec announced = {};
	AUTO_ARENA struct arena arena = {};
	size_t gone;

	if (symbols->uevents > 0)
		kernel__modules_added(symbols->uevents, &arena, &announced);

	size_t added = list_modules(symbols, &gone);
	bool has_missed = announced.len > symbols->unannounced + added;

	symbols->unannounced = has_missed ? 0 : symbols->unannounced + added - announced.len;
	symbols->is_in_doubt |= has_missed || (added && gone);
	return added || has_missed ? read_kallsyms(symbols) : NULL;
}

/* Of several symbols at one address it gives the first, as the kernel does. */
static const struct raw_symbol *symbol_at(const raw_symbol_vec *symbols, u64 address)
{
	size_t low = partition_point(i, symbols->len, symbols->items[i].address <= address);

	if (!low)
		return NULL;

	const struct raw_symbol *found = &symbols->items[low - 1];
	bool is_last =
		low == symbols->len || !streq(found->qualifier ?: "", found[1].qualifier ?: "");

	while (found > symbols->items && found[-1].address == found->address)
		found--;
	return found->is_code && (!is_last || address - found->address < LAST_FUNCTION_SIZE) ?
		       found :
		       NULL;
}

static struct ftrace_function *add_function(struct ftrace_symbols *symbols, u64 address)
{
	const struct raw_symbol *symbol = symbol_at(&symbols->kallsyms.symbols, address);
	const char *module = symbol ? symbol->qualifier : NULL;
	AUTO_FREE char *name = symbol ? xstrdup(symbol->name) : xasprintf("%#" PRIx64, address);
	AUTO_FREE char *title = module ? xasprintf("%s [%s]", name, module) : xstrdup(name);
	struct arena *arena = &symbols->arena;
	u32 index;

	if (!intern__insert(&symbols->titles, title, strlen(title), &index))
		return symbols->functions.items[index];

	struct ftrace_function *function = arena__alloc(arena, sizeof(*function));

	*function = (struct ftrace_function){ index, arena__strdup(arena, name),
					      module ? arena__strdup(arena, module) : NULL,
					      intern__get(&symbols->titles, index) };
	return *vec__push(&symbols->functions, function);
}

const struct ftrace_function *ftrace_symbols__find(struct ftrace_symbols *symbols, u64 address)
{
	struct ftrace_function *function = hashmap__get_pointer(&symbols->by_address, address);

	if (!function) {
		function = add_function(symbols, address);
		hashmap__set_pointer(&symbols->by_address, address, function);
	}
	return function;
}

void ftrace_symbols__free(struct ftrace_symbols *symbols)
{
	if (symbols->uevents > 0)
		close(symbols->uevents);
	kallsyms__free(&symbols->kallsyms);
	buf__free(&symbols->modules);
	hashmap__free(&symbols->by_address);
	intern__free(&symbols->titles);
	vec__free(&symbols->functions);
	arena__free(&symbols->arena);
}
