// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/entries.h"

#include "base/log.h"
#include "base/text.h"
#include "elf/demangle.h"

#define LONGEST_STACK_CHECK 8	  /* instructions */
#define LONGEST_RESULT_SEARCH 256 /* instructions */
#define LONGEST_FORWARDER 16	  /* bytes */

bool entries__decode(const struct probe_target *target, u64 address, struct code *code)
{
	const struct raw_symbol *function = probe_target__function_at(target, address);
	struct cursor bytes =
		function && target->binary ?
			elf_file__read(target->binary, function->address, function->size) :
			(struct cursor){};

	if (bytes.left)
		code__decode(code, target->arch, bytes, function->address);
	return code->all.len;
}

static bool is_in_code(const struct elf_file *file, u64 address)
{
	GElf_Shdr section;

	return gelf_getshdr(elf_getscn(file->elf, elf_file__section_of(file, address)), &section) &&
	       section.sh_flags & SHF_EXECINSTR;
}

/* A resolver that was not optimised leaves the choice to a helper. */
static void add_choices(const struct probe_target *target, const struct site *resolver, u64 start,
			int depth, site_vec *choices)
{
	AUTO_CODE struct code code = {};
	size_t before = choices->len;

	entries__decode(target, start, &code);
	vec__for_each(instruction, &code.all)
		if (instruction->reference && !instruction->flow &&
		    is_in_code(target->binary, instruction->reference) &&
		    !code__at(&code, instruction->reference))
			vec__push(choices, { .address = instruction->reference,
					     .function = resolver->function });
	if (choices->len > before || !depth)
		return;
	vec__for_each(instruction, &code.all)
		if (instruction->target && !code__at(&code, instruction->target))
			add_choices(target, resolver, instruction->target, depth - 1, choices);
}

struct error *entries__expand_ifuncs(const struct probe_target *target, site_vec *sites)
{
	AUTO_VEC site_vec given = *sites;

	*sites = (site_vec){};
	vec__for_each(site, &given) {
		size_t before = sites->len;

		if (!site->symbol || site->symbol->type != STT_GNU_IFUNC)
			vec__push(sites, *site);
		else
			add_choices(target, site, site->address, 1, sites);
		if (sites->len == before)
			return error__new(
				"'%s' is an IFUNC, and its resolver's code does not show which functions it "
				"chooses from; probe those by their own names",
				site->function);
	}
	return NULL;
}

/* Whether @a and @b are one constructor or destructor, and the ABI lets @a be built on @b. */
static bool is_outer_variant(const char *a, const char *b)
{
	size_t same = 0;

	while (a[same] && a[same] == b[same])
		same++;
	return same > 2 && demangle__applies(a) && strchr("CD", a[same - 1]) && a[same] >= '0' &&
	       a[same] < b[same] && b[same] <= '5' && streq(a + same + 1, b + same + 1);
}

static bool passes_on(const struct probe_target *target, const struct site *site,
		      const struct site *other, bool is_variant)
{
	AUTO_CODE struct code code = {};

	if (!other->symbol)
		return is_variant && other->address - site->address < site->symbol->size;
	/* Calls in a module are not linked yet. */
	if (target->kind == BINARY_MODULE || !entries__decode(target, site->address, &code))
		return false;
	vec__for_each(instruction, &code.all) {
		if (instruction->target == other->address &&
		    (is_variant || instruction->flow == FLOW_JUMP))
			return true;
		if (instruction->flow && !is_variant && target->kind == BINARY_USER)
			break;
	}
	return false;
}

static bool is_forwarder(const struct probe_target *target, const struct site *site,
			 const site_vec *sites)
{
	size_t stem = name__stem_length(site->function);
	bool forwards = false;

	if (!site->symbol ||
	    (!demangle__applies(site->function) && site->symbol->size > LONGEST_FORWARDER))
		return false;
	vec__for_each(other, sites) {
		bool is_variant = is_outer_variant(site->function, other->function);
		bool is_clone = site->symbol->size <= LONGEST_FORWARDER &&
				other->function[stem] == '.' &&
				strncmp(site->function, other->function, stem) == 0;

		if (other->address == site->address && other->symbol && is_variant)
			return false;
		if (other->address != site->address && (is_variant || is_clone))
			forwards |= passes_on(target, site, other, is_variant);
	}
	return forwards;
}

void entries__drop_forwarders(const struct probe_target *target, site_vec *sites)
{
	AUTO_VEC u64_vec forwarders = {};
	size_t kept = 0;

	vec__for_each(site, sites)
		if (is_forwarder(target, site, sites))
			vec__push(&forwarders, site->address);
	vec__for_each(site, sites)
		if (!site->symbol || !vec__contains(&forwarders, site->address))
			sites->items[kept++] = *site;
	sites->len = kept;
}

void entries__warn_of_loops(const struct probe_target *target, const site_vec *sites)
{
	vec__for_each(site, sites) {
		AUTO_CODE struct code code = {};
		bool loops = false;

		if (!site->symbol || site->address != site->symbol->address ||
		    !entries__decode(target, site->address, &code))
			continue;
		vec__for_each(instruction, &code.all)
			loops |= instruction->flow != FLOW_CALL &&
				 instruction->target == site->address;
		if (loops)
			log__warn(
				"'%s' jumps back to its first instruction, so its probe fires on each turn of that loop too",
				site->function);
	}
}

