// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/site-fetch.h"

#include "arch/place.h"
#include "probe/arguments/fields.h"

void fetch_word__free(struct fetch_word *argument)
{
	free(argument->words);
}

const struct format_field *site_fetch__first_field(const struct site_fetch *fetch)
{
	return fetch->format->fields + fetch->format->common_count +
	       (fetch->sites->is_return ? 2 : 1);
}

/* @word is one of ->words. A fetch that the kernel cannot make is no trouble if it reads a task. */
static void split_word(struct fetch_word *argument, char *word)
{
	word = strchr(word, '=') ? strchr(word, '=') + 1 : word;
	word += *word == DEFERRED_FETCH && strstr(word, FETCH_CURRENT);
	argument->fetch = strsep(&word, ":");
	argument->type = word;
}

struct fetch_word site_fetch__word(const struct site_fetch *fetch, const struct format_field *field)
{
	struct fetch_word argument = { .words = xstrdup(fetch->assembler.def->arguments) };
	char *rest = argument.words, *word = text__next_word(&rest);

	for (const struct format_field *at = site_fetch__first_field(fetch); at < field; at++)
		word = text__next_word(&rest);
	split_word(&argument, word);
	return argument;
}

static bool has_one_way(const struct site_fetch *fetch)
{
	for (size_t i = 1; i < fetch->site_count; i++)
		if (!streq(fetch->sites[i].arguments, fetch->sites->arguments) ||
		    strchr(fetch->sites->arguments, '@'))
			return false;
	return true;
}

struct error *site_fetch__at_each_site(struct site_fetch *fetch,
				       struct error *(*emit)(struct site_fetch *fetch,
							     const void *context),
				       const void *context)
{
	struct assembler *assembler = &fetch->assembler;
	AUTO_VEC jump_vec to_end = {};
	size_t count = has_one_way(fetch) ? 1 : fetch->site_count;

	assembler->arch = arch__native();
	assembler->code = fetch->code;
	for (size_t i = 0; i + 1 < count; i++) {
		assembler->def = &fetch->sites[i];
		assembler__load_register(assembler, assembler->arch->program_counter);
		emit__alu(fetch->code, BPF_AND, VALUE, PAGE_OFFSET_MASK);

		size_t is_another = emit__jump_if(fetch->code, VALUE, BPF_JNE,
						  (s32)probe_def__page_offset(assembler->def));

		TRY(emit(fetch, context));
		vec__push(&to_end, emit__jump(fetch->code));
		emit__patch_jump(fetch->code, is_another);
	}
	assembler->def = fetch->sites ? &fetch->sites[count - 1] : NULL;
	TRY(emit(fetch, context));
	emit__patch_jumps(fetch->code, &to_end);
	return NULL;
}

struct error *site_fetch__evaluate(struct site_fetch *fetch, const struct fetch_word *argument)
{
	struct value_layout layout = value_layout__of(argument->type);

	if (*argument->fetch == DEFERRED_FETCH)
		return error__new("it cannot follow a pointer in the memory of a 32-bit program");
	if (!value_layout__is_valid(layout) || strstr(argument->type ?: "", "string[") ||
	    strpbrk(argument->type ?: "", "%") || streq(argument->type ?: "", "symstr"))
		return error__new("it cannot read the type '%s'", argument->type);
	emit__set(fetch->code, ERROR, 0);
	TRY(assembler__evaluate(&fetch->assembler, argument->fetch, layout.size));
	assembler__take_bits(&fetch->assembler, layout);
	if (!strpbrk(argument->fetch, "(@$"))
		return NULL;

	size_t was_read = emit__jump_if(fetch->code, ERROR, BPF_JEQ, 0);

	emit__set(fetch->code, VALUE, 0);
	emit__patch_jump(fetch->code, was_read);
	return NULL;
}

struct error *site_fetch__named(struct site_fetch *fetch, const char *name)
{
	GUARD(fetch_word__free)
	struct fetch_word argument = { .words = xstrdup(fetch->assembler.def->arguments) };

	for (char *rest = argument.words, *word; (word = text__next_word(&rest));) {
		if (starts_with(word, name) && word[strlen(name)] == '=') {
			split_word(&argument, word);
			return site_fetch__evaluate(fetch, &argument);
		}
	}
	emit__set(fetch->code, VALUE, 0);
	return NULL;
}

struct error *site_fetch__find_field(struct site_fetch *fetch, const struct format_field *field)
{
	instruction_vec *code = fetch->code;

	if (field->storage && (!format_field__is_text(field) || !strstr(field->type_name, "char") ||
			       streq(fetch->format->system, "syscalls")))
		return error__new("it cannot read the field '%s'", field->name);
	if (!field->storage) {
		emit__set_sum(code, VALUE, CONTEXT, (s32)field->offset);
		return NULL;
	}
	emit__load(code, 4, BPF_REG_1, CONTEXT, (int)field->offset);
	emit__alu(code, BPF_AND, BPF_REG_1, 0xffff);
	emit__set_sum(code, VALUE, CONTEXT,
		      field->storage == STORED_REL_LOC ? (s32)(field->offset + field->size) : 0);
	emit__alu_register(code, BPF_ADD, VALUE, BPF_REG_1);
	return NULL;
}

void site_fetch__copy(struct site_fetch *fetch, s32 helper, u8 base, int offset, u32 size)
{
	emit__set_sum(fetch->code, BPF_REG_1, base, offset);
	emit__set(fetch->code, BPF_REG_2, size);
	emit__call(fetch->code, helper);
}

bool site_fetch__is_in_user_space(const struct site_fetch *fetch, const struct fetch_word *argument)
{
	return (fetch->sites->is_uprobe && !fetch->assembler.is_in_task) ||
	       argument->fetch[1] == 'u' || streq(argument->type, "ustring");
}

/* Like a kprobe's own fetches, the plain helper tells user addresses from the kernel's. */
s32 site_fetch__string_helper(const struct site_fetch *fetch, const struct fetch_word *argument)
{
	return site_fetch__is_in_user_space(fetch, argument) ? BPF_FUNC_probe_read_user_str :
							       BPF_FUNC_probe_read_str;
}

void site_fetch__free(struct site_fetch *fetch)
{
	kallsyms__free(&fetch->assembler.kallsyms);
}
