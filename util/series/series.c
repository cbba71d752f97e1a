// SPDX-License-Identifier: GPL-2.0-or-later
#include "series/series.h"

#include "data/hybrid.h"
#include "io/changed-files.h"
#include "io/log.h"
#include "reader/reader.h"
#include "replay/replay.h"
#include "series/glob-list.h"
#include "series/paths.h"
#include "series/retire.h"

#define STATUS_PARTIAL 3
#define UNKNOWN_HOST "[unknown]"
/* Up to so many recordings show a progress bar each. More share one. */
#define MAX_OWN_BARS 8
#define MAX_NAMED 5

/* What the first look at the recordings finds. */
struct survey {
	struct glob_list hosts, files;
	/* For --kallsyms: the first recording's kernel. */
	const char *first_path;
	char *release;
	struct build_id kernel;
	struct intern_table starts; /* a host and a date */
	string_vec first_with_start;
	size_t copies;
	const char *copy, *original; /* the first such pair */
};

static void survey__free(struct survey *survey)
{
	glob_list__free(&survey->hosts);
	glob_list__free(&survey->files);
	free(survey->release);
	intern__free(&survey->starts);
	vec__free(&survey->first_with_start);
}

static bool is_chosen_file(struct survey *survey, const char *path)
{
	return glob_list__matches(&survey->files, path, true);
}

static const char *host_of(const struct recording *recording)
{
	return recording__origin(recording).host ?: UNKNOWN_HOST;
}

static bool is_chosen_host(struct survey *survey, const struct recording *recording)
{
	return glob_list__matches(&survey->hosts, host_of(recording), false);
}

struct error *series__find(struct series *series, const struct series_options *chosen,
			   const char *usual)
{
	struct stat st;

	series->chosen = chosen;
	vec__for_each(operand, &chosen->operands)
		TRY(*operand ? series_paths__expand(*operand, &series->arena, &series->paths) :
			       NULL);
	TRY(usual && !series->paths.len ?
		    series_paths__expand(usual, &series->arena, &series->paths) :
		    NULL);
	vec__for_each(path, &series->paths)
		if (series__has_several(series) &&
		    (streq(*path, "-") || (!stat(*path, &st) && S_ISFIFO(st.st_mode))))
			return error__usage(
				"%s cannot be one of several recordings, since each is opened twice. Save it to a file.",
				streq(*path, "-") ? "standard input" : *path);

	const char *repeated = series_paths__drop_repeats(&series->paths);

	vec__for_each(operand, &chosen->operands)
		series->is_of_search |= *operand && !streq(*operand, *series->paths.items);
	if (repeated)
		log__warn("%s is named twice, and read once", repeated);
	return NULL;
}

static void report_failure(struct series *series, struct series_input *input, struct error *err)
{
	progress__end(&series->progress);
	input->state = series->is_used ? INPUT_PARTIAL : INPUT_LEFT_OUT;
	if (!strstr(err->message, input->path))
		err = error__prefix(err, "%s", input->path);
	log__error(error__append(
		err, series->is_used ? "\nOnly a part of %s is used." : "\n%s is left out.",
		input->path));
}

static u32 add_origin(struct series *series, struct origin origin)
{
	AUTO_BUF struct buf key = {};
	u32 id;

	buf__printf(&key, "%s%c", origin.host ?: "", 0);
	origin__for_each_label(label, &origin)
		buf__printf(&key, "%s=%s%c", label->key, label->value, 0);
	if (!intern__insert(&series->origin_keys, key.data, key.len, &id))
		return id;
	origin.host = origin.host ? arena__strdup(&series->arena, origin.host) : NULL;
	for (size_t i = 0; i < origin.label_count; i++) {
		origin.labels[i].key = arena__strdup(&series->arena, origin.labels[i].key);
		origin.labels[i].value = arena__strdup(&series->arena, origin.labels[i].value);
	}
	vec__push(&series->origins, origin);
	return id;
}

/* The file of --kallsyms has no build-id to be checked by. */
static struct error *check_kernel(struct survey *survey, const struct recording *recording,
				  const char *path)
{
	const char *release = recording__string(recording, FEATURE_OS_RELEASE) ?: "";
	struct build_id kernel = {};

	vec__for_each(build, &recording->build_ids)
		if (streq(build->path, KERNEL_NAME))
			kernel = build->id;
	if (!survey->first_path) {
		survey->first_path = path;
		survey->release = xstrdup(release);
	}
	if (!survey->kernel.size)
		survey->kernel = kernel;
	if ((*release && *survey->release && !streq(release, survey->release)) ||
	    (kernel.size && !build_id__matches(&survey->kernel, &kernel)))
		return error__usage(
			"--kallsyms has the symbols of one kernel, but %s and %s are of two",
			survey->first_path, path);
	return NULL;
}

