// SPDX-License-Identifier: GPL-2.0-or-later
#include "columns/memory-keys.h"

#include "base/text.h"
#include "columns/cells.h"
#include "data/data-source.h"
#include "resolve/data-address.h"

/* Only POWER has the cycles of a pipeline stage. */
const char *memory_keys__default(const struct recording *recording)
{
	return starts_with(recording__arch(recording), "ppc") ? MEMORY_KEYS
		       ",local_ins_lat,local_p_stage_cyc" :
								MEMORY_KEYS ",local_ins_lat";
}

void page_size__describe(u64 size, struct buf *out)
{
	const char *unit = "BKMGT";

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		buf__printf(out, "%" PRIu64 "%c", size, *unit);
	else
		buf__puts(out, "N/A");
}

/* A data address means something only while it is mapped, so these values are finished cells. */
static struct buf *start_value(struct sample_values *values, u64 number, u64 identity)
{
	values->scratch.len = 0;
	buf__u64(&values->scratch, number);
	buf__u64(&values->scratch, identity);
	return &values->scratch;
}

static u32 finish_value(struct sample_values *values)
{
	return intern__add(&values->texts, values->scratch.data, values->scratch.len);
}

static u32 copy_cell(struct cells *cells, u32 id)
{
	const struct intern_table *texts = &cells->values->texts;

	return intern__add(&cells->table, intern__get(texts, id), intern__size(texts, id));
}

/* Defines a key by a function that describes a sample in a started value. */
#define SAMPLE_KEY(name, ...)                                                             \
	static u32 name(struct sample_values *values, const struct column *column UNUSED, \
			const struct hit *hit)                                            \
	{                                                                                 \
		const struct sample *sample = &hit->sample;                               \
                                                                                          \
		__VA_ARGS__;                                                              \
		return finish_value(values);                                              \
	}

/* Ties are in the order of the kernel's bits. */
#define SOURCE_KEY(name, part, member)                                                            \
	SAMPLE_KEY(name, data_source__add_##part(                                                 \
				 start_value(values,                                              \
					     data_source__decode(sample->data_source).member, 0), \
				 sample->data_source))

SOURCE_KEY(sample_level, level, level)
SOURCE_KEY(sample_snoop, snoop, snoop)
SOURCE_KEY(sample_tlb, tlb, tlb)
SOURCE_KEY(sample_lock, lock, lock)
SOURCE_KEY(sample_blocked, blocked, blocked)

/* The number of such a cell is the complement of its value, so that the largest comes first. */
static void describe_latency(struct sample_values *values, u64 latency)
{
	buf__printf(start_value(values, ~latency, 0), "%" PRIu64, latency);
}

SAMPLE_KEY(sample_weight, describe_latency(values, sample->weight))
SAMPLE_KEY(sample_weight2, describe_latency(values, sample->weight2))
SAMPLE_KEY(sample_weight3, describe_latency(values, sample->weight3))

static u32 total_latency_cell(struct cells *cells, u32 id, u64 samples)
{
	u64 total = ~cells__get(cells, id)->number * samples;

	buf__printf(cells__start(cells, ~total, 0), "%" PRIu64, total);
	return cells__finish(cells);
}

SAMPLE_KEY(sample_data_page, page_size__describe(sample->data_page_size,
						 start_value(values, sample->data_page_size, 0)))
SAMPLE_KEY(sample_code_page, page_size__describe(sample->code_page_size,
						 start_value(values, sample->code_page_size, 0)))
SAMPLE_KEY(sample_ip, buf__printf(start_value(values, sample->ip, 0), "%#" PRIx64, sample->ip))

static void describe_transaction(u64 word, struct buf *text)
{
	static const char *const flags[] = { "EL",    "TX",  "SYNC",	  "ASYNC",
					     "RETRY", "CON", "CAP-WRITE", "CAP-READ" };
	const char *space = "";

	for (size_t bit = 0; bit < ARRAY_SIZE(flags); bit++) {
		if (word >> bit & 1) {
			buf__printf(text, "%s%s", space, flags[bit]);
			space = " ";
		}
	}
	if (word && !(word & (PERF_TXN_SYNC | PERF_TXN_ASYNC)))
		buf__printf(text, "%sNEITHER", space);
	if (word >> PERF_TXN_ABORT_SHIFT)
		buf__printf(text, " :%" PRIx64, word >> PERF_TXN_ABORT_SHIFT);
}

SAMPLE_KEY(sample_transaction,
	   describe_transaction(sample->transaction, start_value(values, ~sample->transaction, 0)))

static char level_of(const struct sample_values *values, const struct hit *hit)
{
	return locations__dso(&values->session->locations, hit->location)->level;
}

static void describe_address(struct buf *text, char level, u64 address)
{
	buf__printf(text, "[%c] %s%016" PRIx64, level, address ? "0x" : "", address);
}

SAMPLE_KEY(sample_physical, describe_address(start_value(values, sample->physical_address, 0),
					     level_of(values, hit), sample->physical_address))

static void describe_data(struct sample_values *values, const struct data_symbol *found,
			  u64 address, char level, struct buf *text)
{
	if (!found->symbol) {
		describe_address(text, level, address);
		return;
	}
	buf__printf(text, "[%c] ", level);
	data_symbol__describe(found, &values->session->locations, text);
}

static struct data_address find_data(struct sample_values *values, const struct sample *sample)
{
	return data_address__find(&values->session->resolver, sample);
}