/* Whether the code at @address makes a call and then goes back to the start of the function. */
static bool restarts(const struct code *code, u64 address)
{
	const struct instruction *next = code__at(code, address);
	bool called = false;

	for (; next && next != vec__last(&code->all) && (!next->flow || next->flow == FLOW_CALL);
	     next++)
		called |= next->flow == FLOW_CALL;
	return called && next->flow == FLOW_JUMP && next->target == code->all.items->address;
}

void entries__skip_go_stack_checks(const struct probe_target *target, site_vec *sites)
{
	vec__for_each(site, sites) {
		AUTO_CODE struct code code = {};

		if (!entries__decode(target, site->address, &code) ||
		    code.all.items->address != site->address)
			continue;
		for (size_t i = 0; i < min(code.all.len, LONGEST_STACK_CHECK); i++) {
			const struct instruction *instruction = &code.all.items[i];

			if (instruction->flow != FLOW_BRANCH ||
			    !restarts(&code, instruction->target))
				continue;
			site->address = instruction->address + instruction->size;
			site->scope = NULL;
			site->instance = NULL;
			site->is_statement = false;
		}
	}
}

struct error *entries__use_go_exits(const struct probe_target *target, site_vec *sites)
{
	AUTO_VEC site_vec entries = *sites;

	*sites = (site_vec){};
	vec__for_each(entry, &entries) {
		AUTO_CODE struct code code = {};
		size_t before = sites->len;

		entries__decode(target, entry->address, &code);
		vec__for_each(instruction, &code.all)
			if (instruction->flow == FLOW_RETURN && !code.damaged)
				vec__push(sites, { instruction->address, entry->function,
						   entry->symbol, .is_exit = true });
		if (sites->len == before)
			return error__new(
				"cannot probe the return of '%s': a return probe would crash a Go program, and %s",
				entry->function,
				code.damaged ? "its instructions do not all decode" :
					       "it has no return instruction");
	}
	return NULL;
}

/* Whether some path from @address reads the result's register before anything changes it. */
static bool reads_result(const struct code *code, u64 address, u64_vec *visited)
{
	for (const struct instruction *next; (next = code__at(code, address));) {
		if (visited->len == LONGEST_RESULT_SEARCH || vec__contains(visited, address))
			break;
		vec__push(visited, address);
		if (next->reads_result ||
		    (next->flow == FLOW_BRANCH && reads_result(code, next->target, visited)))
			return true;
		if (next->writes_result || next->flow == FLOW_CALL || next->flow > FLOW_JUMP)
			break;
		address = next->flow == FLOW_JUMP ? next->target : address + next->size;
	}
	return false;
}

/* Whether it does nothing but give a register a value that a function could return. */
static bool only_computes(const struct instruction *instruction)
{
	static const char *const starts[] = { "mov", "lea", "xor",  "add", "sub", "and",
					      "or",  "set", "cmov", "cs",  "ldr" };
	bool is_stack_address = !strstr(instruction->mnemonic, "mov") &&
				!strstr(instruction->mnemonic, "ldr") &&
				strstr(instruction->operands, "sp");

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (starts_with(instruction->mnemonic, starts[i]))
			return !is_stack_address;
	return false;
}

/* What is put in the result's register and not used before the return can only be the result. */
static bool leaves_result(const struct probe_target *target, u64 address)
{
	AUTO_CODE struct code code = {};
	bool is_pending = false;

	entries__decode(target, address, &code);
	vec__for_each(instruction, &code.all) {
		if (instruction->flow == FLOW_RETURN && is_pending)
			return true;
		if (instruction->flow || instruction->reads_result || instruction->writes_result)
			is_pending = instruction->writes_result && only_computes(instruction);
	}
	return false;
}

enum result_use entries__result_use(const struct probe_target *target, u64 address)
{
	enum result_use use = RESULT_NO_CALLS;

	if (leaves_result(target, address))
		return RESULT_IN_USE;
	if (!target->binary || !target->arch || target->kind == BINARY_MODULE)
		return use;
	vec__for_each(caller, &target->symbols) {
		AUTO_CODE struct code code = {};

		if (caller->is_code &&
		    code__may_call(target->arch,
				   elf_file__read(target->binary, caller->address, caller->size),
				   caller->address, address))
			entries__decode(target, caller->address, &code);
		vec__for_each(call, &code.all) {
			AUTO_VEC u64_vec visited = {};

			if (call->flow != FLOW_CALL || call->target != address)
				continue;
			if (reads_result(&code, call->address + call->size, &visited))
				return RESULT_IN_USE;
			use = RESULT_NOT_READ;
		}
	}
	return use;
}

/* The kernel checks this for its own code, but would let a uprobe corrupt a program's. */
struct error *entries__check_boundary(const struct probe_target *target, const struct site *site)
{
	AUTO_CODE struct code code = {};
	u64 before = 0;

	if (target->kind != BINARY_USER || !entries__decode(target, site->address, &code) ||
	    code__at(&code, site->address))
		return NULL;
	vec__for_each(instruction, &code.all) {
		if (instruction->address > site->address)
			break;
		if (instruction->flow == FLOW_UNKNOWN)
			return NULL;
		before = instruction->address - site->symbol->address;
	}
	return error__new("%s+%" PRIu64
			  " is not the start of an instruction; the one there starts at +%" PRIu64,
			  site->function, site->offset, before);
}