/* No two files of one host are begun in the same nanosecond. */
static void note_copy(struct survey *survey, const struct series_input *input, u64 date)
{
	u64 start[] = { input->host, date };
	u32 id;

	if (!date)
		return;
	if (intern__insert(&survey->starts, start, sizeof(start), &id)) {
		vec__push(&survey->first_with_start, input->path);
	} else if (!survey->copies++) {
		survey->copy = input->path;
		survey->original = survey->first_with_start.items[id];
	}
}

static void warn_of_copies(const struct survey *survey)
{
	AUTO_FREE char *more = xasprintf("; there are %zu such copies", survey->copies);

	if (survey->copies)
		log__warn("%s and %s are copies of one recording, and both are counted%s",
			  survey->original, survey->copy, survey->copies > 1 ? more : "");
}

static void describe_input(struct series *series, struct series_input *input,
			   struct recording *recording)
{
	struct origin origin = recording__origin(recording);

	input->stat = recording->stat;
	input->host = intern__add_string(&series->hosts, host_of(recording));
	input->origin = add_origin(series, origin);
	input->is_from_this_host = recording__is_from_this_host(recording);
	if (origin.date)
		series->date = min(series->date ?: origin.date, origin.date);
	if (series->options.hybrid_merge == CHOICE_YES)
		hybrid__merge_events(&recording->events);
	merged_events__add(&series->events, &series->merged.events, recording);
}

/* Its warnings come when it is opened again. */
static struct error *survey_file(struct series *series, struct survey *survey, const char *path)
{
	struct session_options options = series->options;
	struct recording *recording = &series->session->recording;
	enum log_level level = log__swap_level(LOG_LEVEL_QUIET);

	options.input = path;
	options.only_describes = options.in_windows = true;
	options.keeps_rounds = options.shows_progress = false;

	struct error *err = session__open_recording(series->session, &options);

	log__swap_level(level);
	if (!err && series->chosen->hosts && recording->unfinished &&
	    !recording__origin(recording).host)
		err = error__new("%s was cut short before the name of its host", path);
	if (err) {
		report_failure(series, vec__push(&series->inputs, { .path = path }), err);
		return NULL;
	}
	if (!is_chosen_host(survey, recording))
		return NULL;

	struct series_input *input = vec__push(&series->inputs, { .path = path });

	describe_input(series, input, recording);
	note_copy(survey, input, recording__origin(recording).date);
	series->stackless += !event_list__has_stacks(&recording->events);
	return options.paths.kallsyms ? check_kernel(survey, recording, path) : NULL;
}

static size_t count_inputs(const struct series *series, unsigned int state)
{
	size_t count = 0;

	vec__for_each(input, &series->inputs)
		count += input->state == state;
	return count;
}

static struct error *check_any_used(const struct series *series)
{
	if (count_inputs(series, INPUT_LEFT_OUT) < series->inputs.len)
		return NULL;
	return error__new("none of the recordings can be used");
}

static struct error *refuse_choice(const struct series_options *chosen)
{
	return error__new("no recording matches %s", !chosen->files ? "--hosts" :
						     !chosen->hosts ? "--files" :
								      "both --hosts and --files");
}

static void show_progress(struct series *series, const char *label, size_t done, size_t total)
{
	if (!series->options.shows_progress || total <= MAX_OWN_BARS)
		return;
	/* A message has ended the bar. */
	if (!done || !series->progress.label) {
		progress__start(&series->progress, label, total);
		series->progress.done = done;
	}
	progress__add(&series->progress, 1);
}

static struct error *survey_all(struct series *series, struct survey *survey)
{
	vec__for_each(path, &series->paths) {
		show_progress(series, "Opening", path - series->paths.items, series->paths.len);

		struct error *err =
			is_chosen_file(survey, *path) ? survey_file(series, survey, *path) : NULL;

		session__close_recording(series->session);
		TRY(err);
	}
	progress__end(&series->progress);
	if (!series->inputs.len)
		return refuse_choice(series->chosen);
	glob_list__warn(&survey->hosts);
	glob_list__warn(&survey->files);
	warn_of_copies(survey);
	return check_any_used(series);
}

/* Exchanges what stands for all recordings with what is in the session. */
static void swap_merged(struct series *series)
{
	struct session *session = series->session;
	struct recording recording = session->recording;
	weight_vec hidden = session->hidden;

	session->recording = series->merged;
	session->hidden = series->hidden;
	series->merged = recording;
	series->hidden = hidden;
}

