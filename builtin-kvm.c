// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kvm/live.h"
#include "analysis/kvm/report.h"
#include "analysis/kvm/table.h"
#include "builtin.h"
#include "measure/preset.h"

#define KERNEL_NEEDS "the module kvm_intel or kvm_amd loaded, or on arm64 CONFIG_KVM"
#define STAT_USAGE                                          \
	"kperf kvm stat record | report | live [OPTIONS]\n" \
	"kperf kvm stat [OPTIONS OF kperf stat] COMMAND [ARGS]"

/* What stands before the subcommand. The other builtins take it for its first member. */
struct kvm_options {
	struct reading_options reading;
	const char *input, *output; /* as given; each may be NULL */
	const char *usual_file;
};

enum accepted_options {
	TAKES_INPUT = 1 << 0,
	TAKES_OUTPUT = 1 << 1,
	TAKES_GUEST_FILES = 1 << 2,
	TAKES_SIDES = 1 << 3,
};

#define KVM_STAT_OPTIONS(stat)                                                                   \
	OPT_GROUP(OPT_ENUM(0, "event", &(stat)->subject, kvm_subject_names,                      \
			   "what to time (default: vmexit)"),                                    \
		  OPT_NUMBER(0, "vcpu", &(stat)->vcpu, "n", "only this vCPU",                    \
			     .given = &(stat)->has_vcpu),                                        \
		  OPT_ENUM('k', "key", &(stat)->key,                                             \
			   VALUES("sample", "time", "percent_time", "max_t", "min_t", "mean_t"), \
			   "sort by the count, or the mean, total, longest or shortest time"),   \
		  OPT_NUMBER(0, "duration", &(stat)->duration_us, "usecs",                       \
			     "list each that took longer, except halts",                         \
			     .given = &(stat)->has_duration))

/* Refuses what the subcommand would ignore. There is no parent when help asks about it. */
static struct error *check_parent(const struct invocation *invocation, unsigned int accepted)
{
	struct kvm_options *kvm = invocation->parent;

	if (!kvm)
		return NULL;

	const struct guest_options *guests = &kvm->reading.input.guests;

	if (kvm->input && !(accepted & TAKES_INPUT))
		return error__usage("it reads no recording, so -i does not apply");
	if (kvm->output && !(accepted & TAKES_OUTPUT))
		return error__usage("it writes no recording, so -o before it does not apply");
	if (guest_options__has_files(guests) && !(accepted & TAKES_GUEST_FILES))
		return error__usage("it shows no symbols, so the guest's files do not apply");
	if (!guests->excludes_host && !(accepted & TAKES_SIDES))
		return error__usage("it times guests only, so --host does not apply");
	if (accepted & TAKES_INPUT)
		kvm->reading.input.input = kvm->input ?: kvm->usual_file;
	return guest_options__check(guests);
}

static struct error *adjust_recording(struct measure_setup *setup, const void *context)
{
	const struct kvm_options *kvm = context;

	setup->selection.guests = kvm->reading.input.guests;
	setup->verbose += kvm->reading.verbose;
	return NULL;
}

/* Tracepoints fire in the host, whichever side is chosen. */
static struct error *adjust_stat_recording(struct measure_setup *setup, const void *context)
{
	setup->verbose += ((const struct kvm_options *)context)->reading.verbose;
	return NULL;
}

static struct error *record_as(const struct invocation *invocation, struct preset preset)
{
	const struct kvm_options *kvm = invocation->parent;

	preset.output = kvm ? kvm->output ?: kvm->usual_file : NULL;
	preset.context = kvm;
	return record_with_preset(invocation, &preset);
}

static struct error *run_stat_record(const struct invocation *invocation)
{
	TRY(check_parent(invocation, TAKES_OUTPUT | TAKES_SIDES));
	return record_as(invocation, (struct preset){ kvm_tracepoints, KERNEL_NEEDS,
						      .adjust = adjust_stat_recording });
}

static struct error *run_stat_report(const struct invocation *invocation)
{
	TRY(check_parent(invocation, TAKES_INPUT | TAKES_SIDES));

	AUTO_ANALYSIS struct analysis analysis = { reading_options__inherit(invocation),
						   .recorder = "kperf kvm stat record" };
	struct kvm_stat_options stat = {};
	bool stdio = false;
	const struct option options[] = {
		KVM_STAT_OPTIONS(&stat),
		OPT_STRING('p', "pid", &stat.pids, "pids", "only the guests of these processes"),
		OPT_FLAG(0, "stdio", &stdio, "print text (the default)"),
		ANALYSIS_OPTIONS(&analysis.options),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf kvm stat report [OPTIONS]", options, OPERANDS_NONE)));
	if (stdio && analysis.options.is_json)
		return error__usage("--stdio prints text, not JSON");
	analysis.options.input.guests = (struct guest_options){};
	return kvm_report__run(&analysis, &stat);
}

static struct error *parse_interval(void *value, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.1 && seconds <= 3600))
		return error__usage("-d takes seconds from 0.1 to 3600, not '%s'", text);
	*(u64 *)value = (u64)(seconds * 1e9);
	return NULL;
}