/* A variable has one row, wherever each process has loaded its file. */
static void describe_data_symbol(struct sample_values *values, const struct hit *hit,
				 struct data_address data)
{
	struct data_symbol found = data_address__symbol(&data, &values->session->resolver);
	const char *path = found.symbol ? found.dso->key.path : "";
	u64 order = found.symbol ? found.symbol->start + found.offset : data.address;

	describe_data(values, &found, data.address, level_of(values, hit),
		      start_value(values, order, hash__bytes(path, strlen(path))));
}

SAMPLE_KEY(sample_data_symbol, describe_data_symbol(values, hit, find_data(values, sample)))

static void describe_data_dso(struct sample_values *values, const struct dso *dso)
{
	buf__text(start_value(values, dso != NULL, 0), dso ? dso->short_name : "[unknown]");
}

SAMPLE_KEY(sample_data_dso, describe_data_dso(values, find_data(values, sample).dso))

/* Its level is s in a shared mapping, and X where nothing is known to be mapped. */
static void describe_cache_line(struct sample_values *values, const struct hit *hit,
				struct data_address data)
{
	struct cache_line_id line = data_address__cache_line(
		&data, cache_line__size(recording__arch(&values->session->recording)));
	char level = (char)(!data.dso ? 'X' : data.is_shared ? 's' : level_of(values, hit));

	data.address -= data.in_dso - line.start;
	data.in_dso = line.start;

	struct data_symbol found = data_address__symbol(&data, &values->session->resolver);

	/* Processes may map a file at different addresses, so its offset is shown. */
	describe_data(values, &found, line.start, level,
		      start_value(values, line.start, line.memory));
}

SAMPLE_KEY(sample_cache_line, describe_cache_line(values, hit, find_data(values, sample)))

static void describe_code(struct sample_values *values, const struct hit *hit)
{
	const struct location *location =
		locations__resolve(&values->session->locations, hit->location);
	struct buf *text = start_value(values, hit->sample.ip, 0);

	if (location->name)
		buf__printf(text, "[%c] %s", location->dso->level, location->name);
	else
		describe_address(text, location->dso->level, hit->sample.ip);
}

static u32 sample_code_symbol(struct sample_values *values, const struct column *column UNUSED,
			      const struct hit *hit)
{
	describe_code(values, hit);
	return finish_value(values);
}

#define KEY(name, title, width, function, ...)                                                     \
	{                                                                                          \
		name, NULL, title, .least_width = (width), .of_sample = (function),                \
				   .of_value = copy_cell, .value_kind = VALUE_OF_TEXT, __VA_ARGS__ \
	}
#define NEEDS(bits, what, option) \
	.field = (bits), .field_description = what " to sort by. Record with " option "."
#define NEEDS_SOURCE NEEDS(PERF_SAMPLE_DATA_SRC, "data source", "-d")
#define NEEDS_ADDRESS NEEDS(PERF_SAMPLE_ADDR, "data address", "-d")
#define NEEDS_WEIGHT NEEDS(PERF_SAMPLE_WEIGHT_TYPE, "weight", "-W")
#define IS_TOTAL .of_total = total_latency_cell

const struct column_type memory_column_types[] = {
	KEY("mem", "Memory access", 24, sample_level, NEEDS_SOURCE),
	KEY("snoop", "Snoop", 12, sample_snoop, NEEDS_SOURCE),
	KEY("tlb", "TLB access", 22, sample_tlb, NEEDS_SOURCE),
	KEY("locked", "Locked", 0, sample_lock, NEEDS_SOURCE),
	KEY("blocked", "Blocked", 10, sample_blocked, NEEDS_SOURCE),
	KEY("symbol_daddr", "Data Symbol", 22, sample_data_symbol, NEEDS_ADDRESS),
	KEY("dso_daddr", "Data Object", 16, sample_data_dso, NEEDS_ADDRESS),
	KEY("dcacheline", "Data Cacheline", 22, sample_cache_line, NEEDS_ADDRESS),
	KEY("symbol_iaddr", "Code Symbol", 0, sample_code_symbol),
	KEY("addr", "Address", 18, sample_ip),
	KEY("phys_daddr", "Data Physical Address", 22, sample_physical,
	    NEEDS(PERF_SAMPLE_PHYS_ADDR, "physical address", "--phys-data")),
	KEY("data_page_size", "Data Page Size", 22, sample_data_page,
	    NEEDS(PERF_SAMPLE_DATA_PAGE_SIZE, "page size", "--data-page-size")),
	KEY("code_page_size", "Code Page Size", 0, sample_code_page,
	    NEEDS(PERF_SAMPLE_CODE_PAGE_SIZE, "page size", "--code-page-size")),
	KEY("weight", "Weight", 12, sample_weight, NEEDS_WEIGHT, IS_TOTAL),
	KEY("local_weight", "Local Weight", 0, sample_weight, NEEDS_WEIGHT),
	KEY("ins_lat", "INSTR Latency", 0, sample_weight2, NEEDS_WEIGHT, IS_TOTAL),
	KEY("local_ins_lat", "Local INSTR Latency", 0, sample_weight2, NEEDS_WEIGHT),
	KEY("p_stage_cyc", "Pipeline Stage Cycle", 0, sample_weight3, NEEDS_WEIGHT, IS_TOTAL),
	KEY("local_p_stage_cyc", "Local Pipeline Stage Cycle", 0, sample_weight3, NEEDS_WEIGHT),
	KEY("transaction", "Transaction", 32, sample_transaction,
	    NEEDS(PERF_SAMPLE_TRANSACTION, "transaction flags", "--transaction")),
	{},
};