static struct error *open_several(struct series *series, struct survey *survey)
{
	struct session *session = series->session;
	struct recording *merged = &series->merged;

	TRY(session__open_empty(session, &series->options));
	session->series = series;
	session->stacks.keeps_forks = true;
	session->machine.dsos.keeps_paths = strchr(series->options.filter.dsos ?: "", '/');
	TRY(survey_all(series, survey));

	size_t count = series->inputs.len - count_inputs(series, INPUT_LEFT_OUT);

	merged->path = xasprintf("the set of %zu recording%s", count, plural(count));
	merged->shows_progress = series->options.shows_progress;
	/* recording__require() asks only about the events that have samples. */
	vec__for_each(event, &merged->events.all)
		(*event)->samples = event__is_sampled(*event) && !event__is_dummy(*event);
	vec__resize(&series->hidden, merged->events.all.len);
	swap_merged(series);
	return NULL;
}

struct error *series__open(struct series *series, const struct session_options *options)
{
	GUARD(survey__free) struct survey survey = {};
	const struct recording *recording = &series->session->recording;

	TRY(glob_list__parse(&survey.hosts, "--hosts", series->chosen->hosts));
	TRY(glob_list__parse(&survey.files, "--files", series->chosen->files));
	series->options = *options;
	if (series__has_several(series))
		return open_several(series, &survey);
	series->options.input = series->paths.len ? *series->paths.items : NULL;
	TRY(session__open(series->session, &series->options));
	if (!is_chosen_file(&survey, series->options.input ?: recording->path) ||
	    !is_chosen_host(&survey, recording))
		return refuse_choice(series->chosen);
	glob_list__warn(&survey.hosts);
	glob_list__warn(&survey.files);
	return NULL;
}

/* The times of different machines cannot be compared, so the total runs from 0 to their sum. */
static void add_totals(struct recording *total, const struct recording *recording)
{
	for (size_t type = 0; type < RECORD_TYPE_COUNT; type++)
		total->counts[type] += recording->counts[type];
	total->total_count += recording->total_count;
	total->lost_records += recording->lost_records;
	total->lost_samples += max(recording->lost_samples, recording->lost_records);
	total->last_time += recording->last_time - min(recording->first_time, recording->last_time);
}

/* The offsets between a module's code and its data differ from load to load. */
static bool has_data_addresses(const struct recording *recording)
{
	vec__for_each(event, &recording->events.all)
		if (event__has(*event, PERF_SAMPLE_DATA_SRC))
			return true;
	return false;
}

static struct error *open_input(struct series *series, struct series_input *input)
{
	struct session *session = series->session;
	struct dsos *dsos = &session->machine.dsos;
	struct session_options options = series->options;

	options.input = input->path;
	options.shows_progress &= series->inputs.len <= MAX_OWN_BARS;
	dsos->recording++;
	TRY(session__open_recording(session, &options));
	dsos->keeps_addresses =
		series->chosen->keeps_addresses || has_data_addresses(&session->recording);
	dsos->context.ignores_runtime_files =
		intern__count(&series->hosts) > 1 && !input->is_from_this_host;
	input->stat = session->recording.stat;
	return NULL;
}

static void add_event_totals(struct series *series)
{
	struct session *session = series->session;

	if (failed(merged_events__find(&series->events, &session->recording)))
		return;
	vec__for_each(event, &session->recording.events.all) {
		struct event *total = series->merged.events.all.items[(*event)->merged_index];

		total->samples += (*event)->samples;
		total->lost_samples += (*event)->lost_samples;
		weight__add(&series->hidden.items[total->index],
			    session->hidden.items[(*event)->index]);
	}
}

static void add_to_merged(struct series *series, struct series_input *input)
{
	struct session *session = series->session;

	add_event_totals(series);
	add_totals(&series->merged, &session->recording);
	input->lost = recording__lost(&session->recording);
	if (session->recording.unfinished)
		input->state = INPUT_PARTIAL;
	if (session->filter.switches.on && !session->filter.switches.was_on)
		log__warn("%s never came in %s, so --switch-on let nothing of it through",
			  session->filter.switches.on->name, input->path);
	session__warn_of_skipped(session);
}

static struct error *visit_input(struct series *series, struct series_input *input,
				 struct series_hook visit)
{
	u32 first_dso = series->session->machine.dsos.count;

	swap_merged(series);
	series->open = input;
	series->is_used = false;

	AUTO_ERROR struct error *err = open_input(series, input) ?: visit.call(visit.state);

