// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "io/log.h"
#include "output/json.h"
#include "output/stdout.h"
#include "selftest/plan.h"
#include "selftest/runner.h"

#define USAGE "kperf test [OPTIONS] [NUMBER | NAME]...\nkperf test list [NUMBER | NAME]..."
#define FORMAT_OPTION(is_json)                                 \
	OPT_ENUM(0, "format", is_json, VALUES("text", "json"), \
		 "json prints an object for each check")

struct test_options {
	struct runner_options runner;
	string_vec skipped;
	u64 runs;
	bool is_json;
};

static void begin_json(struct json *json, const struct planned_check *planned)
{
	json__begin_object(json, NULL);
	json__u64(json, "number", planned->number);
	json__string(json, "name", planned->check->name);
}

static struct error *cmd_test_list(const struct invocation *invocation)
{
	const struct test_options *above = invocation->parent;
	bool is_json = above && above->is_json;
	const struct option options[] = { FORMAT_OPTION(&is_json), {} };
	AUTO_VEC check_plan plan = {};
	AUTO_BUF struct buf out = {};
	struct json json = { .out = &out };

	TRY(command__parse(invocation, SYNTAX("kperf test list [OPTIONS] [NUMBER | NAME]...",
					      options, OPERANDS_ANYWHERE)));
	if (above && (above->runner.verbose || above->runner.dont_fork || above->skipped.len ||
		      above->runs != 1))
		return error__usage(
			"-s, -r, -v and -F are for running checks, not for listing them");
	TRY(check_plan__make(&plan, invocation->args, &(string_vec){}));
	vec__for_each(planned, &plan) {
		if (planned->is_chosen && is_json) {
			begin_json(&json, planned);
			json__end_object(&json);
		} else if (planned->is_chosen) {
			buf__printf(&out, "%3zu: %s\n", planned->number, planned->check->name);
		}
	}
	return buf__flush(&out);
}

static void print_json(struct buf *out, const struct planned_check *planned,
		       const struct outcome *outcome)
{
	static const char *const results[] = {
		[VERDICT_FAILED] = "failed", [VERDICT_OK] = "ok", [VERDICT_SKIPPED] = "skipped"
	};
	struct json json = { .out = out };

	begin_json(&json, planned);
	json__string(&json, "result", results[outcome->verdict]);
	json__string(&json, "reason", outcome->reason);
	if (outcome->verdict == VERDICT_FAILED)
		json__string(&json, "remedy", planned->check->remedy);
	json__end_object(&json);
}

static void print_text(struct buf *out, const struct planned_check *planned,
		       const struct outcome *outcome, int width)
{
	buf__printf(out, "%3zu: %-*s : ", planned->number, width, planned->check->name);
	if (outcome->verdict == VERDICT_OK) {
		buf__puts(out, "Ok\n");
	} else if (outcome->verdict == VERDICT_SKIPPED) {
		buf__puts(out, "Skip (");
		buf__text(out, outcome->reason);
		buf__puts(out, ")\n");
	} else {
		buf__puts(out, "FAILED!\n     ");
		buf__text(out, outcome->reason);
		buf__printf(out, "\n     %s\n", planned->check->remedy);
	}
}

static int name_width(const check_plan *plan)
{
	size_t width = 0;

	vec__for_each(planned, plan)
		width = max(width, strlen(planned->check->name));
	return (int)width;
}

static struct error *run_check(const struct planned_check *planned,
			       const struct test_options *options, int width, size_t *failures)
{
	struct outcome outcome = { VERDICT_SKIPPED, .reason = "user override" };
	AUTO_BUF struct buf out = {};

	log__debug("--- %s ---", planned->check->name);
	TRY(planned->is_skipped ? NULL : selftest__run(planned->check, &options->runner, &outcome));
	if (outcome.verdict == VERDICT_OK)
		log__debug("Found %s", outcome.reason);
	if (options->is_json)
		print_json(&out, planned, &outcome);
	else
		print_text(&out, planned, &outcome, width);
	*failures += outcome.verdict == VERDICT_FAILED;
	return buf__flush(&out);
}

static struct error *run_checks(const check_plan *plan, const struct test_options *options)
{
	size_t failures = 0;

	log__set_level(options->runner.verbose, false);
	vec__for_each(planned, plan)
		for (u64 run = 0; planned->is_chosen && run < options->runs; run++)
			TRY(run_check(planned, options, name_width(plan), &failures));
	return failures ? error__new("%zu check%s failed", failures, plural(failures)) : NULL;
}

static bool names_list(const char *const *args)
{
	return *args && streq(*args, "list");
}

static void test_options__free(struct test_options *options)
{
	vec__free(&options->skipped);
}

struct error *cmd_test(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "list", cmd_test_list, "List the checks with their numbers" },
		{},
	};
	GUARD(test_options__free) struct test_options test = { .runs = 1 };
	const struct option options[] = {
		OPT_LIST('s', "skip", &test.skipped, "checks", "skip these numbers or names"),
		OPT_NUMBER('r', "runs-per-test", &test.runs, "n", "run each check n times"),
		OPT_COUNT('v', "verbose", &test.runner.verbose,
			  "show each check's events, probes and findings"),
		OPT_FLAG('F', "dont-fork", &test.runner.dont_fork,
			 "run the checks in this process, as for a debugger"),
		FORMAT_OPTION(&test.is_json),
		{},
	};
	/* Any other operand is a check, after which the same options complete. */
	bool completes_checks = invocation->query == QUERY_COMPLETE && *invocation->args &&
				!names_list(invocation->args);
	const struct syntax syntax = { USAGE, options, OPERANDS_ANYWHERE,
				       .subcommands = completes_checks ? NULL : subcommands };
	AUTO_VEC check_plan plan = {};

	TRY(command__parse(invocation, &syntax));
	if (names_list(invocation->args))
		return command__dispatch(invocation, &syntax, &test);
	if (!test.runs)
		return error__usage("option --runs-per-test takes a number from 1 up");
	TRY(check_plan__make(&plan, invocation->args, &test.skipped));
	return run_checks(&plan, &test);
}
