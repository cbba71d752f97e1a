// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/analysis.h"

#include "io/log.h"
#include "print/dump.h"

struct error *analysis__open(struct analysis *analysis)
{
	struct reading_options *options = &analysis->options;

	if (options->dumps && options->is_json)
		return error__usage("--dump-raw-trace prints text, not JSON");
	log__set_level(options->verbose, options->quiet);
	TRY(session__open(&analysis->session, &options->input));
	pager__start(&analysis->pager, wants_pager(options->input.globals));
	if (options->dumps)
		return dump__print(&analysis->session) ?: error__exit(0);
	analysis->rows.is_json = options->is_json;
	rows__start(&analysis->rows);
	return NULL;
}

bool analysis__has_event(const struct analysis *analysis, const char *name)
{
	return dispatch__find_event(&analysis->session.recording, name);
}

struct error *analysis__require(const struct analysis *analysis, const char *name)
{
	return dispatch__require(&analysis->session.recording, name, analysis->recorder);
}

struct error *analysis__require_stacks(const struct analysis *analysis, const char *name)
{
	const struct recording *recording = &analysis->session.recording;
	const struct event *event = dispatch__find_event(recording, name);

	if (event && event__has_stack(event))
		return NULL;
	return error__new("%s has no stacks for %s. Record with '%s -g'.", recording->path, name,
			  analysis->recorder);
}

struct error *analysis__replay(struct analysis *analysis, struct consumer consumer)
{
	consumer.needs |= NEEDS_TIME | NEEDS_CPU | NEEDS_GAPS | NEEDS_HIDDEN;
	consumer.recorder = analysis->recorder;
	return replay__run(&analysis->session, consumer);
}

void analysis__print_field(struct analysis *analysis, const struct hit *hit, size_t index,
			   struct buf *out)
{
	struct recording *recording = &analysis->session.recording;
	const struct format_field *field = hit->fields[index];
	AUTO_FREE char *label = xasprintf("%s=", field->name);
	/* The other fields are blanked, since a task's name could hold the label too. */
	AUTO_FREE u8 *blanked = xcalloc(hit->sample.raw.left, 1);
	struct cursor raw = hit->sample.raw;
	AUTO_BUF struct buf line = {};

	memcpy(blanked + field->offset, raw.next + field->offset, field->size);
	raw.next = blanked;
	tracing__print(recording->tracing, recording__tracepoint(recording, hit->sample.event), raw,
		       &line);

	const char *value = strstr(buf__string(&line), label);

	if (value)
		buf__add(out, value + strlen(label), strcspn(value + strlen(label), " "));
	else
		buf__printf(out, "%#" PRIx64, hit__number(hit, index));
}

bool analysis__has_all_cpus(const struct analysis *analysis)
{
	const struct recording *recording = &analysis->session.recording;
	struct cursor counts = recording->features[FEATURE_CPU_COUNT];

	cursor__u32(&counts); /* the possible CPUs come before those that were online */

	u32 online = cursor__u32(&counts);

	/* An event has a counter on each CPU that it is recorded on. */
	vec__for_each(event, &recording->events.all)
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT && (*event)->ids.len &&
		    (*event)->ids.len < online)
			return false;
	return true;
}

/* A recorder of the whole machine describes every process, and so the first. */
bool analysis__has_all_tasks(const struct analysis *analysis)
{
	return hashmap__get(&analysis->session.machine.threads.by_tid, 1);
}

static void warn_of_coverage(const struct analysis *analysis)
{
	const char *path = analysis->session.recording.path;
	bool has_all_cpus = analysis__has_all_cpus(analysis);

	if (analysis->caveat)
		log__warn("%s is of only some %s, so %s. Record with '%s -a'.", path,
			  has_all_cpus ? "tasks" : "CPUs", analysis->caveat, analysis->recorder);
	else if (analysis->broken_pairs && !analysis->session.gaps.lost &&
		 !(has_all_cpus && analysis__has_all_tasks(analysis)))
		log__warn("%s is of only some %s. '%s -a' records all.", path,
			  has_all_cpus ? "tasks" : "CPUs", analysis->recorder);
}

static void warn_of_modules(const struct session *session)
{
	dsos__for_each(dso, &session->machine.dsos)
		if (dso->kind == DSO_MODULE && dso->loaded && !dso->is_init && !dso->symbols.count)
			log__warn("the module %s has no symbols here. Add its file with "
				  "'kperf buildid-cache --add'.",
				  dso->short_name);
}

static void warn_of_losses(u64 lost_records, u64 broken_pairs)
{
	AUTO_BUF struct buf pairs = {};

	buf__printf(&pairs, "%" PRIu64 " interval%s left out", broken_pairs,
		    broken_pairs == 1 ? " was" : "s were");
	if (lost_records)
		log__warn("%" PRIu64 " record%s lost, so counts and totals are too low%s%s. "
			  "Record with a larger -m.",
			  lost_records, lost_records == 1 ? " was" : "s were",
			  broken_pairs ? "; " : "", broken_pairs ? buf__string(&pairs) : "");
	else if (broken_pairs)
		log__warn("%s, because an event that belongs there is not in the recording",
			  buf__string(&pairs));
}

struct error *analysis__finish_output(struct analysis *analysis, u64 lost_records)
{
	ROWS_VALUE(&analysis->rows, "lost_records", lost_records);
	ROWS_VALUE(&analysis->rows, "broken_pairs", analysis->broken_pairs);
	TRY(rows__finish(&analysis->rows));
	pager__finish(&analysis->pager);
	warn_of_losses(lost_records, analysis->broken_pairs);
	return NULL;
}

struct error *analysis__finish(struct analysis *analysis)
{
	TRY(analysis__finish_output(analysis, analysis->session.gaps.lost));
	warn_of_coverage(analysis);
	warn_of_modules(&analysis->session);
	return session__finish(&analysis->session);
}

void analysis__close(struct analysis *analysis)
{
	pager__finish(&analysis->pager);
	rows__free(&analysis->rows);
	session__close(&analysis->session);
}
