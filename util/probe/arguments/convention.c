// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/convention.h"

#include <errno.h>

#include "arch/stores.h"
#include "dwarf/scope/location.h"
#include "dwarf/scope/producer.h"

#define FLOAT_REGISTERS 8
#define PROLOGUE_MAX_BYTES 1024
/* Under ms_abi the caller leaves room on the stack for this many parameters in registers. */
#define SHADOW_SLOTS 4
#define X86_64_RCX 2

/* A function at its entry. */
struct entry {
	const struct variables *variables;
	const struct arch *arch;
	const struct scope *scope;
	const struct scope *body; /* where the prologue ends, which may be the entry too */
	struct code code;	  /* its first instructions; empty until they are needed */
};

static void entry__free(struct entry *entry)
{
	code__free(&entry->code);
}

static struct entry entry_of(const struct variables *variables)
{
	struct scope_function function = scope__function(variables->scope);
	struct entry entry = { variables, .arch = variables->target->arch };

	if (function.is_inlined || !entry.arch)
		return entry;
	entry.scope = scope__address(variables->scope) == function.entry ?
			      variables->scope :
			      scope__host(variables->scope);
	entry.body = entry.scope ? scope__after_prologue(entry.scope) ?: entry.scope : NULL;
	entry.code.skips_effects = true;
	return entry;
}

static bool is_in_frame(const struct place *place)
{
	return place->base == BASE_REGISTER && place->in_memory && !place->load_count;
}

static struct store find_store(struct entry *entry, const struct variable *parameter, u64 offset,
			       u64 size)
{
	const struct probe_target *target = entry->variables->target;
	u64 start = scope__address(entry->scope);
	const struct raw_symbol *function = probe_target__function_at(target, start);
	struct place slot = {};
	AUTO_ERROR struct error *err = scope__locate(entry->body, parameter, offset, size, &slot);

	if (!arch__is_x86(entry->arch) || !function || !target->binary || !is_in_frame(&slot) ||
	    (err && err->code != EAGAIN))
		return (struct store){};
	if (!entry->code.all.len)
		code__decode(&entry->code, entry->arch,
			     elf_file__read(target->binary, start,
					    min(function->address + function->size - start,
						PROLOGUE_MAX_BYTES)),
			     start);
	return stores__find(entry->arch, &entry->code, scope__address(entry->body), &slot, size);
}

/* A slot in the shadow space looks like a stack argument, but is written by the function itself. */
static bool is_in_shadow_space(const struct variables *variables, const struct variable *parameter,
			       const struct place *place)
{
	const struct arch *arch = variables->target->arch;
	s64 slot = (place__first_offset(place) - arch->pushed_by_call) / 8, position = 0;

	if (arch->machine != EM_X86_64 || place->base != BASE_REGISTER ||
	    place->number != arch->stack_pointer || !(place->in_memory || place->load_count) ||
	    (parameter->type.size > 8 && !place->load_count) || scope__go_package(variables->scope))
		return false;
	vec__for_each(earlier, &variables->locals) {
		if (streq(earlier->name, parameter->name))
			break;
		position += earlier->is_parameter;
	}
	return slot >= position && slot < SHADOW_SLOTS;
}

/* Whether the debug information has the parameter among the caller's arguments on the stack. */
static bool is_on_stack(const struct variables *variables, const struct variable *parameter)
{
	struct place place;

	return !failed(scope__locate(variables->scope, parameter, 0, 1, &place)) &&
	       is_in_frame(&place) && !is_in_shadow_space(variables, parameter, &place);
}

/* How many integer registers a parameter takes, or -1 if that cannot be told. */
static int registers_for(const struct variables *variables, const struct type *type)
{
	if (type->kind == TYPE_FLOAT)
		return type->size <= 8 && !type->is_special_float ? 0 : -1;
	if (type->kind != TYPE_STRUCT)
		return type->size && type->size <= 8 && type->kind != TYPE_ARRAY ? 1 : -1;
	/*
	 * Only floating-point members keep a small struct out of those registers, and the kernel
	 * has none.
	 */
	return type->size && type->size <= 16 &&
			       (!variables->scope ||
				(scope__passes_as_integers(variables->scope, type) &&
				 (variables->target->kind != BINARY_USER ||
				  scope__producer(variables->scope) == PRODUCER_GCC))) ?
		       (int)(type->size + 7) / 8 :
		       -1;
}

