// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/address-counts.h"

#include "base/radix.h"

/* This bounds the memory of a thread's lists. */
#define MAX_SAMPLES (1 << 20)
#define MAX_THREADS 16

/* The words of a list's name. */
enum {
	NAME_DSO,
	NAME_UPPER_HALF,
	NAME_KEY,
};

struct location_weight {
	u32 location;
	struct weight weight;
};

struct job {
	u32 list;
	size_t size;
	VEC(struct location_weight) found;
};

struct batch {
	struct address_counts *addresses;
	VEC(struct job) jobs;
};

static void add_bucket(struct address_counts *addresses, const u32 *key,
		       struct location_weight found)
{
	counts__add(addresses->counts,
		    (struct bucket){ key, .location = found.location, .weight = found.weight });
	quality__add_samples(&addresses->quality, found.location, found.weight.samples);
}

static size_t size_of(const struct address_list *list)
{
	size_t size = list->samples.len;

	vec__for_each(part, &list->joined)
		size += part->len;
	return size;
}

static void gather_samples(struct address_list *list, size_t size)
{
	u64_vec *all = &list->samples;

	vec__for_each(part, &list->joined) {
		if (!all->len) {
			*all = *part;
			continue;
		}
		vec__reserve(all, size);
		memcpy(all->items + all->len, part->items, part->len * sizeof(u64));
		all->len += part->len;
		vec__free(part);
	}
	vec__free(&list->joined);
}

static void sum_list(void *context, size_t index)
{
	const struct batch *batch = context;
	struct address_counts *addresses = batch->addresses;
	struct job *job = &batch->jobs.items[index];
	struct address_list *list = &addresses->lists.items[job->list];
	u64 upper_half = ((const u32 *)intern__get(&addresses->names, job->list))[NAME_UPPER_HALF];
	const struct symbol *last_symbol = NULL;
	AUTO_VEC sought_address_vec sought = {};
	struct symbol_walk walk = {};
	u64 last_address = 0;

	gather_samples(list, job->size);
	if (addresses->granularity != BY_DSO)
		radix__sort_by_upper_half(&list->samples);
	if (addresses->granularity == BY_FUNCTION)
		dso__load(list->dso, &addresses->locations->dsos->context);
	vec__for_each(sample, &list->samples) {
		u64 address = upper_half << 32 | *sample >> 32;

		if (!job->found.len ||
		    (address != last_address && addresses->granularity != BY_DSO)) {
			const struct symbol *symbol =
				addresses->granularity == BY_FUNCTION ?
					symbol_table__walk(&list->dso->symbols, &walk,
							   dso__link_address(list->dso, address)) :
					NULL;

			if (!symbol || symbol != last_symbol) {
				vec__push(&sought, { address, .has_symbol = symbol });
				vec__push(&job->found, {});
			}
			last_symbol = symbol;
			last_address = address;
		}
		weight__add(&vec__last(&job->found)->weight, (struct weight){ (u32)*sample, 1 });
	}
	vec__free(&list->samples);
	locations__in_all(addresses->locations, list->dso, &sought,
			  addresses->granularity == BY_FUNCTION);
	for (size_t i = 0; i < sought.len; i++)
		job->found.items[i].location = sought.items[i].id;
}

static int compare_jobs(const void *left, const void *right)
{
	return compare(((const struct job *)right)->size, ((const struct job *)left)->size);
}

static void free_lists(struct address_counts *addresses)
{
	intern__free(&addresses->names);
	vec__free(&addresses->lists);
	vec__free(&addresses->name);
	addresses->sample_count = 0;
}

static void count_lists(struct address_counts *addresses, size_t threads)
{
	struct batch batch = { .addresses = addresses };

	for (u32 list = 0; list < addresses->lists.len; list++)
		vec__push(&batch.jobs, { list, .size = size_of(&addresses->lists.items[list]) });
	vec__sort(&batch.jobs, compare_jobs);
	pool__for_each(batch.jobs.len, threads, sum_list, &batch);
	vec__for_each(job, &batch.jobs) {
		const u32 *name = intern__get(&addresses->names, job->list);

		vec__for_each(found, &job->found)
			add_bucket(addresses, name + NAME_KEY, *found);
		vec__free(&job->found);
	}
	vec__free(&batch.jobs);
	free_lists(addresses);
}

static u32 find_list(struct address_counts *addresses, const u32 *name, struct dso *dso)
{
	size_t size = (NAME_KEY + addresses->counts->key_length) * sizeof(*name);
	u32 list;

	if (intern__insert(&addresses->names, name, size, &list))
		vec__push(&addresses->lists, { .dso = dso });
	return list;
}

static inline bool has_name(const struct address_counts *addresses, u32 list, const u32 *key,
			    struct dso_address at)
{
	if (list >= addresses->lists.len)
		return false;

	const u32 *name = intern__get(&addresses->names, list);

	return name[NAME_DSO] == at.dso->index && name[NAME_UPPER_HALF] == at.address >> 32 &&
	       counts__same_key(addresses->counts, name + NAME_KEY, key);
}

static u32 look_up_list(struct address_counts *addresses, const u32 *key, struct dso_address at)
{
	addresses->name.len = 0;
	vec__push(&addresses->name, at.dso->index);
	vec__push(&addresses->name, at.address >> 32);
	for (size_t i = 0; i < addresses->counts->key_length; i++)
		vec__push(&addresses->name, key[i]);
	return find_list(addresses, addresses->name.items, at.dso);
}

void address_counts__add(struct address_counts *addresses, const u32 *key, struct dso_address at,
			 u64 period)
{
	u32 *list = &addresses->recent[at.dso->index % ARRAY_SIZE(addresses->recent)];

	if (unlikely(period > UINT32_MAX)) {
		add_bucket(addresses, key,
			   (struct location_weight){
				   locations__in(addresses->locations, at.dso, at.address),
				   { period, 1 } });
		return;
	}
	if (unlikely(!has_name(addresses, *list, key, at)))
		*list = look_up_list(addresses, key, at);
	vec__push(&addresses->lists.items[*list].samples, at.address << 32 | period);
	if (unlikely(++addresses->sample_count == MAX_SAMPLES))
		count_lists(addresses, 1);
}

void address_counts__join(struct address_counts *addresses, struct address_counts *other)
{
	for (u32 list = 0; list < other->lists.len; list++) {
		struct address_list *from = &other->lists.items[list];
		u32 index = find_list(addresses, intern__get(&other->names, list), from->dso);

		vec__push(&addresses->lists.items[index].joined, from->samples);
	}
	free_lists(other);
	quality__join(&other->quality);
}

void address_counts__finish(struct address_counts *addresses)
{
	struct locations *locations = addresses->locations;

	locations->is_shared = true;
	count_lists(addresses, dso_context__limit_threads(&locations->dsos->context, MAX_THREADS));
	locations->is_shared = false;
	quality__join(&addresses->quality);
}
