// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/viewers.h"

#include <math.h>
#include <unistd.h>

#include "export/formats.h"
#include "io/log.h"
#include "tracks/of-profile.h"

/* Perfetto's shares may be off by this much of the whole without a warning. */
#define MAX_SHARE_ERROR 0.05

const char *const output_format_names[] = { "text", "json", "firefox", "perfetto", NULL };

struct error *refuse_terminal(const char *format)
{
	return error__usage("%s is a binary format, not for a terminal. Name a file with -o.",
			    format);
}

struct error *viewers__check(enum output_format format, const char *output)
{
	if (output && !*output)
		return error__usage("-o names no file");
	if (sink__is_stdout(output) && isatty(STDOUT_FILENO))
		return refuse_terminal(output_format_names[format]);
	return sink__check(output);
}

struct error *viewers__export(const struct tracks *tracks, enum output_format format,
			      const char *output, const struct stat *source)
{
	AUTO_SINK struct sink sink = {};

	vec__push(&sink.sources, *source);
	TRY(sink__open(&sink, output));
	if (sink__is_terminal(&sink))
		return refuse_terminal(output_format_names[format]);
	(format == FORMAT_FIREFOX ? firefox__write : perfetto__write)(tracks, &sink);
	return sink__finish(&sink);
}

void firefox__write_profile(const struct profile *profile, struct sink *sink)
{
	AUTO_TRACKS struct tracks tracks = {};

	tracks__add_profile(&tracks, profile);
	firefox__write(&tracks, sink);
}

/* The most by which a share of the samples can differ from that of their periods. */
static double share_error(const struct tracks *tracks)
{
	double count = 0, sum = 0, error = 0;

	vec__for_each(sample, &tracks->samples) {
		if (perfetto__has_sample(tracks, sample)) {
			count++;
			sum += (double)sample->period;
		}
	}
	vec__for_each(sample, &tracks->samples)
		if (sum > 0 && perfetto__has_sample(tracks, sample))
			error += fabs((double)sample->period / sum - 1 / count);
	return error / 2;
}

static void warn_of_flame_graph(const struct tracks *tracks, const struct profile *profile)
{
	const struct event *first = profile__first_event(profile);
	bool has_waits = false, has_others = false;
	double error = share_error(tracks);

	vec__for_each(stack, &profile->stacks) {
		has_waits |= stack->state > THREAD_RUNNING;
		has_others |=
			stack->event != first->index && stack->state <= THREAD_RUNNING &&
			profile__event(profile, stack->event)->attr.type != PERF_TYPE_TRACEPOINT;
	}
	if (has_others)
		log__warn("perfetto holds the samples of one event, so they are only of '%s'. "
			  "Pick another with --event.",
			  first->name);
	if (has_waits)
		log__warn("Perfetto's flame graph will lack the waits, which are slices there. "
			  "That of --format firefox has them.");
	if (error > MAX_SHARE_ERROR)
		log__warn("Perfetto counts samples, and their periods differ, so its shares may be "
			  "up to %.0f points off the report's. Those of --format firefox are not.",
			  ceil(100 * error));
}

void perfetto__write_profile(const struct profile *profile, struct sink *sink)
{
	AUTO_TRACKS struct tracks tracks = {};

	tracks__add_profile(&tracks, profile);
	warn_of_flame_graph(&tracks, profile);
	perfetto__write(&tracks, sink);
}