bool convention__place(const struct variables *variables, const struct variable *wanted, u64 offset,
		       struct place *place)
{
	const struct arch *arch = variables->target->arch;
	bool in_kernel = variables->target->kind != BINARY_USER;
	u32 used = 0, floats = 0;

	if (!arch || !arch->argument_count)
		return false;
	if (variables->result.kind == TYPE_STRUCT && arch->result_address_is_argument) {
		if (!in_kernel && variables->result.size <= 16)
			return false;
		used = variables->result.size > 16;
	}
	vec__for_each(parameter, &variables->locals) {
		int count = registers_for(variables, &parameter->type);

		floats += !count;
		if (count < 0 || floats > FLOAT_REGISTERS ||
		    (count > 1 && used + count > arch->argument_count) ||
		    (parameter->type.kind == TYPE_STRUCT && variables->scope &&
		     is_on_stack(variables, parameter)))
			return false;
		if (!parameter->is_parameter || !streq(parameter->name, wanted->name)) {
			used += count;
			continue;
		}
		used += offset / 8;
		if (used < arch->argument_count)
			*place = (struct place){ BASE_REGISTER, .number = arch->arguments[used] };
		else
			*place = (struct place){ BASE_REGISTER, arch->stack_pointer,
						 .in_memory = true,
						 .offset = arch->pushed_by_call +
							   8LL * (used - arch->argument_count) };
		place__advance(place, (s64)offset % 8);
		return count;
	}
	return false;
}

/* The register that the debug information or the code shows a parameter to arrive in, or -1. */
static int seen_register(struct entry *entry, const struct variable *parameter)
{
	struct place place;
	AUTO_ERROR struct error *err = scope__locate(entry->scope, parameter, 0, 1, &place);

	if (err || place.in_memory) {
		struct store store = find_store(entry, parameter, 0, 1);

		if (!store.has_source)
			return -1;
		place = store.source;
	}
	return place.base == BASE_REGISTER && !place.in_memory && !place.load_count ?
		       (int)place.number :
		       -1;
}

/* No parameter has the same register under ms_abi as under the usual convention. */
static bool shows_convention(struct entry *entry)
{
	struct variables at_entry = *entry->variables;
	struct place usual;

	at_entry.scope = entry->scope;
	at_entry.result = (struct type){};
	vec__for_each(parameter, &at_entry.locals)
		if (parameter->is_parameter &&
		    convention__place(entry->variables->result.size > 16 ? entry->variables :
									   &at_entry,
				      parameter, 0, &usual) &&
		    !usual.in_memory && seen_register(entry, parameter) == (int)usual.number)
			return true;
	return false;
}

static bool has_c_convention(struct entry *entry)
{
	enum producer producer = scope__producer(entry->scope);

	if (!scope__at_standard_entry(entry->scope) ||
	    (producer != PRODUCER_GCC && producer != PRODUCER_CLANG))
		return false;
	return producer == PRODUCER_CLANG || entry->arch->machine == EM_AARCH64 ||
	       shows_convention(entry);
}

/* A compiler that drops a parameter of a static function renumbers the others. */
static bool keeps_parameters(const struct variables *variables)
{
	struct place place;

	if (variables__are_of_clone(variables))
		return false;
	vec__for_each(parameter, &variables->locals) {
		AUTO_ERROR struct error *err =
			parameter->is_parameter ?
				scope__locate(variables->scope, parameter, 0, 1, &place) :
				NULL;

		if ((err && err->code == ENODATA) ||
		    (!err && parameter->is_parameter && place.base == BASE_CONSTANT))
			return false;
	}
	return true;
}

/*
 * Whether the first store to a stack slot is the value that was passed. Optimised code may store
 * only a new value, and a large struct may be copied by a call. In Zig, parameters are immutable.
 */
static bool is_stored_first(const struct entry *entry, const struct variable *parameter)
{
	return scope__producer(entry->scope) == PRODUCER_ZIG ||
	       (parameter->type.size <= 8 && !scope__is_optimised(entry->scope) &&
		!variables__look_optimised(entry->variables));
}

static struct error *not_stored(void)
{
	return error__coded(ENOTSUP, "is not stored yet where the debug information puts it; "
				     "probe a later line, or name its register");
}

