// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/prologue.h"

#include <ctype.h>

#include "data/probe-field.h"

#define VALUE BPF_REG_3 /* which is also where the reading helpers take their address */
#define CONTEXT BPF_REG_6
#define ERROR BPF_REG_7
#define SCRATCH_SLOT (-8)
#define MAX_NESTING 16
#define LOAD_64_BIT_CONSTANT (BPF_LD | BPF_DW) /* its mode, BPF_IMM, is 0 */

struct builder {
	const struct probe_def *def;
	const struct arch *arch;
	instruction_vec *code;
	struct kallsyms kallsyms;
};

/* How the value is read, from the type after the colon. */
struct shape {
	u32 size; /* 0 for a string or an array, of which the program gets the address */
	u32 bit_offset, bit_size;
	bool is_signed;
};

static void emit(struct builder *builder, u8 code, u8 to, u8 from, int offset, s32 immediate)
{
	vec__push(builder->code, { code, to, from, (__s16)offset, immediate });
}

static void load_constant(struct builder *builder, u8 to, u64 value)
{
	emit(builder, LOAD_64_BIT_CONSTANT, to, 0, 0, (s32)value);
	emit(builder, 0, 0, 0, 0, (s32)(value >> 32));
}

static void add_constant(struct builder *builder, u64 value)
{
	load_constant(builder, BPF_REG_0, value);
	emit(builder, BPF_ALU64 | BPF_ADD | BPF_X, VALUE, BPF_REG_0, 0, 0);
}

static void load_register(struct builder *builder, u32 number)
{
	emit(builder, BPF_LDX | BPF_MEM | BPF_DW, VALUE, CONTEXT,
	     builder->arch->registers[number].offset, 0);
}

/* Replaces the address in VALUE by the @size bytes there, or by 0 with the error noted. */
static void read_memory(struct builder *builder, u32 size, bool in_user_space)
{
	if (!size)
		return;
	emit(builder, BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, SCRATCH_SLOT, 0);
	emit(builder, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0);
	emit(builder, BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, SCRATCH_SLOT);
	emit(builder, BPF_ALU64 | BPF_MOV, BPF_REG_2, 0, 0, (s32)size);
	/* Like a kprobe's own fetches, the plain helper tells user addresses from the kernel's. */
	emit(builder, BPF_JMP | BPF_CALL, 0, 0, 0,
	     in_user_space || builder->def->is_uprobe ? BPF_FUNC_probe_read_user :
							BPF_FUNC_probe_read);
	emit(builder, BPF_ALU64 | BPF_OR | BPF_X, ERROR, BPF_REG_0, 0, 0);
	emit(builder, BPF_LDX | BPF_MEM | BPF_DW, VALUE, BPF_REG_10, SCRATCH_SLOT, 0);
}

static struct error *load_address(struct builder *builder, const char *text)
{
	AUTO_FREE char *name = xstrndup(text, strcspn(text, "+-"));
	u64 offset = strtoull(text + strlen(name), NULL, 0);

	if (isdigit((u8)*text)) {
		load_constant(builder, VALUE, strtoull(text, NULL, 0));
		return NULL;
	}
	if (builder->def->is_uprobe) {
		if (builder->def->is_return || *name)
			return error__new(
				"a program cannot be given a global at the return of a user function");
		load_register(builder, builder->arch->program_counter);
		add_constant(builder, offset - strtoull(builder->def->location, NULL, 16));
		return NULL;
	}
	if (!builder->kallsyms.symbols.len)
		TRY(kallsyms__read(&builder->kallsyms, KALLSYMS_PATH));
	vec__for_each(symbol, &builder->kallsyms.symbols) {
		if (streq(symbol->name, name)) {
			load_constant(builder, VALUE, symbol->address + offset);
			return NULL;
		}
	}
	return error__new("the running kernel has no symbol '%s'", name);
}

static struct error *load_special(struct builder *builder, const char *name)
{
	const struct arch *arch = builder->arch;
	const char *digits;
	u64 number;

	if (streq(name, "retval")) {
		load_register(builder, arch->return_value);
	} else if (streq(name, "stack")) {
		load_register(builder, arch->stack_pointer);
	} else if (skip_prefix(name, "stack", &digits) && text__to_u64(digits, &number)) {
		load_register(builder, arch->stack_pointer);
		add_constant(builder, number * 8);
		read_memory(builder, 8, false);
	} else if (skip_prefix(name, "arg", &digits) && text__to_u64(digits, &number) &&
		   number - 1 < arch->argument_count) {
		load_register(builder, arch->arguments[number - 1]);
	} else {
		return error__new("$%s cannot be passed to a program%s", name,
				  streq(name, "comm") ? "; call bpf_get_current_comm()" : "");
	}
	return NULL;
}

/* Leaves a fetch's value in VALUE. If it ends in a load from memory, that is of @size bytes. */
static struct error *evaluate(struct builder *builder, char *text, u32 size, int depth)
{
	char *open = strchr(text, '(');

