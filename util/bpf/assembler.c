// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/assembler.h"

#include <ctype.h>

#include "arch/place.h"
#include "base/text.h"

#define MAX_NESTING 16

u32 assembler__word_size(const struct assembler *assembler)
{
	return assembler->is_in_task ? sizeof(u64) : assembler->arch->word_size;
}

void assembler__add_constant(struct assembler *assembler, u64 value)
{
	emit__set(assembler->code, BPF_REG_0, value);
	emit__alu_register(assembler->code, BPF_ADD, VALUE, BPF_REG_0);
	if (assembler__word_size(assembler) == 4)
		emit__instruction(assembler->code, BPF_ALU | BPF_MOV | BPF_X, VALUE, VALUE, 0, 0);
}

void assembler__load_register(struct assembler *assembler, u32 number)
{
	emit__load(assembler->code, 8, VALUE, CONTEXT, assembler->arch->registers[number].offset);
}

s32 assembler__reading_helper(const struct assembler *assembler, bool in_user_space)
{
	if (assembler->is_in_task && !in_user_space)
		return BPF_FUNC_probe_read_kernel;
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
	emit__store_constant(assembler->code, 8, FRAME_POINTER, SCRATCH_SLOT, 0);
	emit__set_sum(assembler->code, BPF_REG_1, FRAME_POINTER, SCRATCH_SLOT);
	emit__set(assembler->code, BPF_REG_2, size);
	emit__call(assembler->code, assembler__reading_helper(assembler, in_user_space));
	emit__alu_register(assembler->code, BPF_OR, ERROR, BPF_REG_0);
	emit__load(assembler->code, 8, VALUE, FRAME_POINTER, SCRATCH_SLOT);
}

static struct error *load_address(struct assembler *assembler, const char *text)
{
	AUTO_FREE char *name = xstrndup(text, strcspn(text, "+-"));
	u64 offset = strtoull(text + strlen(name), NULL, 0);

	if (isdigit((u8)*text)) {
		emit__set(assembler->code, VALUE, strtoull(text, NULL, 0));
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
			emit__set(assembler->code, VALUE, symbol->address + offset);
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
	} else if (streq(name, "current")) {
		emit__call(assembler->code, BPF_FUNC_get_current_task);
		emit__set_sum(assembler->code, VALUE, BPF_REG_0, 0);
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
		TRY(evaluate(assembler, open + 1, assembler__word_size(assembler), depth + 1));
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
		emit__set(assembler->code, VALUE, strtoull(text + 1, NULL, 0));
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

	assembler->is_in_task = strstr(fetch, FETCH_CURRENT);
	return evaluate(assembler, text, size, 0);
}

void assembler__take_bits(struct assembler *assembler, struct value_layout layout)
{
	if (layout.bit_size == 64)
		return;
	emit__alu(assembler->code, BPF_LSH, VALUE, (s32)(64 - layout.bit_size - layout.bit_offset));
	emit__alu(assembler->code, layout.is_signed ? BPF_ARSH : BPF_RSH, VALUE,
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
