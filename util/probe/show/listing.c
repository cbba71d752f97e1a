// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/show/listing.h"

#include "base/pattern.h"
#include "dwarf/scope/statements.h"
#include "elf/demangle.h"
#include "io/log.h"
#include "probe-fields/probe-field.h"
#include "probe/events/stale.h"
#include "probe/sites/site.h"
#include "probe/spec/names.h"
#include "probe/spec/spec.h"

#define NAME_WIDTH 20
#define LONGEST_PLAIN_HINT 3
#define MOST_MERGED_LINES 16

/* Probes of one file are usually listed together, so the last target is kept open. */
struct lister {
	const struct cache *cache;
	const struct probe_scope *asked; /* on the command line */
	char *key;
	struct probe_target target;
	bool usable;
};

static struct probe_target *target_of(struct lister *lister, const struct probe_scope *scope)
{
	const char *key = scope->executable ?: scope->module ?: "";

	if (!lister->key || !streq(lister->key, key)) {
		free(lister->key);
		lister->key = xstrdup(key);
		probe_target__close(&lister->target);
		lister->target = (struct probe_target){};
		lister->usable = !failed(probe_target__open(&lister->target, scope, lister->cache));
		lister->target.keeps_mangled = scope->executable ?
						       lister->asked->keeps_mangled :
						       lister->asked->keeps_kernel_mangled;
	}
	return lister->usable ? &lister->target : NULL;
}

static bool find_address(const struct probe_target *target, const char *location, u64 *address)
{
	AUTO_FREE char *name = xstrndup(location, strcspn(location, "+"));
	const char *plus = strchr(location, '+');

	if (target->kind == BINARY_USER)
		return elf_file__offset_to_address(target->binary, strtoull(location, NULL, 16),
						   address);

	const struct raw_symbol *symbol = kallsyms__find(&target->symbols, name);

	if (!symbol || (target->is_live && target->kallsyms.hidden))
		return false;
	*address = symbol->address + (plus ? strtoull(plus + 1, NULL, 0) : 0);
	return true;
}

static void describe_place(struct probe_target *target, const char *location, bool is_return,
			   struct buf *out)
{
	u64 address;
	const struct raw_symbol *function = target && find_address(target, location, &address) ?
						    probe_target__function_at(target, address) :
						    NULL;
	AUTO_FREE char *readable =
		function && !target->keeps_mangled ? demangle(function->name, DEMANGLE_NAME) : NULL;

	struct site site = { .address = function ? address : 0 };
	const struct scope *scope = function ? site__scope(target, &site) : NULL;
	struct scope_function source = scope ? scope__function(scope) : (struct scope_function){};
	u32 line =
		source.file && address != function->address ? statements__line_of_scope(scope) : 0;

	buf__puts(out, !function ? location : readable ?: function->name);
	if (line > source.line)
		buf__printf(out, ":%u", line - source.line);
	else if (function && address != function->address)
		buf__printf(out, "+%" PRIu64, address - function->address);
	buf__printf(out, "%s%s%s", is_return ? "%return" : "", source.file ? "@" : "",
		    source.file ?: "");
}

/* @stale is NULL, or why the event is. */
static void add_event_line(const char *name, const char *description, const char *stale,
			   struct buf *out)
{
	buf__printf(out, "  %-*s (", NAME_WIDTH, name);
	buf__text(out, description);
	buf__puts(out, stale ? ") [stale: " : ")");
	buf__text(out, stale ?: "");
	buf__puts(out, stale ? "]\n" : "\n");
}

static const char *module_of(const struct registered_probe *probe, struct arena *arena)
{
	const char *colon = strchr(probe->location, ':');

	return colon ? arena__copy(arena, probe->location, colon - probe->location) : NULL;
}

static void describe_rest(const struct registered_probe *probe, struct arena *arena,
			  struct buf *out)
{
	const char *file = probe->path ?: module_of(probe, arena), *separator = " with ";

	if (file)
		buf__printf(out, " in %s", file);
	for (char *rest = arena__strdup(arena, probe->arguments), *word;
	     (word = text__next_word(&rest));) {
		struct field_tag tag = field_tag__parse(word);

		if (field_tag__is_auxiliary(tag))
			continue;
		buf__printf(out, "%s%.*s", separator,
			    tag.kind ? tag.name_length : (int)strcspn(word, "="), word);
		separator = " ";
	}
}

