// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/kprobe-audit.h"

#include "cache/probe-file.h"
#include "io/log.h"
#include "probe/events/kprobe-list.h"
#include "probe/target/module-data.h"
#include "sys/kernel.h"

/* How often kprobe_events and kprobe_profile are read in search of a consistent pair. */
#define TRIES 5

struct site_counts {
	u64 hits, misses;
};

static const struct event *find_event(const struct selection *selection, const char *tracepoint)
{
	vec__for_each(event, &selection->events.all)
		if (streq(selection->options.items[(*event)->index].tracepoint ?: "", tracepoint))
			return *event;
	return NULL;
}

static struct error *add_site(struct kprobe_audit *audit, const struct selection *selection,
			      struct kprobe_list *kprobes, const char *line)
{
	struct arena *arena = &audit->arena;
	struct definition_parts parts;

	if (!definition__split(line, false, arena, &parts))
		return NULL;

	const struct event *event =
		find_event(selection, arena__printf(arena, "%s:%s", parts.group, parts.event));
	const char *colon = strchr(parts.location, ':');
	const char *module =
		colon ? arena__copy(arena, parts.location, colon - parts.location) : NULL;
	bool by_address = module && module_data__is_by_address(line);

	if (!event)
		return NULL;
	if (module && kprobe_list__lacks(kprobes, module, colon + 1))
		return error__new(
			"%s cannot fire: the kernel dropped its probe when module %s was loaded. "
			"Delete the event with 'kperf probe -d', and add it again to learn why.",
			event->name, module);
	if (by_address && !module_data__is_current(module, line))
		return error__new(
			"%s reads a variable where an earlier load of module %s had it. Delete the "
			"event with 'kperf probe -d', and add it again.",
			event->name, module);
	vec__push(&audit->sites, { event, line, parts.event, module, parts.is_return,
				   .reads_by_address = by_address });
	return NULL;
}

/*
 * A line of kprobe_profile is "NAME HITS MISSES". It lacks the group, so it is matched to
 * kprobe_events by line number. Returns false if a kprobe was added or removed meanwhile.
 */
static bool read_counts(const struct kprobe_audit *audit, struct site_counts *counts)
{
	AUTO_ARENA struct arena arena = {};
	char *events = tracefs__read(&audit->tracefs, &arena, "kprobe_events");
	char *profile = tracefs__read(&audit->tracefs, &arena, "kprobe_profile");
	const char *again = tracefs__read(&audit->tracefs, &arena, "kprobe_events");
	size_t next = 0;

	if (!events || !profile || !again || !streq(events, again))
		return false;
	for (char *line; next < audit->sites.len && (line = text__next_line(&events));) {
		const struct audited_site *site = &audit->sites.items[next];
		char *numbers = text__next_line(&profile);

		if (!streq(line, site->line))
			continue;
		if (!numbers || !streq(text__next_word(&numbers), site->name) ||
		    !text__to_u64(text__next_word(&numbers) ?: "", &counts[next].hits) ||
		    !text__to_u64(text__trim(numbers), &counts[next].misses))
			return false;
		next++;
	}
	return true;
}

static void count_misses(struct kprobe_audit *audit)
{
	AUTO_FREE struct site_counts *counts = xcalloc(audit->sites.len, sizeof(*counts));

	for (int tries = 1; !read_counts(audit, counts); tries++)
		if (tries == TRIES)
			return;
	vec__for_each(site, &audit->sites) {
		u64 count = counts[site - audit->sites.items].misses;

		site->hits = counts[site - audit->sites.items].hits;
		site->missed += count - (count < site->last_count ? 0 : site->last_count);
		site->last_count = count;
	}
}

static struct error *add_sites(struct kprobe_audit *audit, const struct selection *selection)
{
	char *rest = tracefs__read(&audit->tracefs, &audit->arena, "kprobe_events");
	AUTO_KPROBE_LIST struct kprobe_list kprobes = {};

	for (char *line; (line = text__next_line(&rest));)
		TRY(add_site(audit, selection, &kprobes, line));
	return NULL;
}

struct error *kprobe_audit__open(struct kprobe_audit *audit, const struct selection *selection)
{
	bool any_module = false;