/* The entry is the best place, since the prologue's end may be the top of a loop. */
static struct error *locate_at_entry(struct entry *entry, const struct variable *parameter,
				     u64 offset, u64 size, struct place *place)
{
	const struct variables *variables = entry->variables;
	struct store store = find_store(entry, parameter, offset, size);
	bool in_prologue = store.address && store.address < scope__address(entry->body);
	bool in_shadow = is_in_shadow_space(variables, parameter, &store.on_entry);

	if (store.is_caller_memory && !in_shadow && !in_prologue) {
		*place = store.on_entry;
		return NULL;
	}
	if (store.has_source && (in_prologue || is_stored_first(entry, parameter))) {
		*place = store.source;
		return NULL;
	}
	if (offset % 8 + size <= 8 && keeps_parameters(variables) && has_c_convention(entry) &&
	    convention__place(variables, parameter, offset, place))
		return NULL;
	if (!in_prologue && entry->code.all.len &&
	    (store.address ? !is_stored_first(entry, parameter) :
			     scope__is_optimised(entry->scope)))
		return not_stored();
	return error__coded(EAGAIN, "is not stored yet at the function's entry");
}

static struct error *check_in_prologue(struct entry *entry, const struct variable *parameter,
				       u64 offset, u64 size)
{
	struct store store = find_store(entry, parameter, offset, size);

	if (store.is_caller_memory &&
	    !is_in_shadow_space(entry->variables, parameter, &store.on_entry))
		return NULL;
	return store.address >= scope__address(entry->variables->scope) ? not_stored() : NULL;
}

struct error *convention__locate(const struct variables *variables,
				 const struct variable *parameter, u64 offset, u64 size,
				 struct place *place)
{
	AUTO_ERROR struct error *err =
		scope__locate(variables->scope, parameter, offset, size, place);

	if (err ? err->code != EAGAIN : !place->in_memory && !place->load_count)
		return take(err);

	GUARD(entry__free) struct entry entry = entry_of(variables);

	if (!entry.scope || scope__go_package(entry.scope))
		return take(err);
	if (entry.scope == variables->scope)
		return err || is_in_shadow_space(variables, parameter, place) ?
			       locate_at_entry(&entry, parameter, offset, size, place) :
			       NULL;
	return scope__address(variables->scope) > scope__address(entry.scope) &&
			       scope__address(variables->scope) <= scope__address(entry.body) ?
		       check_in_prologue(&entry, parameter, offset, size) :
		       take(err);
}

const struct scope *convention__after_stores(const struct variables *variables)
{
	GUARD(entry__free) struct entry entry = entry_of(variables);
	u64 last = 0;

	if (entry.scope != variables->scope)
		return scope__after_prologue(variables->scope);
	vec__for_each(parameter, &variables->locals) {
		struct store store = parameter->is_parameter && is_stored_first(&entry, parameter) ?
					     find_store(&entry, parameter, 0, 1) :
					     (struct store){};

		if (!store.is_caller_memory && !store.follows_branch)
			last = max(last, store.address);
	}
	if (!last || last < scope__address(entry.body))
		return scope__after_prologue(variables->scope);
	return scope__at(entry.scope, last + code__at(&entry.code, last)->size, false);
}

/* Under ms_abi, the address for a result that does not fit a register arrives in rcx. */
static bool ignores_result_address(const struct entry *entry)
{
	const struct probe_target *target = entry->variables->target;
	const struct raw_symbol *function =
		probe_target__function_at(target, scope__address(entry->scope));
	AUTO_CODE struct code code = {};

	if (!function || !target->binary || entry->arch->machine != EM_X86_64 ||
	    scope__producer(entry->scope) != PRODUCER_GCC)
		return false;
	code__decode(&code, entry->arch,
		     elf_file__read(target->binary, function->address, function->size),
		     function->address);
	vec__for_each(instruction, &code.all) {
		if (instruction->effects.read >> X86_64_RCX & 1)
			return false;
		if (instruction->effects.written >> X86_64_RCX & 1)
			return true;
	}
	return code.all.len;
}

bool convention__returns_struct(const struct variables *variables)
{
	u64 size = variables->result.size;
	GUARD(entry__free) struct entry entry = entry_of(variables);

	if (!entry.scope)
		return true;
	if (entry.arch->machine == EM_386 || scope__producer(entry.scope) == PRODUCER_ZIG)
		return scope__go_package(entry.scope);
	/* ms_abi returns one of any other size in memory. */
	return (size <= 8 && __builtin_popcountll(size) == 1) ||
	       scope__producer(entry.scope) == PRODUCER_OTHER || has_c_convention(&entry) ||
	       ignores_result_address(&entry);
}
