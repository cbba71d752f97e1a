// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/faults.h"

struct error *faults__add_events(enum fault_kinds kinds, struct measure_setup *setup)
{
	setup->sampling.addresses |= kinds != FAULTS_NONE;
	TRY(kinds & FAULTS_MAJOR ? measure_setup__add_events(setup, "major-faults/period=1/") :
				   NULL);
	return kinds & FAULTS_MINOR ? measure_setup__add_events(setup, "minor-faults/period=1/") :
				      NULL;
}

enum fault_kinds faults__kind_of(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type != PERF_TYPE_SOFTWARE || !event__has(event, PERF_SAMPLE_ADDR) ||
	    attr->freq || attr->sample_period != 1)
		return FAULTS_NONE;
	return attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ? FAULTS_MAJOR :
	       attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ? FAULTS_MINOR :
							       FAULTS_NONE;
}

struct error *faults__require(enum fault_kinds kinds, const struct recording *recording)
{
	vec__for_each(event, &recording->events.all)
		kinds &= ~faults__kind_of(*event);
	return kinds ? error__new(
			       "%s has no %s page faults; 'kperf trace record --pf all' keeps them",
			       recording->path, kinds & FAULTS_MAJOR ? "major" : "minor") :
		       NULL;
}

static void print_code(struct session *session, const struct hit *hit, struct buf *out)
{
	const struct location *location = locations__resolve(&session->locations, hit->location);

	if (location->name)
		buf__printf(out, "[%s+0x%" PRIx64 "]", location->name, location->offset);
	else
		buf__printf(out, "[%#" PRIx64 "]", hit->sample.ip);
}

static void print_address(const struct hit *hit, struct buf *out)
{
	u64 address = hit->sample.address;
	const struct map *map = address_space__find(hit->thread->space, address);

	if (map) {
		buf__text(out, map->dso->key.path);
		buf__putc(out, '@');
		if (map->dso->kind != DSO_ANONYMOUS)
			address += map->offset - map->start;
	}
	buf__printf(out, "0x%" PRIx64 " (%c%c)", address,
		    !map	 ? '?' :
		    map->is_code ? 'x' :
				   'd',
		    sample__cpumode(&hit->sample) == PERF_RECORD_MISC_KERNEL ? 'k' : '.');
}

const char *faults__name(const struct event *event)
{
	return faults__kind_of(event) == FAULTS_MAJOR ? "majfault" : "minfault";
}

void faults__print(struct session *session, const struct hit *hit, struct buf *out)
{
	print_code(session, hit__locate(hit), out);
	buf__puts(out, " => ");
	print_address(hit, out);
}