static struct error *run_stat_live(const struct invocation *invocation)
{
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	struct kvm_live_options live = { .interval_ns = 1000000000 };
	const struct option options[] = {
		KVM_STAT_OPTIONS(&live.stat),
		OPT_FLAG('a', "all-cpus", &setup.target.all_cpus, "every guest (the default)"),
		OPT_STRING('p', "pid", &setup.target.pid_list, "pids",
			   "only the guests of these processes"),
		OPT_CALLBACK('d', "display", parse_interval, &live.interval_ns, "seconds",
			     "between tables (default: 1)"),
		OPT_NUMBER(0, "iterations", &live.iterations, "n", "end after this many tables"),
		RING_OPTION(&setup.ring_pages),
		JSON_FORMAT_OPTION(&live.is_json),
		OPT_FLAG('q', "quiet", &setup.quiet, "print no warnings"),
		OPT_COUNT('v', "verbose", &setup.verbose, "show the attributes of each event"),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf kvm stat live [OPTIONS]", options, OPERANDS_NONE)));
	TRY(check_parent(invocation, 0));
	setup.verbose += reading_options__inherit(invocation).verbose;
	live.stat.pids = setup.target.pid_list;
	TRY(preset__apply(&(struct preset){ kvm_subject__tracepoints(live.stat.subject),
					    .kernel_needs = KERNEL_NEEDS },
			  &setup));
	TRY(measure_setup__prepare(&setup, invocation->args));
	return measure_setup__finish(&setup, kvm_live__run(&setup, &live));
}

static const struct command stat_commands[] = {
	{ "live", run_stat_live, "Show the table of report for each second" },
	{ "record", run_stat_record, "Record the exits, MMIO and port I/O of guests" },
	{ "report", run_stat_report, "Show how often each happened, and how long it took" },
	{},
};

static bool is_for_plain_stat(const struct invocation *invocation)
{
	const char *word = *invocation->args;

	if (!word)
		return invocation->query == QUERY_COMPLETE && *invocation->partial_word == '-';
	return !command__find(stat_commands, word) && !streq(word, "-h") && !streq(word, "--help");
}

static struct error *run_stat(const struct invocation *invocation)
{
	const struct syntax syntax = { STAT_USAGE, NULL, OPERANDS_ARE_COMMAND,
				       .subcommands = stat_commands };

	if (is_for_plain_stat(invocation))
		return check_parent(invocation, TAKES_SIDES) ?: cmd_stat(invocation);
	TRY(command__parse(invocation, &syntax));
	return command__dispatch(invocation, &syntax, invocation->parent);
}

static struct error *run_record(const struct invocation *invocation)
{
	TRY(check_parent(invocation, TAKES_OUTPUT | TAKES_GUEST_FILES | TAKES_SIDES));
	return record_as(invocation, (struct preset){ .adjust = adjust_recording });
}

static struct error *run_top(const struct invocation *invocation)
{
	return check_parent(invocation, TAKES_GUEST_FILES | TAKES_SIDES) ?: cmd_top(invocation);
}

static struct error *check_reader(const struct invocation *invocation)
{
	return check_parent(invocation, TAKES_INPUT | TAKES_GUEST_FILES | TAKES_SIDES);
}

static struct error *run_report(const struct invocation *invocation)
{
	return check_reader(invocation) ?: cmd_report(invocation);
}

static struct error *run_diff(const struct invocation *invocation)
{
	return check_reader(invocation) ?: cmd_diff(invocation);
}

static struct error *run_buildid_list(const struct invocation *invocation)
{
	return check_reader(invocation) ?: cmd_buildid_list(invocation);
}

static const struct command commands[] = {
	{ "buildid-list", run_buildid_list, "List the build-ids of a recording, with the guests'" },
	{ "diff", run_diff, "Compare two recordings of guests" },
	{ "record", run_record, "Sample guests into perf.data.guest" },
	{ "report", run_report, "Show where the samples of guests fell" },
	{ "stat", run_stat, "Time exits, MMIO and port I/O, or count a guest's events" },
	{ "top", run_top, "Show where guests spend their time, live" },
	{},
};

struct error *cmd_kvm(const struct invocation *invocation)
{
	struct kvm_options kvm = { .reading.input.globals = invocation->globals };
	struct guest_options *guests = &kvm.reading.input.guests;
	bool host = false, guest = true;
	const struct option options[] = {
		OPT_STRING('i', "input", &kvm.input, "file",
			   "the recording to read (default: perf.data.guest)"),
		OPT_STRING('o', "output", &kvm.output, "file", "the recording to write (likewise)"),
		OPT_FLAG(0, "guest", &guest, "measure and show guests (the default)"),
		OPT_FLAG(0, "host", &host, "the host too; with --no-guest, the host alone"),
		GUEST_FILE_OPTIONS(guests),
		OPT_COUNT('v', "verbose", &kvm.reading.verbose, "as the subcommand's -v"),
		{},
	};
	const struct syntax syntax = { "kperf kvm [OPTIONS] COMMAND [ARGS]", options,
				       OPERANDS_ARE_COMMAND, .subcommands = commands };

	TRY(command__parse(invocation, &syntax));
	if (!guest && !host)
		return error__usage("--no-guest needs --host, or nothing is left");
	if (!guest && guest_options__has_files(guests))
		return error__usage("--no-guest cannot be used with the guest's files");
	guests->includes_guests = guest;
	guests->excludes_guests = !guest;
	guests->excludes_host = !host;
	kvm.usual_file = !host ? "perf.data.guest" : guest ? "perf.data.kvm" : "perf.data.host";
	return command__dispatch(invocation, &syntax, &kvm);
}
