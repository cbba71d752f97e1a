// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/format-enums.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "base/intern.h"
#include "io/file.h"
#include "tracepoint/lexer.h"
#include "tracepoint/print-format.h"

#define RUNNING_BTF "/sys/kernel/btf"

/* What BTF says about one name. */
struct finding {
	bool is_typedef, is_enumerator;
	bool is_unusable; /* it has several values, or one whose sign is in doubt */
	int value;
};

typedef VEC(struct finding) finding_vec;

struct unresolved {
	struct tracepoint_source *source; /* NULL once it is done */
	const struct print_format *format;
	u32 marker; /* a typedef that only the tracepoint's own binary has */
};

struct resolver {
	VEC(struct unresolved) formats;
	size_t left;
	struct intern_table names;
	struct arena *arena;
};

static void resolver__free(struct resolver *resolver)
{
	vec__free(&resolver->formats);
	intern__free(&resolver->names);
}

static void add_format(struct resolver *resolver, struct tracepoint_source *source)
{
	struct arena *arena = resolver->arena;
	const struct tracepoint *tracepoint =
		tracepoint__parse(source->system, source->format, sizeof(long), arena);
	const struct print_format *format =
		tracepoint ? print_format__compile(tracepoint, arena) : NULL;

	if (!format || !format->pieces || !*format->unknown_names)
		return;
	for (const char **name = format->unknown_names; *name; name++)
		intern__add(&resolver->names, *name, lexer__word_length(*name));

	const char *marker = arena__printf(arena, "btf_trace_%s", tracepoint->name);

	vec__push(&resolver->formats,
		  { source, format, intern__add_string(&resolver->names, marker) });
	resolver->left++;
}

static struct finding *find(const struct resolver *resolver, const struct btf *btf, u32 name_offset,
			    finding_vec *findings)
{
	const char *name = btf__name_by_offset(btf, name_offset) ?: "";
	u32 id;

	return intern__find(&resolver->names, name, strlen(name), &id) ? &findings->items[id] :
									 NULL;
}

static void scan_enum(const struct resolver *resolver, const struct btf *btf,
		      const struct btf_type *type, finding_vec *findings)
{
	for (const struct btf_enum *it = btf_enum(type); it < btf_enum(type) + btf_vlen(type);
	     it++) {
		struct finding *finding = find(resolver, btf, it->name_off, findings);

		if (!finding)
			continue;
		finding->is_unusable |= (finding->is_enumerator && finding->value != it->val) ||
					(it->val < 0 && !btf_kflag(type));
		finding->is_enumerator = true;
		finding->value = it->val;
	}
}

static void scan(const struct resolver *resolver, const struct btf *btf, finding_vec *findings)
{
	const struct btf *base = btf__base_btf(btf);

	for (u32 id = base ? btf__type_cnt(base) : 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		struct finding *finding =
			btf_is_typedef(type) ? find(resolver, btf, type->name_off, findings) : NULL;

		if (finding)
			finding->is_typedef = true;
		if (btf_is_enum(type))
			scan_enum(resolver, btf, type, findings);
	}
}

static void rewrite(struct resolver *resolver, const struct unresolved *unresolved,
		    const finding_vec *findings)
{
	const char *rest = unresolved->source->format;
	AUTO_BUF struct buf out = {};

	for (const char **name = unresolved->format->unknown_names; *name; name++) {
		size_t length = lexer__word_length(*name);
		const struct finding *finding =
			&findings->items[intern__add(&resolver->names, *name, length)];

		if (!finding->is_enumerator || finding->is_unusable)
			continue;
		buf__add(&out, rest, *name - rest);
		buf__printf(&out, finding->value < 0 ? "(%d)" : "%d", finding->value);
		rest = *name + length;
	}
	buf__puts(&out, rest);
	unresolved->source->format = arena__strdup(resolver->arena, buf__string(&out));
}

/* Another module may give the name another value, so only the tracepoint's own BTF is used. */
static void resolve_own(struct resolver *resolver, const struct btf *btf, finding_vec *findings)
{
	scan(resolver, btf, findings);
	vec__for_each(unresolved, &resolver->formats) {
		if (!unresolved->source || !findings->items[unresolved->marker].is_typedef)
			continue;
		rewrite(resolver, unresolved, findings);
		unresolved->source = NULL;
		resolver->left--;
	}
}

static void resolve_modules(struct resolver *resolver, struct btf *kernel,
			    const finding_vec *kernel_findings)
{
	AUTO_VEC string_vec modules = {};

	if (failed(file__list_directory(RUNNING_BTF, resolver->arena, &modules)))
		return;
	vec__for_each(module, &modules) {
		if (!resolver->left || streq(*module, "vmlinux"))
			continue;

		AUTO_FREE char *path = xasprintf(RUNNING_BTF "/%s", *module);
		struct btf *btf = btf__parse_raw_split(path, kernel);
		AUTO_VEC finding_vec findings = {};

		vec__for_each(finding, kernel_findings)
			vec__push(&findings, *finding);
		if (btf)
			resolve_own(resolver, btf, &findings);
		btf__free(btf);
	}
}

void format_enums__resolve(struct tracing_source *source, struct arena *arena)
{
	GUARD(resolver__free) struct resolver resolver = { .arena = arena };
	AUTO_VEC finding_vec findings = {};

	vec__for_each(tracepoint, &source->tracepoints)
		add_format(&resolver, tracepoint);
	if (!resolver.left)
		return;
	libbpf_set_print(NULL);

	struct btf *kernel = btf__parse_raw(RUNNING_BTF "/vmlinux");

	if (!kernel)
		return;
	while (findings.len < intern__count(&resolver.names))
		vec__push(&findings, {});
	resolve_own(&resolver, kernel, &findings);
	resolve_modules(&resolver, kernel, &findings);
	btf__free(kernel);
}
