// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/data-address.h"

#include "base/text.h"
#include "resolve/kernel-data.h"

/* A system call reads and writes the memory of its process too. */
static const struct map *find_map(struct resolver *resolver, unsigned int cpumode, u64 address)
{
	const struct map *map =
		map_snapshot__find(&resolver->maps, &resolver->map_cache, cpumode, address);

	if (map || cpumode != PERF_RECORD_MISC_KERNEL)
		return map;
	return map_snapshot__find(&resolver->maps, &resolver->map_cache, PERF_RECORD_MISC_USER,
				  address);
}

struct data_address data_address__find(struct resolver *resolver, const struct sample *sample)
{
	struct dsos *dsos = resolver->locations->dsos;
	u64 address = sample->address;
	const struct map *map =
		address ? find_map(resolver, sample__cpumode(sample), address) : NULL;
	struct data_address data = { address, .in_dso = address, .pid = -1 };

	if (map) {
		data.dso = map->dso;
		data.in_dso = address - map->start + map->offset;
		data.is_shared = map->is_shared;
		if (!map->is_shared && !dso__in_kernel(map->dso) && map->dso->kind != DSO_FILE)
			data.pid = sample->pid;
	} else if (sample__cpumode(sample) == PERF_RECORD_MISC_KERNEL &&
		   kernel_data__is_in_image(dsos, address)) {
		data.dso = dsos->context.kernel;
	}
	return data;
}

static const struct elf_file *load_binary(struct dso *dso, struct resolver *resolver)
{
	dso__load(dso, &resolver->locations->dsos->context);
	return dso->binary;
}

static struct data_symbol find_symbol(struct dso *dso, u64 link_address)
{
	const struct symbol *symbol = symbol_table__find(&dso->symbols, link_address);

	return symbol ? (struct data_symbol){ symbol, dso, link_address - symbol->start } :
			(struct data_symbol){};
}

/* @offset is where the byte would be if the file had all of the segment. */
static struct data_symbol find_in_segment(struct dso *dso, const struct elf_segment *segment,
					  u64 offset)
{
	return offset - segment->offset < segment->memory_size ?
		       find_symbol(dso, offset - segment->offset + segment->address) :
		       (struct data_symbol){};
}

static struct data_symbol find_in_file(struct dso *dso, u64 offset, struct resolver *resolver)
{
	const struct elf_file *file = load_binary(dso, resolver);
	struct data_symbol found = {};
	u64 address;

	if (!file)
		return found;
	if (elf_file__offset_to_address(file, offset, &address))
		return find_symbol(dso, address);
	/* The start of .bss shares the last page of its segment's contents. */
	for (size_t i = file->segments.len; i-- && !found.symbol;)
		found = find_in_segment(dso, &file->segments.items[i], offset);
	return found;
}

/* Whether @map holds the last pages of the segment's contents, with pages of any usual size. */
static bool ends_segment(const struct map *map, const struct elf_segment *segment)
{
	u64 end = map->offset + (map->end - map->start);

	for (u64 page = 4096; page <= 65536; page *= 4)
		if (end == ALIGN_UP(segment->offset + segment->file_size, page) &&
		    map->offset >= segment->offset / page * page)
			return true;
	return false;
}

/* The rest of .bss is anonymous memory that starts right where those pages end. */
static struct data_symbol find_in_bss(u64 address, struct resolver *resolver)
{
	const struct map *map = find_map(resolver, PERF_RECORD_MISC_USER, address);

	map = map ? find_map(resolver, PERF_RECORD_MISC_USER, map->start - 1) : NULL;
	if (!map || map->dso->kind != DSO_FILE || map->is_shared ||
	    !load_binary(map->dso, resolver))
		return (struct data_symbol){};
	vec__for_each(segment, &map->dso->binary->segments)
		if (segment->writable && ends_segment(map, segment))
			return find_in_segment(map->dso, segment,
					       address - map->start + map->offset);
	return (struct data_symbol){};
}

struct data_symbol data_address__symbol(const struct data_address *data, struct resolver *resolver)
{
	struct dso *dso = data->dso;

	if (dso && dso->kind == DSO_ANONYMOUS && !data->is_shared)
		return find_in_bss(data->address, resolver);
	if (!dso || !dso__has_code(dso))
		return (struct data_symbol){};
	if (dso->kind == DSO_FILE)
		return find_in_file(dso, data->in_dso, resolver);
	dso__load(dso, &resolver->locations->dsos->context);
	return find_symbol(dso, dso__link_address(dso, data->in_dso));
}

/*
 * One file may be several dsos, since a mapping from before the recording has no inode generation.
 * Private anonymous memory changes its name as the heap grows, but stays the same memory.
 */
struct cache_line_id data_address__cache_line(const struct data_address *data, u32 line_size)
{
	const struct dso_key *key = data->dso && data->pid < 0 ? &data->dso->key : NULL;

	return (struct cache_line_id){
		data->in_dso - data->in_dso % line_size,
		key ? hash__bytes(key->path, strlen(key->path)) + key->instance : (u64)data->pid
	};
}

void data_symbol__describe(const struct data_symbol *found, struct locations *locations,
			   struct buf *out)
{
	buf__puts(out, locations__display_name(locations, found->dso, found->symbol->name));
	if (found->symbol->is_variable)
		buf__printf(out, "+0x%" PRIx64, found->offset);
}

u32 cache_line__size(const char *machine)
{
	return starts_with(machine, "ppc64") ? 128 : starts_with(machine, "s390") ? 256 : 64;
}
