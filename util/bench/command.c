// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/command.h"

#include <errno.h>

#include "base/text.h"
#include "io/log.h"
#include "output/stdout.h"

#define QUICK_DIVISOR 100

struct error *bench__parse_repeat(void *value, const char *text)
{
	u64 *repeat = value;

	if (!text__to_u64(text, repeat) || !*repeat)
		return error__usage("option --repeat takes a whole number from 1 up, not '%s'",
				    text);
	return NULL;
}

struct error *bench__parse_runtime(void *value, const char *text)
{
	AUTO_FREE char *seconds = xasprintf("%ss", text);
	u64 *runtime = value;

	if ((!text__to_duration(text, runtime) && !text__to_duration(seconds, runtime)) ||
	    !*runtime || *runtime > INT64_MAX)
		return error__usage(
			"option --runtime takes whole seconds or a time such as 200ms, not '%s'",
			text);
	return NULL;
}

/* There is none while a command is only asked for its help. */
static struct bench_common inherit(const struct invocation *invocation)
{
	return invocation->parent ? *(const struct bench_common *)invocation->parent :
				    (struct bench_common){};
}

u64 bench__length(const struct invocation *invocation, u64 full)
{
	return inherit(invocation).quick ? max(full / QUICK_DIVISOR, 1) : full;
}

/* Such as "sched/pipe". The caller frees it. */
static char *full_name(const struct invocation *invocation)
{
	char *name = xstrdup(strchr(invocation->name, ' ') + 1);

	*strchrnul(name, ' ') = '/';
	return name;
}

struct error *bench_request__parse(struct bench_request *request)
{
	AUTO_FREE char *usage = xasprintf("kperf %s [OPTIONS]", request->invocation->name);
	const struct option options[] = {
		{ .type = OPTION_GROUP, .value = (void *)request->options },
		BENCH_OUTPUT_OPTIONS(&request->common, 0, 0),
		{},
	};
	AUTO_VEC option_vec rows = {};
	AUTO_VEC int_vec least = {};

	request->common = inherit(request->invocation);
	options__flatten(request->options, &rows);
	vec__for_each(row, &rows)
		vec__push(&least, (*row)->type == OPTION_NUMBER && *(u64 *)(*row)->value);
	TRY(command__parse(request->invocation, SYNTAX(usage, options)));
	for (size_t i = 0; i < rows.len; i++) {
		const u64 *number =
			rows.items[i]->type == OPTION_NUMBER ? rows.items[i]->value : NULL;

		if (number && (*number < (u64)least.items[i] || *number > INT32_MAX))
			return error__usage(
				"option --%s takes a number from %d to %d, not %" PRIu64,
				rows.items[i]->name, least.items[i], INT32_MAX, *number);
	}
	return NULL;
}

struct error *bench_request__print_title(const struct bench_request *request)
{
	AUTO_FREE char *name = full_name(request->invocation);
	AUTO_BUF struct buf out = {};

	if (request->common.is_one_of_all && request->common.format != BENCH_FORMAT_JSON)
		buf__printf(&out, "# Running %s benchmark...\n", name);
	else if (request->common.format == BENCH_FORMAT_DEFAULT)
		buf__printf(&out, "# Running '%s' benchmark:\n", name);
	return buf__flush(&out);
}

static void print_options(struct json *json, const struct option *table)
{
	AUTO_VEC option_vec rows = {};

	options__flatten(table, &rows);
	json__begin_object(json, "options");
	vec__for_each(row, &rows) {
		const struct option *option = *row;

		if (option->type == OPTION_NUMBER && option->given && !*option->given &&
		    !*(u64 *)option->value)
			json__null(json, option->name);
		else if (option->type == OPTION_FLAG)
			json__bool(json, option->name, *(bool *)option->value);
		else if (option->type == OPTION_NUMBER)
			json__u64(json, option->name, *(u64 *)option->value);
		else if (option->type == OPTION_STRING)
			json__string(json, option->name, *(const char **)option->value);
		else if (option->callback == bench__parse_runtime)
			json__seconds(json, option->name, *(u64 *)option->value);
	}
	json__end_object(json);
}

