// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/target-code.h"

#include "elf/eh-frame.h"
#include "probe/target/library-functions.h"

static const struct raw_symbol *stub_at(struct probe_target *target, u64 address)
{
	vec__for_each(stub, probe_target__stubs(target))
		if (stub->address == address)
			return stub;
	return NULL;
}

bool target_code__is_executable(const struct probe_target *target, u64 address)
{
	const struct elf_file *file = target->binary;
	size_t index = file ? elf_file__section_of(file, address) : 0;
	GElf_Shdr section;

	if (index)
		return gelf_getshdr(elf_getscn(file->elf, index), &section) &&
		       section.sh_flags & SHF_EXECINSTR;
	for (size_t i = 0; file && !file->header.e_shnum && i < file->segments.len; i++)
		if (address - file->segments.items[i].address < file->segments.items[i].file_size)
			return file->segments.items[i].executable;
	return false;
}

bool target_code__function_at(const struct probe_target *target, u64 address,
			      struct function_bounds *bounds)
{
	const struct raw_symbol *symbol = probe_target__function_at(target, address);
	struct function_bounds found = { .symbol = symbol };

	if (!target_code__is_executable(target, address))
		return false;
	if (symbol && symbol->size) {
		*bounds = (struct function_bounds){ symbol->address, symbol->size, symbol };
		return true;
	}
	if (target->kind == BINARY_USER &&
	    eh_frame__function_at(target->binary, address, &found.start, &found.size)) {
		found.symbol = symbol && symbol->address == found.start ? symbol : NULL;
	} else if (symbol) {
		found.start = symbol->address;
		found.size = probe_target__size_of(target, symbol);
		/* The next symbol may be in another section, or there may be none. */
		for (u64 fits = 0, step = 1ULL << 20; step; step /= 2) {
			if (fits + step <= (found.size ?: UINT64_MAX) &&
			    elf_file__read(target->binary, found.start, fits + step).left)
				fits += step;
			found.size = step == 1 ? fits : found.size;
		}
	}
	*bounds = found;
	return address - found.start < found.size;
}

static const struct relocation *relocation_at(struct target_code *code, u64 address)
{
	const struct elf_file *file = code->target->binary;
	size_t index = elf_file__section_of(file, address);
	relocation_vec *all = hashmap__get_pointer(&code->relocations, index);
	GElf_Shdr section;

	if (!all) {
		all = xcalloc(1, sizeof(*all));
		hashmap__set_pointer(&code->relocations, index, all);
		if (index && gelf_getshdr(elf_getscn(file->elf, index), &section))
			relocations__read(file, elf_file__section_address(file, index),
					  section.sh_size, all);
	}
	return relocations__at(all, address);
}

u64 target_code__read_address(struct target_code *code, u64 address)
{
	u32 size = code->target->arch->word_size;
	struct cursor stored = elf_file__read(code->target->binary, address, size);
	u64 value = size == 4 ? cursor__u32(&stored) : cursor__u64(&stored);
	const struct relocation *relocation = value ? NULL : relocation_at(code, address);

	return relocation && !relocation->name ? relocation->value : value;
}

static void link_in_module(struct target_code *code, struct instruction *in)
{
	u64 field = in->address + in->size - 4;
	const struct relocation *relocation = in->size >= 4 ? relocation_at(code, field) : NULL;

	if (!relocation)
		return;
	in->import = relocation->name;
	in->target = in->import ? 0 : relocation->value + (relocation->is_relative ? 4 : 0);
}

static void link_in_program(struct target_code *code, struct instruction *in, struct arena *arena)
{
	struct probe_target *target = code->target;
	const struct elf_file *file = target->binary;

	const struct raw_symbol *function =
		in->target ? probe_target__function_at(target, in->target) : NULL;

	/* A symbol without a size, as _init is, may seem to reach into the PLT. */
	if (in->target && !(function && function->size && !strchr(function->name, '$'))) {
		const struct raw_symbol *stub = stub_at(target, in->target);

		if (stub) {
			in->import = arena__copy(arena, stub->name, strcspn(stub->name, "@"));
			in->target = 0;
		}
	}
	/* Any other slot is a variable, which the program may point elsewhere. */
	if (!in->reference ||
	    !starts_with(elf_file__section_name(file, elf_file__section_of(file, in->reference)),
			 ".got"))
		return;

	const struct relocation *slot = relocation_at(code, in->reference);

	in->import = slot ? slot->name : NULL;
	in->target = slot && !slot->name ? slot->value : 0;
}