static void list_site(struct lister *lister, const struct registered_probe *probe, bool is_foreign,
		      struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_BUF struct buf text = {};
	const char *module = module_of(probe, &arena);
	struct probe_target *target = target_of(
		lister, &(struct probe_scope){ probe->path, module, lister->asked->vmlinux,
					       .root = lister->asked->root });
	bool is_checked = is_foreign && target && probe->path && *probe->path == '/';

	buf__puts(&text, "on ");
	describe_place(target, probe->location + (module ? strlen(module) + 1 : 0),
		       probe->is_return, &text);
	describe_rest(probe, &arena, &text);
	add_event_line(probe->name, buf__string(&text),
		       is_checked ? stale__check_site(target, probe, &arena) : NULL, out);
}

static size_t count_sites(const struct registry *registry, const char *name)
{
	size_t count = 0;

	vec__for_each(probe, &registry->probes)
		count += streq(probe->name, name);
	return count;
}

/*
 * Lists an event in one line, by its spec, if it is stale, has many sites or probes return
 * instructions. Returns false for any other.
 */
static bool list_by_spec(const struct registry *registry, const struct registered_probe *probe,
			 const struct probe_metadata *metadata, struct arena *arena,
			 struct buf *out)
{
	size_t sites = count_sites(registry, probe->name);
	AUTO_SPEC struct probe_spec spec = {};
	AUTO_BUF struct buf text = {};
	struct probe_scope current;
	const char *stale;

	if (failed(probe_spec__parse(&spec, metadata->spec)) ||
	    failed(probe_build__check(&metadata->build, NULL, arena, &stale, &current)))
		return false;

	bool is_few = sites <= (metadata->options.merge ? MOST_MERGED_LINES : 1);

	if (!stale && (log__is_verbose() || (is_few && spec.is_return == probe->is_return)))
		return false;
	buf__printf(&text, "on %s", spec.point);
	describe_rest(probe, arena, &text);
	if (sites > 1)
		buf__printf(&text, ", %zu sites", sites);
	add_event_line(probe->name, buf__string(&text), stale, out);
	return true;
}

static void list_event(struct lister *lister, const struct registry *registry,
		       const struct registered_probe *first, struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	struct probe_metadata metadata;
	bool is_ours = probe_metadata__load(&metadata, registry, first, &arena);

	if (is_ours && list_by_spec(registry, first, &metadata, &arena, out))
		return;
	vec__for_each(probe, &registry->probes)
		if (streq(probe->name, first->name))
			list_site(lister, probe, !is_ours, out);
}

struct error *listing__probes(const char *filter, const struct probe_scope *scope,
			      const struct cache *cache, struct buf *out)
{
	AUTO_REGISTRY struct registry registry = {};
	struct lister lister = { .cache = cache, .asked = scope };

	TRY(pattern__check(filter));
	TRY(registry__open(&registry));
	registry__filter(&registry, scope->executable, scope->module, scope->namespace_pid);
	vec__for_each(probe, &registry.probes)
		if (pattern__matches(filter, probe->name, probe->event) &&
		    registry__is_first_site(&registry, probe))
			list_event(&lister, &registry, probe, out);
	probe_target__close(&lister.target);
	free(lister.key);
	return NULL;
}

struct error *listing__functions(struct probe_target *target, const char *filter, struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	TRY(pattern__check(filter));
	vec__for_each(symbol, &target->symbols) {
		if (!symbol->is_code || symbol->type == STT_NOTYPE ||
		    starts_with(symbol->name, "__pfx_"))
			continue;

		AUTO_FREE char *full = demangle__applies(symbol->name) && !target->keeps_mangled ?
					       name__readable(symbol->name, true) :
					       NULL;
		AUTO_FREE char *bare = target->keeps_mangled ? xstrdup(symbol->name) :
							       name__readable(symbol->name, false);

		if (pattern__matches(filter, full ?: symbol->name, bare))
			vec__push(&names, full ? arena__strdup(&arena, full) : symbol->name);
	}
	vec__sort(&names, text__compare_pointers);
	vec__for_each(name, &names) {
		if (name != names.items && streq(*name, name[-1]))
			continue;
		buf__text(out, *name);
		buf__putc(out, '\n');
	}
	return NULL;
}

struct error *listing__definitions(struct probe_defs *defs, bool force, struct buf *out)
{
	AUTO_NAMER struct namer namer = { .force = force };

	vec__for_each(def, &defs->all) {
		TRY(namer__propose(&namer, defs, def));
		namer__confirm(&namer, def);

		AUTO_FREE char *command =
			probe_def__command(def, def->group, def->event, def->path);

		if (def->path && !registry__is_tracefs_path(def->path) &&
		    (def == defs->all.items || def[-1].spec != def->spec))
			log__warn(
				"tracefs cannot take the path '%s' as it is; kperf probe --add uses a link to it",
				def->path);
		buf__text(out, command);
		buf__putc(out, '\n');
	}
	return NULL;
}

