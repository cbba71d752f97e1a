// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/export.h"

#include <unistd.h>

#include "export/formats.h"
#include "export/viewers.h"
#include "io/log.h"
#include "reader/input.h"
#include "series/series.h"

const char *const export_format_names[] = { "",	     "html",	"svg",	    "folded", "json",
					    "pprof", "firefox", "perfetto", NULL };

struct export_format {
	void (*write)(const struct profile *profile, struct sink *sink);
	bool one_event, has_lines, binary, needs_times;
};

static const struct export_format formats[] = {
	[EXPORT_HTML] = {}, /* html/report-page.c writes it */
	[EXPORT_SVG] = { .write = svg__write, .one_event = true },
	[EXPORT_FOLDED] = { .write = folded__write, .one_event = true },
	[EXPORT_JSON] = { .write = json_export__write, .has_lines = true },
	[EXPORT_PPROF] = { .write = pprof__write, .has_lines = true, .binary = true },
	[EXPORT_FIREFOX] = { firefox__write_profile, .has_lines = true, .binary = true,
			     .needs_times = true },
	[EXPORT_PERFETTO] = { perfetto__write_profile, .has_lines = true, .binary = true,
			      .needs_times = true },
};

static struct error *check_distinct(const char *output, const char *input)
{
	if (output && input__is_at(input, output))
		return error__new("%s is the recording itself; name another file with -o", output);
	return NULL;
}

struct error *export__check_output(const char *output, const string_vec *inputs)
{
	if (output && !*output)
		return error__usage("-o names no file");
	TRY(inputs->len ? NULL : check_distinct(output, NULL));
	vec__for_each(input, inputs)
		TRY(check_distinct(output, *input));
	return sink__check(output);
}

struct error *export__check(const struct export_options *options)
{
	if (!options->format && (options->output || options->event))
		return error__usage("%s needs --format", options->output ? "-o" : "--event");
	if (!options->format)
		return NULL;
	return formats[options->format].binary && !options->output && isatty(STDOUT_FILENO) ?
		       refuse_terminal(export_format_names[options->format]) :
		       NULL;
}

static struct error *find_event(const struct recording *recording, const char *name,
				const struct event **found)
{
	vec__for_each(event, &recording->events.all) {
		*found = *event;
		if (streq((*event)->name, name))
			return NULL;
	}

	struct error *err =
		error__new("%s has no event '%s'\nIts events are:", recording->path, name);

	vec__for_each(event, &recording->events.all)
		if (!event__is_dummy(*event))
			error__append(err, " %s", (*event)->name);
	return err;
}

static void warn_of_omissions(const struct profile *profile, const struct export_options *options)
{
	const struct export_format *format = &formats[options->format];
	const struct recording *recording = &profile->session->recording;
	const struct event *first = profile__first_event(profile);
	bool omits = false;

	if (!first || !(format->one_event ? profile->totals.items[first->index].samples :
					    profile->stacks.len))
		log__warn("%s has no samples to export", recording->path);
	if (!first || !format->one_event || options->event)
		return;
	/* Whoever named another event first expects that one, even if it never fired. */
	for (u32 i = 0; i < profile->totals.len; i++)
		omits |= i < first->index ? !event__is_dummy(profile__event(profile, i)) :
					    i > first->index && profile->totals.items[i].samples;
	if (omits)
		log__warn("%s holds one event, so this is only '%s'. Pick another with --event.",
			  export_format_names[options->format], first->name);
}

/*
 * Whether the profile has what the kernel hides from other users: kernel addresses, their tasks, or
 * a process's memory layout. Only system-wide recordings have others' tasks, and those all have
 * PERF_SAMPLE_CPU.
 */
static bool may_hold_hidden(const struct profile *profile, bool has_addresses)
{
	vec__for_each(event, &profile->session->recording.events.all)
		if (!event__is_dummy(*event) &&
		    (!(*event)->attr.exclude_kernel || event__has(*event, PERF_SAMPLE_CPU)))
			return true;
	vec__for_each(dso, &profile->dsos)
		if ((*dso)->level != '.' ||
		    (has_addresses && (*dso)->kind != DSO_FILE && (*dso)->kind != DSO_VDSO))
			return true;
	return false;
}

void export__limit_mode(const struct session *session, struct sink *sink)
{
	if (!session->series) {
		vec__push(&sink->sources, session->recording.stat);
		return;
	}
	vec__for_each(input, &session->series->inputs)
		if (input->state != INPUT_LEFT_OUT)
			vec__push(&sink->sources, input->stat);
}

void export__protect(const struct profile *profile, bool has_addresses, struct sink *sink)
{
	if (may_hold_hidden(profile, has_addresses))
		export__limit_mode(profile->session, sink);
}

/* A line is only right for the function inlined there, and a caller's is that of its call. */
static void ask_for_lines(struct session *session)
{
	if (session->stacks.inlines != INLINES_NONE)
		session->stacks.inlines = INLINES_ALL;
	session->stacks.at_call_sites = true;
	session->locations.full_paths = true;
}

struct error *export__collect(struct profile *profile, struct session *session,
			      const struct export_options *options, size_t max_stack)
{
	const struct event *only = NULL;

	TRY(options->event ? find_event(&session->recording, options->event, &only) : NULL);
	if (profile->has_lines)
		ask_for_lines(session);
	session->filter.depth = options->with_callers ? max_stack : 0;
	profile->relative = options->relative;
	TRY(profile__collect(profile, session, only, max_stack));
	warn_of_omissions(profile, options);
	return NULL;
}

struct error *export__run(struct session *session, const struct export_options *options,
			  size_t max_stack)
{
	AUTO_TIMELINE struct timeline timeline = { .keeps_fields = true };
	AUTO_PROFILE struct profile profile = { .by_cgroup = options->format == EXPORT_PPROF,
						.has_lines = formats[options->format].has_lines };
	AUTO_SINK struct sink sink = {};

	if (formats[options->format].needs_times)
		profile.timeline = &timeline;
	TRY(export__collect(&profile, session, options, max_stack));
	if (profile.timeline && !timeline.has_times && profile.stacks.len)
		return error__new(
			"%s has samples without a time, which %s needs. html and pprof do not.",
			session->recording.path, export_format_names[options->format]);
	export__protect(&profile, formats[options->format].has_lines, &sink);
	TRY(sink__open(&sink, options->output));
	if (formats[options->format].binary && sink__is_terminal(&sink))
		return refuse_terminal(export_format_names[options->format]);
	formats[options->format].write(&profile, &sink);
	return sink__finish(&sink);
}