	if (!err || series->is_used)
		add_to_merged(series, input);
	session__retire_recording(series->session, first_dso);
	series->open = NULL;
	swap_merged(series);
	TRY(changed_files__check());
	if (err && (series->stops || err->status != STATUS_FAILURE || !err->message))
		return take(err);
	if (err)
		report_failure(series, input, take(err));
	return NULL;
}

struct error *series__for_each(struct series *series, struct series_hook visit)
{
	if (!series->session->series)
		return visit.call(visit.state);
	vec__for_each(event, &series->session->recording.events.all)
		(*event)->samples = 0;
	vec__for_each(input, &series->inputs) {
		show_progress(series, "Reading", input - series->inputs.items, series->inputs.len);
		TRY(input->state == INPUT_LEFT_OUT ? NULL : visit_input(series, input, visit));
	}
	progress__end(&series->progress);
	return check_any_used(series);
}

struct merged_replay {
	struct series *series;
	struct consumer consumer;
	struct series_hook check;
};

static struct error *replay_input(void *state)
{
	const struct merged_replay *replay = state;
	struct series *series = replay->series;

	TRY(merged_events__find(&series->events, &series->session->recording));
	TRY(replay->check.call ? replay->check.call(replay->check.state) : NULL);
	TRY(series->on_open.call ? series->on_open.call(series->on_open.state) : NULL);
	series->is_used = true;
	return replay__run(series->session, replay->consumer);
}

struct error *series__replay(struct session *session, struct consumer consumer,
			     struct series_hook check)
{
	struct series *series = session->series;
	struct merged_replay replay = { series, consumer, check };

	if (!series__is_merged(session))
		return replay__run(session, consumer);
	if (series->stackless && event_list__has_stacks(&session->recording.events))
		log__warn("there are no stacks in %zu of the recordings", series->stackless);
	return series__for_each(series, (struct series_hook){ replay_input, &replay });
}

void series__warn_of_losses(const struct series *series)
{
	const struct series_input *worst = series->inputs.items;
	size_t count = 0;

	session__warn_of_losses(series->session);
	vec__for_each(input, &series->inputs) {
		count += input->lost > 0;
		worst = input->lost > worst->lost ? input : worst;
	}
	if (count)
		log__warn("records were lost in %zu of the recordings, most in %s: %" PRIu64, count,
			  worst->path, worst->lost);
}

static struct error *as_partial(struct error *err)
{
	err->status = STATUS_PARTIAL;
	return err;
}

struct error *series__check_complete(const struct series *series)
{
	size_t count = series->inputs.len - count_inputs(series, INPUT_WHOLE), named = 0;

	if (series->is_of_search && series->session->recording.unfinished)
		return as_partial(
			error__new("the result lacks a part of %s", *series->paths.items));
	if (!count)
		return NULL;

	struct error *err =
		error__new("the result lacks all or a part of %zu of %zu recordings:", count,
			   series->inputs.len);

	vec__for_each(input, &series->inputs)
		if (input->state != INPUT_WHOLE && named++ < MAX_NAMED)
			error__append(err, "%s %s", named > 1 ? "," : "", input->path);
	if (count > MAX_NAMED)
		error__append(err, " and %zu more", count - MAX_NAMED);
	return as_partial(err);
}

void series__free(struct series *series)
{
	progress__end(&series->progress);
	recording__close(&series->merged);
	merged_events__free(&series->events);
	vec__free(&series->paths);
	vec__free(&series->inputs);
	vec__free(&series->hidden);
	vec__free(&series->origins);
	intern__free(&series->hosts);
	intern__free(&series->origin_keys);
	arena__free(&series->arena);
}

const char *series__file(const struct session *session, u32 id)
{
	return session->series ? session->series->inputs.items[id].path : session->recording.path;
}

const char *series__host(const struct session *session, u32 id)
{
	return session->series ? intern__get(&session->series->hosts, id) :
				 host_of(&session->recording);
}

struct origin series__origin(const struct session *session, u32 id)
{
	return session->series ? session->series->origins.items[id] :
				 recording__origin(&session->recording);
}

bool series__has_together(const struct session *session, u32 event, u32 other)
{
	if (!series__is_merged(session))
		return true;

	const struct merged_event *events = session->series->events.all.items;

	return events[event].recordings == events[other].recordings;
}

bool series__field_names(const struct session *session, const struct event *event,
			 string_vec *names)
{
	if (series__is_merged(session)) {
		const struct merged_event *merged =
			&session->series->events.all.items[event->index];

		vec__for_each(field, &merged->fields)
			vec__push(names, *field);
		return merged->has_format;
	}

	const struct tracepoint *tracepoint = recording__tracepoint(&session->recording, event);

	if (tracepoint)
		tracepoint__field_names(tracepoint, names);
	return tracepoint;
}