/* The kernel builds each boot-time probe's definition in 256 bytes, and drops one that is longer.
 */
static struct error *check_boot_length(const struct probe_def *def)
{
	const size_t limit = 255;
	AUTO_FREE char *text = xasprintf("p:kprobes/%s %s%s%s ", def->event, def->location,
					 def->is_return ? "%return" : "", def->arguments);

	return strlen(text) <= limit ?
		       NULL :
		       error__new(
			       "the definition of %s has %zu bytes, but boot-time tracing takes %zu; fetch fewer values",
			       def->event, strlen(text), limit);
}

/* A bootconfig value has no escapes, so it can hold only one kind of quote. */
static struct error *add_boot_probe(const struct probe_def *def, struct buf *out)
{
	char quote = strchr(def->arguments, '\'') ? '"' : '\'';

	if (def->is_uprobe)
		return error__new(
			"--bootconfig takes only probes in the kernel, and %s is a program",
			def->path);
	if (strchr(def->arguments, quote))
		return error__new("bootconfig cannot hold both kinds of quote, as in%s",
				  def->arguments);
	if (starts_with(def->location, "0x"))
		return error__new(
			"%s has no name for its place, whose address differs at the next boot",
			def->event);
	TRY(check_boot_length(def));
	buf__putc(out, quote);
	buf__text(out, def->location);
	buf__puts(out, def->is_return ? "%return" : "");
	buf__text(out, def->arguments);
	buf__putc(out, quote);
	return NULL;
}

struct error *listing__bootconfig(struct probe_defs *defs, bool force, struct buf *out)
{
	AUTO_NAMER struct namer namer = { .force = force };

	vec__for_each(def, &defs->all) {
		bool is_first = def == defs->all.items || def[-1].event_number != def->event_number;

		TRY(namer__propose(&namer, defs, def));
		namer__confirm(&namer, def);
		if (!def->is_uprobe && !streq(def->group, "probe") && !streq(def->group, "kprobes"))
			return error__new(
				"boot-time probes are all in the group kprobes, so '%s' cannot be used",
				def->group);
		if (is_first)
			buf__printf(out, "ftrace.event.kprobes.%s.probes = ", def->event);
		TRY(add_boot_probe(def, out));
		buf__puts(out, probe_defs__count_in_event(defs, def) > 1 ? ",\n\t" : "\n");
	}
	return NULL;
}

/* A glob that matches just the events that were added, or NULL. The caller frees it. */
static char *covering_glob(const struct batch *batch)
{
	const struct added_event *first = batch->added.items;
	size_t common = strlen(first->event);
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec matched = {};

	vec__for_each(added, &batch->added) {
		if (!streq(added->group, first->group))
			return NULL;
		while (strncmp(added->event, first->event, common) != 0)
			common--;
	}

	const char *glob = arena__printf(&arena, "%.*s*", (int)common, first->event);

	tracefs__list_events(&batch->registry.tracefs, first->group, glob, &arena, &matched);
	return matched.len == batch->added.len && !batch->dry_run ?
		       xasprintf("'%s:%s'", first->group, glob) :
		       NULL;
}

static void add_hint(const struct batch *batch, struct buf *out)
{
	AUTO_FREE char *glob = batch->added.len > LONGEST_PLAIN_HINT ? covering_glob(batch) : NULL;

	buf__printf(out, "\nYou can now use %s in all perf tools, such as:\n\n\tkperf record -e %s",
		    batch->added.len == 1 ? "it" : "them", glob ?: "");
	vec__for_each(added, &batch->added)
		if (!glob)
			buf__printf(out, "%s%s:%s", added == batch->added.items ? "" : ",",
				    added->group, added->event);
	buf__puts(out, " -aR sleep 1\n\n");
}

void listing__changes(const struct batch *batch, struct buf *out)
{
	vec__for_each(probe, &batch->deleted)
		buf__printf(out, "%s event: %s\n", batch->dry_run ? "Would remove" : "Removed",
			    (*probe)->name);
	if (!batch->added.len)
		return;
	buf__printf(out, "%s new event%s:\n", batch->dry_run ? "Would add" : "Added",
		    plural(batch->added.len));
	vec__for_each(added, &batch->added) {
		AUTO_FREE char *name = xasprintf("%s:%s", added->group, added->event);

		add_event_line(name, added->def->description, NULL, out);
	}
	if (!batch->dry_run)
		add_hint(batch, out);
}
