// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/kprobe-list.h"

#include "io/file.h"
#include "sys/kernel.h"

/* Its lines are "ADDRESS  KIND  SYMBOL+0xOFFSET  MODULE FLAGS". */
#define LIST "/sys/kernel/debug/kprobes/list"
/* The kernel moves a probe on a function's entry past an endbr64. */
#define LANDING_PAD_SIZE 4

static bool has_name(const char *list, const char *module, const char *symbol, u64 offset)
{
	AUTO_FREE char *text = xasprintf("  %s+0x%" PRIx64 "  %s ", symbol, offset, module);

	return strstr(list, text);
}

static bool has_address(const char *list, u64 address)
{
	AUTO_FREE char *text = xasprintf("%" PRIx64 "  ", address);

	return strstr(list, text);
}

/* 0 if it is hidden, or was in the __init code. */
static u64 address_of(struct kallsyms *kallsyms, const char *module, const char *name)
{
	if (!kallsyms->text.data)
		error__free(kallsyms__read(kallsyms, KALLSYMS_PATH));
	vec__for_each(symbol, &kallsyms->symbols)
		if (symbol->qualifier && streq(symbol->qualifier, module) &&
		    streq(symbol->name, name))
			return symbol->address;
	return 0;
}

bool kprobe_list__lacks(struct kprobe_list *kprobes, const char *module, const char *place)
{
	AUTO_FREE char *symbol = xstrndup(place, strcspn(place, "+"));
	u64 offset = strtoull(place + strlen(symbol), NULL, 10);

	if (!kernel__has_module(module))
		return false;
	kprobes->list = kprobes->list ?: file__read_text(LIST);
	if (!kprobes->list || has_name(kprobes->list, module, symbol, offset) ||
	    (!offset && has_name(kprobes->list, module, symbol, LANDING_PAD_SIZE)))
		return false;

	/* The list may know the place by another symbol, and kallsyms is slow to read. */
	u64 start = address_of(&kprobes->kallsyms, module, symbol);

	return start && !has_address(kprobes->list, start + offset) &&
	       !has_address(kprobes->list, start + offset + LANDING_PAD_SIZE);
}

void kprobe_list__free(struct kprobe_list *kprobes)
{
	free(kprobes->list);
	kallsyms__free(&kprobes->kallsyms);
}
