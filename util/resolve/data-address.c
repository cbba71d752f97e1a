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

/* The start of .bss is in the file's last page, past what the segment has in the file. */
static bool to_link_address(const struct elf_file *file, u64 offset, u64 *address)
{
	if (elf_file__offset_to_address(file, offset, address))
		return true;
	if (!file->segments.len)
		return false;

	const typeof(*file->segments.items) *last = vec__last(&file->segments);

	*address = offset - last->offset + last->address;
	return offset >= last->offset;
}

const struct symbol *data_address__symbol(const struct data_address *data,
					  struct locations *locations, u64 *offset)
{
	struct dso *dso = data->dso;
	u64 address;

	if (!dso || !dso__has_code(dso))
		return NULL;
	dso__load(dso, &locations->dsos->context);
	if (dso->kind != DSO_FILE)
		address = dso__link_address(dso, data->in_dso);
	else if (!dso->binary || !to_link_address(dso->binary, data->in_dso, &address))
		return NULL;

	const struct symbol *symbol = symbol_table__find(&dso->symbols, address);

	*offset = symbol ? address - symbol->start : 0;
	return symbol;
}

bool data_address__describe(const struct data_address *data, struct locations *locations,
			    struct buf *out)
{
	u64 offset;
	const struct symbol *symbol = data_address__symbol(data, locations, &offset);

	if (!symbol)
		return false;
	buf__puts(out, locations__display_name(locations, data->dso, symbol->name));
	if (symbol->is_variable)
		buf__printf(out, "+0x%" PRIx64, offset);
	return true;
}

struct cache_line_id data_address__cache_line(const struct data_address *data, u32 line_size)
{
	/* Anonymous memory changes its name as the heap grows, but stays the same memory. */
	bool is_named = data->dso && data->pid < 0;

	return (struct cache_line_id){ data->in_dso - data->in_dso % line_size,
				       is_named ? data->dso->index : UINT32_MAX, data->pid };
}

u32 cache_line__size(const char *machine)
{
	return starts_with(machine ?: "", "ppc64") ? 128 :
	       starts_with(machine ?: "", "s390")  ? 256 :
						    64;
}