struct error *bench_request__print_runs(const struct bench_request *request,
					const struct benchmark *benchmark, void *bench)
{
	AUTO_FREE char *name = full_name(request->invocation);
	AUTO_BENCH_REPORT struct bench_report report = { request->common.format,
							 .runs = request->common.repeat		 ?:
									 benchmark->default_runs ?:
									 1 };

	bench_report__begin(&report, name);
	print_options(&report.json, request->options);
	return bench_report__run(&report, benchmark, bench);
}

struct error *bench_request__run(const struct bench_request *request,
				 const struct benchmark *benchmark, void *bench)
{
	return bench_request__print_title(request) ?:
		       bench_request__print_runs(request, benchmark, bench);
}

struct error *bench__parse_and_run(const struct invocation *invocation,
				   const struct option *options, const struct benchmark *benchmark,
				   void *bench)
{
	struct bench_request request = { invocation, .options = options };

	return bench_request__parse(&request) ?: bench_request__run(&request, benchmark, bench);
}

/* Runs a sibling of "all". For a collection, that is its own "all". */
static struct error *run_sibling(struct bench_common common, const char *name)
{
	const char *args[] = { name, streq(common.above->name, "bench") ? "all" : NULL, NULL };
	struct invocation above = *common.above;
	AUTO_BUF struct buf out = {};

	above.args = args;
	common.is_one_of_all = true;

	bool is_collection = args[1];
	struct error *err = command__dispatch(&above, common.syntax, &common);

	if (!is_collection && common.format != BENCH_FORMAT_JSON)
		buf__putc(&out, '\n');
	return err ?: buf__flush(&out);
}

struct error *bench__run_all(const struct invocation *invocation)
{
	struct bench_common common = inherit(invocation);
	AUTO_FREE char *usage = xasprintf("kperf %s [OPTIONS]", invocation->name);
	const struct option options[] = { BENCH_OUTPUT_OPTIONS(&common, 0, 0), {} };
	bool has_failed = false;

	TRY(command__parse(invocation, SYNTAX(usage, options)));
	for (const struct command *each = common.syntax->subcommands; each->run != bench__run_all;
	     each++) {
		struct error *err = run_sibling(common, each->name);

		if (err && (err->status != STATUS_FAILURE || err->code == EPIPE))
			return err;
		has_failed |= err != NULL;
		log__error(err);
	}
	return has_failed ? error__exit(STATUS_FAILURE) : NULL;
}

/* What perf has under this name, and kperf has not. */
static struct error *refuse_missing(const struct invocation *invocation)
{
	static const char *const missing[] = {
		"bench numa",
		"bench internals",
		"bench breakpoint",
		"bench mem find_bit",
		"bench mem mmap",
		"bench sched seccomp-notify",
		"bench uprobe trace_printk",
		"bench uprobe trace_printk_ret",
	};
	AUTO_FREE char *name = xasprintf("%s %s", invocation->name, *invocation->args);

	for (size_t i = 0; i < ARRAY_SIZE(missing); i++)
		if (streq(name, missing[i]))
			return error__new(
				"kperf lacks perf's '%s'; 'kperf help %s' lists what it has",
				*invocation->args, invocation->name);
	return NULL;
}

struct error *bench__dispatch(const struct invocation *invocation, const struct syntax *syntax,
			      struct bench_common *common)
{
	struct invocation help = *invocation;

	help.query = QUERY_HELP;
	TRY(command__parse(invocation, syntax));
	TRY(*invocation->args ? refuse_missing(invocation) : command__parse(&help, syntax));
	common->above = invocation;
	common->syntax = syntax;
	return command__dispatch(invocation, syntax, common);
}

struct error *bench__run_collection(const struct invocation *invocation,
				    const struct command *benchmarks)
{
	struct bench_common common = inherit(invocation);
	AUTO_FREE char *usage = xasprintf("kperf %s BENCHMARK [OPTIONS]", invocation->name);

	return bench__dispatch(invocation, SYNTAX(usage, NULL, OPERANDS_ARE_COMMAND, benchmarks),
			       &common);
}
