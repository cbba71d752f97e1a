// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/cache-lines.h"

#include "data/memory-layout.h"

/* Without --show-all, a line needs this share of all contended loads. */
#define LEAST_PERCENT 0.1

enum access_count c2c_display__count(enum c2c_display display)
{
	return display == DISPLAY_PEER	      ? SUM_PEER :
	       display == DISPLAY_LOCAL_HITM  ? LOAD_LOCAL_HITM :
	       display == DISPLAY_REMOTE_HITM ? LOAD_REMOTE_HITM :
						SUM_HITM;
}

static struct accesses *copy_accesses(struct cache_lines *all, const struct accesses *accesses)
{
	return memcpy(arena__alloc(&all->arena, sizeof(*accesses)), accesses, sizeof(*accesses));
}

/* Most lines of a large heap get one sample, and those share their counts. */
static struct accesses *find_kind(struct cache_lines *all, u64 source, const struct accesses *one)
{
	struct accesses *kind = hashmap__get_pointer(&all->kinds, source);

	if (!kind)
		hashmap__set_pointer(&all->kinds, source, kind = copy_accesses(all, one));
	return kind;
}

static void add_accesses(struct cache_lines *all, struct line_sums *sums, struct accesses *kind)
{
	if (!sums->accesses) {
		sums->accesses = kind;
		return;
	}
	if (sums->accesses->of[ACCESS_RECORDS] == 1)
		sums->accesses = copy_accesses(all, sums->accesses);
	accesses__add(sums->accesses, kind);
}

static void add_to_sums(struct cache_lines *all, struct line_sums *sums, struct accesses *kind,
			u64 physical)
{
	add_accesses(all, sums, kind);
	if (!physical || physical == sums->last_physical)
		return;

	int node = memory_layout__find_node(
		all->session->recording.features[FEATURE_MEMORY_TOPOLOGY], physical);

	sums->last_physical = physical;
	sums->physical_changes++;
	if (node >= 0 && !vec__contains(&sums->memory_nodes, node))
		vec__push(&sums->memory_nodes, node);
}

static u32 find_line(struct cache_lines *all, const struct data_address *data)
{
	struct cache_line_id id = data_address__cache_line(data, all->line_size);
	u32 index;

	if (intern__insert(&all->line_ids, &id, sizeof(id), &index))
		vec__push(&all->lines, { .address = data->address - data->address % all->line_size,
					 .dso = data->dso,
					 .pid = data->pid });
	return index;
}

static u32 find_row(struct cache_lines *all, u32 line, const struct data_address *data,
		    const struct hit *hit)
{
	const bool *keys = all->options->keys;
	struct line_row_key key = {
		.line = line,
		.offset = hit->sample.address % all->line_size,
		.pid = keys[C2C_BY_PID] ? hit->sample.pid : 0,
		.task = keys[C2C_BY_TID] ? threads__task(hit->threads, hit->thread) : 0,
		.ip = keys[C2C_BY_CODE] ? hit->sample.ip : 0,
		.location = keys[C2C_BY_CODE] ? hit->location : 0,
		.dso = keys[C2C_BY_DSO] ?
			       locations__dso(&all->session->locations, hit->location)->index :
			       0,
	};
	u32 index;

	if (!intern__insert(&all->row_keys, &key, sizeof(key), &index))
		return index;
	vec__push(&all->rows, { key, .location = hit->location });
	if (all->options->shows_variables)
		vec__last(&all->rows)->variable =
			data_address__symbol(data, &all->session->resolver);
	return index;
}

static void add_latency(struct line_row *row, const u64 *of, bool by_peer, u64 latency)
{
	bool is_remote = of[by_peer ? LOAD_REMOTE_PEER : LOAD_REMOTE_HITM];
	bool is_local = of[by_peer ? LOAD_LOCAL_PEER : LOAD_LOCAL_HITM];

	if (is_remote || is_local)
		weight__add(&row->latencies[is_remote ? LATENCY_REMOTE : LATENCY_LOCAL],
			    (struct weight){ latency, 1 });
	else if (of[ACCESS_LOADS] && !of[SUM_HITM] && !of[SUM_PEER])
		weight__add(&row->latencies[LATENCY_OTHER_LOAD], (struct weight){ latency, 1 });
}

static void add_cpu(struct line_row *row, struct cpu_accesses more)
{
	size_t at = partition_point(i, row->cpus.len, row->cpus.items[i].cpu < more.cpu);

	if (at < row->cpus.len && row->cpus.items[at].cpu == more.cpu) {
		row->cpus.items[at].contended += more.contended;
		row->cpus.items[at].stores += more.stores;
		return;
	}
	vec__push(&row->cpus, more);
	memmove(row->cpus.items + at + 1, row->cpus.items + at,
		(row->cpus.len - 1 - at) * sizeof(more));
	row->cpus.items[at] = more;
}

static void add_to_row(struct cache_lines *all, u32 index, struct accesses *one,
		       const struct hit *hit)
{
	const struct sample *sample = &hit->sample;
	struct line_row *row = &all->rows.items[index];
	enum c2c_display display = all->options->display;

	add_to_sums(all, &row->sums, one, sample->physical_address);
	add_latency(row, one->of, display == DISPLAY_PEER, sample->weight);
	if (sample->cpu >= 0)
		add_cpu(row,
			(struct cpu_accesses){ sample->cpu, one->of[c2c_display__count(display)],
					       one->of[ACCESS_STORES] });
	if (!all->stacks)
		return;

	const u32_vec *stack = hit__stack(hit);

	counts__add(all->stacks, (struct bucket){ (u32[]){ 0, index },
						  stack->items,
						  hit->location,
						  stack->len,
						  { sample->period, 1 },
						  hit->number });
}