bool target_code__decode(struct target_code *code, const struct function_bounds *function,
			 struct code *out)
{
	const struct probe_target *target = code->target;
	struct cursor bytes = elf_file__read(target->binary, function->start, function->size);
	size_t first = out->all.len;

	if (bytes.left)
		code__decode(out, target->arch, bytes, function->start);
	for (struct instruction *in = out->all.items + first; in < out->all.items + out->all.len;
	     in++) {
		if (in->flow < FLOW_CALL || in->flow > FLOW_JUMP)
			continue;
		if (target->kind == BINARY_MODULE)
			link_in_module(code, in);
		else if (target->kind == BINARY_USER &&
			 in->target - function->start >= function->size)
			link_in_program(code, in, &out->arena);
	}
	return out->all.len > first;
}

bool target_code__decode_at(struct target_code *code, u64 address, struct code *out)
{
	struct function_bounds function;

	return target_code__function_at(code->target, address, &function) &&
	       target_code__decode(code, &function, out);
}

const char *target_code__callee(const struct target_code *code, const struct instruction *call)
{
	const struct raw_symbol *symbol =
		call->target ? probe_target__function_at(code->target, call->target) : NULL;

	return symbol && symbol->address == call->target ? symbol->name : call->import;
}

bool target_code__is_c_library(const struct probe_target *target)
{
	return starts_with(path__base(target->path ?: ""), "libc") &&
	       probe_target__count_named(target, "gnu_get_libc_version");
}

unsigned int target_code__local_behaviour(const struct target_code *code, const char *name)
{
	unsigned int known = library_function__find(name);
	unsigned int risks = known & (CALL_UNWINDS | CALL_EXITS | CALL_READS_RETURN_ADDRESS);

	if (!known || *name == '_' || strchr(name, '.') || target_code__is_c_library(code->target))
		return known;
	return risks ? risks | CALL_IS_OPAQUE : 0;
}

unsigned int target_code__call_behaviour(const struct target_code *code,
					 const struct instruction *call)
{
	return call->import ? library_function__find(call->import) :
			      target_code__local_behaviour(code, target_code__callee(code, call));
}

static bool can_return(struct target_code *code, u64 address)
{
	AUTO_CODE struct code callee = { .skips_effects = true };

	if (!target_code__decode_at(code, address, &callee) || callee.damaged)
		return true;
	vec__for_each(in, &callee.all)
		if (in->flow == FLOW_RETURN ||
		    ((in->flow == FLOW_JUMP || in->flow == FLOW_BRANCH) &&
		     !code__at(&callee, in->target)))
			return true;
	/* Assembly may fall through into the next function. */
	return !vec__last(&callee.all)->flow &&
	       !starts_with(vec__last(&callee.all)->mnemonic, "nop");
}

bool target_code__call_returns(struct target_code *code, const struct instruction *call)
{
	/* Symbol look-ups in a kernel are slow, and a trap follows its calls that do not return. */
	if (code->target->kind == BINARY_KERNEL)
		return true;
	if (target_code__call_behaviour(code, call) & CALL_NEVER_RETURNS)
		return false;
	if (!call->target || code->target->kind != BINARY_USER)
		return true;
	if (!hashmap__get(&code->returns, call->target))
		hashmap__set(&code->returns, call->target, 1 + can_return(code, call->target));
	return hashmap__get(&code->returns, call->target) - 1;
}

const struct frame_rule *target_code__frame(struct target_code *code, u64 address)
{
	struct probe_target *target = code->target;

	if (target->kind != BINARY_USER)
		return NULL;
	return frame_table__find(&code->frames, target->binary, address) ?:
		       target->debug.info ?
		       frame_table__find_in_debug(&code->frames, target->debug.info, address) :
		       NULL;
}

bool target_code__has_frame(struct target_code *code, u64 address)
{
	const struct frame_rule *rule = target_code__frame(code, address);
	const struct arch *arch = code->target->arch;

	return rule && (rule->cfa.operations || rule->cfa.base != arch->stack_pointer ||
			rule->cfa.offset != (s32)arch->pushed_by_call);
}

void target_code__free(struct target_code *code)
{
	hashmap__for_each(entry, &code->relocations) {
		vec__free((relocation_vec *)entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&code->relocations);
	hashmap__free(&code->returns);
	frame_table__free(&code->frames);
}