	if (open && strchr("+-", *text) && ends_with(text, ")") && depth < MAX_NESTING) {
		bool in_user_space = text[1] == 'u';
		u64 offset = strtoull(text + 1 + in_user_space, NULL, 0);

		text[strlen(text) - 1] = '\0';
		TRY(evaluate(builder, open + 1, 8, depth + 1));
		add_constant(builder, *text == '-' ? -offset : offset);
		read_memory(builder, size, in_user_space);
		return NULL;
	}
	if (*text == '@') {
		TRY(load_address(builder, text + 1));
		read_memory(builder, size, false);
		return NULL;
	}
	if (*text == '$')
		return load_special(builder, text + 1);
	if (*text == '\\' && text[1] != '"') {
		load_constant(builder, VALUE, strtoull(text + 1, NULL, 0));
		return NULL;
	}
	for (u32 i = 0; *text == '%' && i < builder->arch->register_count; i++) {
		if (streq(text + 1, builder->arch->registers[i].name)) {
			load_register(builder, i);
			return NULL;
		}
	}
	return error__new("'%s' cannot be passed to a program", text);
}

static struct shape shape_of(const char *type)
{
	struct shape shape = { 8, 0, 64, false };
	char *rest;

	if (type && (strstr(type, "string") || strchr(type, '['))) {
		shape.size = 0;
	} else if (type && *type == 'b') {
		shape.bit_size = strtoul(type + 1, &rest, 10);
		shape.bit_offset = strtoul(rest + !!*rest, &rest, 10);
		shape.size = strtoul(rest + !!*rest, NULL, 10) / 8;
	} else if (type && (isdigit((u8)type[1]) || streq(type, "char"))) {
		shape.bit_size = strtoul(type + 1, NULL, 10) ?: 8;
		shape.size = shape.bit_size / 8;
		shape.is_signed = *type == 's';
	}
	return shape;
}

static struct error *add_value(struct builder *builder, char *word, int slot)
{
	char *fetch = strchr(word, '=') ? strchr(word, '=') + 1 : word, *type = fetch;

	strsep(&type, ":");

	struct field_tag tag = field_tag__parse(word);
	/* Of a char array the program gets the address, as it does of a string. */
	struct shape shape = shape_of(tag.kind == TAG_TEXT ? "string" : type);

	if (tag.kind == TAG_FLOAT && shape.size)
		return error__new("BPF has no floating point; add :x%u to '%.*s' to pass its bits",
				  tag.number, tag.name_length, word);
	if (tag.kind == TAG_HIGH_HALF)
		return error__new("'%.*s' is in two places; add :u32 to pass its low half",
				  tag.name_length, word);
	if (tag.kind == TAG_TEXT && !strchr("+-@", *fetch))
		return error__new("'%.*s' is not in memory here; pick its elements with [N]",
				  tag.name_length, word);
	shape.is_signed |= tag.kind == TAG_SIGNED;
	if (shape.size > 8 || !shape.bit_size || shape.bit_size > 64 ||
	    shape.bit_offset > 64 - shape.bit_size)
		return error__new("'%s' is not a type", type);
	TRY(evaluate(builder, fetch, shape.size, 0));
	if (shape.bit_size < 64) {
		emit(builder, BPF_ALU64 | BPF_LSH, VALUE, 0, 0,
		     (s32)(64 - shape.bit_size - shape.bit_offset));
		emit(builder, BPF_ALU64 | (shape.is_signed ? BPF_ARSH : BPF_RSH), VALUE, 0, 0,
		     (s32)(64 - shape.bit_size));
	}
	emit(builder, BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, VALUE, slot, 0);
	return NULL;
}

static int slot_of(int value)
{
	return SCRATCH_SLOT - 8 * (value + 1);
}

static struct error *build(struct builder *builder, char *arguments)
{
	int count = 0;

	emit(builder, BPF_ALU64 | BPF_MOV | BPF_X, CONTEXT, BPF_REG_1, 0, 0);
	emit(builder, BPF_ALU64 | BPF_MOV, ERROR, 0, 0, 0);
	for (char *word; (word = text__next_word(&arguments));) {
		if (field_tag__is_auxiliary(field_tag__parse(word)))
			continue;
		if (count == PROLOGUE_MAX_VALUES)
			return error__new(
				"a program takes at most %d variables, since BPF passes only five arguments",
				PROLOGUE_MAX_VALUES);
		TRY(add_value(builder, word, slot_of(count++)));
	}
	emit(builder, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, CONTEXT, 0, 0);
	emit(builder, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, ERROR, 0, 0);
	for (int i = 0; i < count; i++)
		emit(builder, BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_3 + i, BPF_REG_10, slot_of(i), 0);
	return NULL;
}

struct error *prologue__build(const struct probe_def *def, instruction_vec *code)
{
	struct builder builder = { def, arch__native(), .code = code };
	AUTO_FREE char *arguments = xstrdup(def->arguments);

	if (!builder.arch && *arguments)
		return error__new(
			"kperf cannot pass variables to a program on this kind of machine");

	struct error *err = build(&builder, arguments);

	kallsyms__free(&builder.kallsyms);
	return err;
}