static struct error *add_sample(void *state, const struct hit *hit)
{
	struct cache_lines *all = state;
	struct data_address data = data_address__find(&all->session->resolver, &hit->sample);
	struct accesses one = accesses__classify(hit->sample.data_source, data.address, data.dso);

	accesses__add(&all->total, &one);
	/* IBS samples every kind of instruction. */
	if (!data.address)
		return NULL;

	struct accesses *kind = find_kind(all, hit->sample.data_source, &one);
	u32 line = find_line(all, &data);

	all->lines.items[line].period += hit->sample.period;
	add_to_sums(all, &all->lines.items[line].sums, kind, hit->sample.physical_address);
	if (!all->options->stats)
		add_to_row(all, find_row(all, line, &data, hit), kind, hit);
	return NULL;
}

struct consumer cache_lines__consumer(struct cache_lines *all)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = add_sample }, {} };

	all->line_size = cache_line__size(recording__arch(&all->session->recording)) *
			 (all->options->double_lines ? 2 : 1);
	return (struct consumer){ all, handlers,
				  .needs = all->options->callgraph.key ? NEEDS_LINES : 0 };
}

static u64 contended(const struct cache_lines *all, const struct line_sums *sums)
{
	return sums->accesses->of[c2c_display__count(all->options->display)];
}

/* The worse comes first. Of two with as many local HITMs, that is the one with more remote ones. */
static int compare_sums(const struct cache_lines *all, const struct line_sums *a,
			const struct line_sums *b)
{
	enum access_count all_kinds = all->options->display == DISPLAY_PEER ? SUM_PEER : SUM_HITM;

	return compare(contended(all, b), contended(all, a)) ?:
		       compare(b->accesses->of[all_kinds], a->accesses->of[all_kinds]);
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct cache_lines *all = context;
	const struct cache_line *a = &all->lines.items[*(const u32 *)left],
				*b = &all->lines.items[*(const u32 *)right];

	return compare(contended(all, &b->sums), contended(all, &a->sums)) ?:
		       compare(!a->dso, !b->dso)			   ?:
		       compare(a->dso ? a->dso->key.instance : 0, b->dso ? b->dso->key.instance : 0) ?:
		       compare(a->pid, b->pid)	       ?:
		       compare(a->address, b->address) ?:
							 compare(a, b);
}

static s32 tid_of(const struct cache_lines *all, const struct line_row *row)
{
	return all->options->keys[C2C_BY_TID] ?
		       all->session->machine.threads.tasks.items[row->key.task].tid :
		       0;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct cache_lines *all = context;
	const struct line_row *a = &all->rows.items[*(const u32 *)left],
			      *b = &all->rows.items[*(const u32 *)right];

	return compare(a->key.offset, b->key.offset)	       ?:
		       compare_sums(all, &a->sums, &b->sums)   ?:
		       compare(b->key.pid, a->key.pid)	       ?:
		       compare(tid_of(all, a), tid_of(all, b)) ?:
		       compare(a->key.ip, b->key.ip)	       ?:
								 compare(a, b);
}

static bool is_shown(const struct cache_lines *all, const struct cache_line *line)
{
	u64 count = contended(all, &line->sums),
	    total = all->total.of[c2c_display__count(all->options->display)];

	return all->options->show_all || percent_of(count, total) >= LEAST_PERCENT;
}

void cache_lines__rank(struct cache_lines *all)
{
	vec__for_each(row, &all->rows) {
		struct cache_line *line = &all->lines.items[row->key.line];

		if (is_shown(all, line) &&
		    (contended(all, &row->sums) || row->sums.accesses->of[ACCESS_STORES]))
			vec__push(&line->rows, row - all->rows.items);
	}
	vec__for_each(line, &all->lines) {
		if (line->sums.accesses->of[SUM_HITM] || line->sums.accesses->of[SUM_PEER]) {
			accesses__add(&all->shared, line->sums.accesses);
			all->shared_count++;
		}
		if (!is_shown(all, line))
			continue;
		if (line->rows.len)
			qsort_r(line->rows.items, line->rows.len, sizeof(u32), compare_rows, all);
		vec__push(&all->ranked, line - all->lines.items);
	}
	if (all->ranked.len)
		qsort_r(all->ranked.items, all->ranked.len, sizeof(u32), compare_lines, all);
}

void cache_lines__free(struct cache_lines *all)
{
	vec__for_each(line, &all->lines) {
		vec__free(&line->sums.memory_nodes);
		vec__free(&line->rows);
	}
	vec__for_each(row, &all->rows) {
		vec__free(&row->sums.memory_nodes);
		vec__free(&row->cpus);
	}
	vec__free(&all->lines);
	vec__free(&all->rows);
	vec__free(&all->ranked);
	intern__free(&all->line_ids);
	intern__free(&all->row_keys);
	hashmap__free(&all->kinds);
	arena__free(&all->arena);
}
