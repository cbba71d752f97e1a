// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/assembler.h"

#include <ctype.h>

#include "base/text.h"

#define MAX_NESTING 16

void assembler__emit(struct assembler *assembler, u8 code, u8 to, u8 from, int offset,
		     s32 immediate)
{
	vec__push(assembler->code, { code, to, from, (__s16)offset, immediate });
}

static void load_constant(struct assembler *assembler, u8 to, u64 value)
{
	assembler__emit(assembler, LOAD_64_BIT_CONSTANT, to, 0, 0, (s32)value);
	assembler__emit(assembler, 0, 0, 0, 0, (s32)(value >> 32));
}

void assembler__add_constant(struct assembler *assembler, u64 value)
{
	load_constant(assembler, BPF_REG_0, value);
	assembler__emit(assembler, BPF_ALU64 | BPF_ADD | BPF_X, VALUE, BPF_REG_0, 0, 0);
	if (assembler->arch->word_size == 4)
		assembler__emit(assembler, BPF_ALU | BPF_MOV | BPF_X, VALUE, VALUE, 0, 0);
}

void assembler__load_register(struct assembler *assembler, u32 number)
{
	assembler__emit(assembler, BPF_LDX | BPF_MEM | BPF_DW, VALUE, CONTEXT,
			assembler->arch->registers[number].offset, 0);
}

static s32 reading_helper(const struct assembler *assembler, bool in_user_space)
{
	if (assembler->may_sleep)
		return BPF_FUNC_copy_from_user;
	/* Like a kprobe's own fetches, the plain helper tells user addresses from the kernel's. */
	return in_user_space || assembler->def->is_uprobe ? BPF_FUNC_probe_read_user :
							    BPF_FUNC_probe_read;
}

void assembler__read_memory(struct assembler *assembler, u32 size, bool in_user_space)
{
	if (!size)
		return;
	assembler__emit(assembler, BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, SCRATCH_SLOT, 0);
	assembler__emit(assembler, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0);
	assembler__emit(assembler, BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, SCRATCH_SLOT);
	assembler__emit(assembler, BPF_ALU64 | BPF_MOV, BPF_REG_2, 0, 0, (s32)size);
	assembler__emit(assembler, BPF_JMP | BPF_CALL, 0, 0, 0,
			reading_helper(assembler, in_user_space));
	assembler__emit(assembler, BPF_ALU64 | BPF_OR | BPF_X, ERROR, BPF_REG_0, 0, 0);
	assembler__emit(assembler, BPF_LDX | BPF_MEM | BPF_DW, VALUE, BPF_REG_10, SCRATCH_SLOT, 0);
}

static struct error *load_address(struct assembler *assembler, const char *text)
{
	AUTO_FREE char *name = xstrndup(text, strcspn(text, "+-"));
	u64 offset = strtoull(text + strlen(name), NULL, 0);

	if (isdigit((u8)*text)) {
		load_constant(assembler, VALUE, strtoull(text, NULL, 0));
		return NULL;
	}
	if (assembler->def->is_uprobe) {
		if (assembler->def->is_return || *name)
			return error__new(
				"a program cannot be given a global at the return of a user function");
		assembler__load_register(assembler, assembler->arch->program_counter);
		assembler__add_constant(assembler,
					offset - strtoull(assembler->def->location, NULL, 16));
		return NULL;
	}
	if (!assembler->kallsyms.symbols.len)
		TRY(kallsyms__read(&assembler->kallsyms, KALLSYMS_PATH));
	vec__for_each(symbol, &assembler->kallsyms.symbols) {
		if (streq(symbol->name, name)) {
			load_constant(assembler, VALUE, symbol->address + offset);
			return NULL;
		}
	}
	return error__new("the running kernel has no symbol '%s'", name);
}

static struct error *load_special(struct assembler *assembler, const char *name)
{
	const struct arch *arch = assembler->arch;
	const char *digits;
	u64 number;

	if (streq(name, "retval")) {
		assembler__load_register(assembler, arch->return_value);
	} else if (streq(name, "stack")) {
		assembler__load_register(assembler, arch->stack_pointer);
	} else if (skip_prefix(name, "stack", &digits) && text__to_u64(digits, &number)) {
		assembler__load_register(assembler, arch->stack_pointer);
		assembler__add_constant(assembler, number * 8);
		assembler__read_memory(assembler, 8, false);
	} else if (skip_prefix(name, "arg", &digits) && text__to_u64(digits, &number) &&
		   number - 1 < arch->argument_count) {
		assembler__load_register(assembler, arch->arguments[number - 1]);
	} else {
		return error__new("$%s cannot be passed to a program%s", name,
				  streq(name, "comm") ? "; call bpf_get_current_comm()" : "");
	}
	return NULL;
}

static struct error *evaluate(struct assembler *assembler, char *text, u32 size, int depth)
{
	char *open = strchr(text, '(');

	if (open && strchr("+-", *text) && ends_with(text, ")") && depth < MAX_NESTING) {
		bool in_user_space = text[1] == 'u';
		u64 offset = strtoull(text + 1 + in_user_space, NULL, 0);

		text[strlen(text) - 1] = '\0';
		TRY(evaluate(assembler, open + 1, assembler->arch->word_size, depth + 1));
		assembler__add_constant(assembler, *text == '-' ? -offset : offset);
		assembler__read_memory(assembler, size, in_user_space);
		return NULL;
	}
	if (*text == '@') {
		TRY(load_address(assembler, text + 1));
		assembler__read_memory(assembler, size, false);
		return NULL;
	}
	if (*text == '$')
		return load_special(assembler, text + 1);
	if (*text == '\\' && text[1] != '"') {
		load_constant(assembler, VALUE, strtoull(text + 1, NULL, 0));
		return NULL;
	}
	for (u32 i = 0; *text == '%' && i < assembler->arch->register_count; i++) {
		if (streq(text + 1, assembler->arch->registers[i].name)) {
			assembler__load_register(assembler, i);
			return NULL;
		}
	}
	return error__new("'%s' cannot be passed to a program", text);
}

struct error *assembler__evaluate(struct assembler *assembler, const char *fetch, u32 size)
{
	AUTO_FREE char *text = xstrdup(fetch);

	return evaluate(assembler, text, size, 0);
}

void assembler__take_bits(struct assembler *assembler, struct value_layout layout)
{
	if (layout.bit_size == 64)
		return;
	assembler__emit(assembler, BPF_ALU64 | BPF_LSH, VALUE, 0, 0,
			(s32)(64 - layout.bit_size - layout.bit_offset));
	assembler__emit(assembler, BPF_ALU64 | (layout.is_signed ? BPF_ARSH : BPF_RSH), VALUE, 0, 0,
			(s32)(64 - layout.bit_size));
}

struct value_layout value_layout__of(const char *type)
{
	struct value_layout layout = { 8, 0, 64, false };
	char *rest;

	if (type && (strstr(type, "string") || strchr(type, '['))) {
		layout.size = 0;
	} else if (type && *type == 'b') {
		layout.bit_size = strtoul(type + 1, &rest, 10);
		layout.bit_offset = strtoul(rest + !!*rest, &rest, 10);
		layout.size = strtoul(rest + !!*rest, NULL, 10) / 8;
	} else if (type && (isdigit((u8)type[1]) || streq(type, "char"))) {
		layout.bit_size = strtoul(type + 1, NULL, 10) ?: 8;
		layout.size = layout.bit_size / 8;
		layout.is_signed = *type == 's';
	}
	return layout;
}