	audit->tracefs = selection->tracefs;
	audit->uevents = audit->log = -1;
	TRY(audit->tracefs.root ? add_sites(audit, selection) : NULL);
	if (audit->sites.len)
		count_misses(audit);
	vec__for_each(site, &audit->sites) {
		site->missed = 0;
		any_module |= site->module != NULL;
	}
	if (any_module) {
		audit->uevents = kernel__watch_modules();
		audit->log = kernel__watch_log();
	}
	return NULL;
}

int kprobe_audit__descriptor(const struct kprobe_audit *audit)
{
	return audit->sites.len ? audit->uevents : -1;
}

static void note_modules(struct kprobe_audit *audit)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec added = {};
	AUTO_BUF struct buf log = {};

	kernel__modules_added(audit->uevents, &arena, &added);
	kernel__read_log(audit->log, &log);
	vec__for_each(site, &audit->sites) {
		if (!site->module)
			continue;
		vec__for_each(name, &added) {
			if (streq(*name, site->module)) {
				site->was_reloaded = true;
				site->last_count = 0;
			}
		}
		site->was_dropped |=
			!!strstr(buf__string(&log),
				 arena__printf(&arena, "re-register probe %s on %s:", site->name,
					       site->module));
	}
}

void kprobe_audit__update(struct kprobe_audit *audit)
{
	if (!audit->sites.len)
		return;
	note_modules(audit);
	count_misses(audit);
}

bool kprobe_audit__has(const struct kprobe_audit *audit, const struct event *event)
{
	vec__for_each(site, &audit->sites)
		if (site->event == event)
			return true;
	return false;
}

u64 kprobe_audit__hits(const struct kprobe_audit *audit, const struct event *event)
{
	u64 hits = 0;

	vec__for_each(site, &audit->sites)
		hits += site->event == event ? site->hits : 0;
	return hits;
}

u64 kprobe_audit__missed(const struct kprobe_audit *audit, const struct event *event)
{
	u64 missed = 0;

	vec__for_each(site, &audit->sites)
		missed += site->event == event ? site->missed : 0;
	return missed;
}

static void describe_fault(const struct kprobe_audit *audit, const struct audited_site *site,
			   struct buf *out)
{
	u64 missed = kprobe_audit__missed(audit, site->event);

	if (site->was_dropped)
		buf__printf(
			out,
			"the kernel dropped the probe of %s when module %s was loaded, so its count "
			"is too low. Add the probe while the module is loaded to learn why.",
			site->event->name, site->module);
	else if (site->reads_by_address && site->was_reloaded)
		buf__printf(
			out,
			"module %s was loaded again, so %s has read a variable at its old address "
			"since. Add the probe anew after each load.",
			site->module, site->event->name);
	else if (missed)
		buf__printf(
			out,
			"the kernel missed %" PRIu64 " hit%s of %s, in this or other tasks: %s",
			missed, plural(missed), site->event->name,
			site->is_return ?
				"more calls were in progress than it had room for (maxactive), or another "
				"probe was running. Probe a line before the return, or a caller." :
				"another probe was running on that CPU. Use fewer probes, or probe a "
				"caller.");
}

struct error *kprobe_audit__check(const struct kprobe_audit *audit)
{
	AUTO_BUF struct buf faults = {};

	vec__for_each(site, &audit->sites) {
		AUTO_BUF struct buf fault = {};

		describe_fault(audit, site, &fault);
		if (fault.len && !strstr(buf__string(&faults), buf__string(&fault)))
			buf__printf(&faults, "%s%s", faults.len ? "\n  and " : "",
				    buf__string(&fault));
	}
	return faults.len ? error__new("%s", buf__string(&faults)) : NULL;
}

struct error *kprobe_audit__enforce(const struct kprobe_audit *audit, bool inexact)
{
	struct error *err = kprobe_audit__check(audit);

	vec__for_each(site, &audit->sites)
		if (site->reads_by_address && site->was_reloaded)
			return err;
	if (!inexact)
		return error__append(err, " --inexact takes the hits that were seen.");
	log__warn_error(err);
	return NULL;
}

void kprobe_audit__close(struct kprobe_audit *audit)
{
	if (audit->sites.len) {
		guard__close(&audit->uevents);
		guard__close(&audit->log);
	}
	vec__free(&audit->sites);
	arena__free(&audit->arena);
}
