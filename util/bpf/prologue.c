// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/prologue.h"

#include "probe-fields/probe-field.h"

static struct error *add_value(struct assembler *assembler, char *word, int slot)
{
	char *fetch = strchr(word, '=') ? strchr(word, '=') + 1 : word, *type = fetch;

	strsep(&type, ":");

	struct field_tag tag = field_tag__parse(word);
	/* Of a char array the program gets the address, as it does of a string. */
	struct value_layout layout = value_layout__of(tag.kind == TAG_TEXT ? "string" : type);

	if (tag.kind == TAG_FLOAT && layout.size)
		return error__new("BPF has no floating point; add :x%u to '%.*s' to pass its bits",
				  tag.number, tag.name_length, word);
	if (tag.kind == TAG_HIGH_HALF)
		return error__new("'%.*s' is in two places; add :u32 to pass its low half",
				  tag.name_length, word);
	if (tag.kind == TAG_TEXT && !strchr("+-@", *fetch))
		return error__new("'%.*s' is not in memory here; pick its elements with [N]",
				  tag.name_length, word);
	layout.is_signed |= tag.kind == TAG_SIGNED;
	if (!value_layout__is_valid(layout))
		return error__new("'%s' is not a type", type);
	TRY(assembler__evaluate(assembler, fetch, layout.size));
	assembler__take_bits(assembler, layout);
	emit__store(assembler->code, 8, FRAME_POINTER, slot, VALUE);
	return NULL;
}

static int slot_of(int value)
{
	return SCRATCH_SLOT - 8 * (value + 1);
}

static struct error *build(struct assembler *assembler, char *arguments)
{
	int count = 0;

	emit__set_sum(assembler->code, CONTEXT, BPF_REG_1, 0);
	emit__set(assembler->code, ERROR, 0);
	for (char *word; (word = text__next_word(&arguments));) {
		if (field_tag__is_auxiliary(field_tag__parse(word)))
			continue;
		if (count == PROLOGUE_MAX_VALUES)
			return error__new(
				"a program takes at most %d variables, since BPF passes only five arguments",
				PROLOGUE_MAX_VALUES);
		TRY(add_value(assembler, word, slot_of(count++)));
	}
	emit__set_sum(assembler->code, BPF_REG_1, CONTEXT, 0);
	emit__set_sum(assembler->code, BPF_REG_2, ERROR, 0);
	for (int i = 0; i < count; i++)
		emit__load(assembler->code, 8, BPF_REG_3 + i, FRAME_POINTER, slot_of(i));
	return NULL;
}

struct error *prologue__build(const struct probe_def *def, instruction_vec *code)
{
	struct assembler assembler = { def, arch__native(), .code = code };
	AUTO_FREE char *arguments = xstrdup(def->arguments);

	if (!assembler.arch && *arguments)
		return error__new(
			"kperf cannot pass variables to a program on this kind of machine");

	struct error *err = build(&assembler, arguments);

	kallsyms__free(&assembler.kallsyms);
	return err;
}
