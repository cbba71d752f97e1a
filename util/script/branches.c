// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/branches.h"

#include "data/branch.h"
#include "resolve/source.h"

#define MAX_BLOCK_SIZE 16384 /* two branches that are further apart do not belong together */
#define SEARCHED_BYTES 128   /* for a branch that the stack lacks */
#define BYTES_WIDTH 30

/* A program that is not relocated has the same addresses in its file and in memory. */
static u64 offset_in_dso(const struct address_names *names, const struct sample *sample,
			 const struct location *location, u64 address)
{
	struct resolver *resolver = names->resolver;
	const struct dso *dso = location->dso;

	if (dso->binary && dso->binary->header.e_type == ET_EXEC)
		return address;
	if (!dso__in_kernel(dso) || cpumode__is_guest(sample__cpumode(sample)))
		return location->address;

	const struct map *map = map_snapshot__find(&resolver->maps, &resolver->map_cache,
						   PERF_RECORD_MISC_KERNEL, address);

	return map ? address - map->start : address;
}

static void print_end(const struct address_names *names, const struct sample *sample, u64 address,
		      u64 fields, struct buf *out)
{
	bool has_dso = fields & (FIELD_DSO | FIELD_DSOFF);
	const struct location *location =
		has_dso || !(fields & FIELD_BRSTACK) ?
			locations__resolve(
				&names->session->locations,
				resolver__locate_anywhere(names->resolver, sample, address)) :
			NULL;

	if (fields & FIELD_BRSTACK) {
		buf__puts(out, "0x");
		buf__hex(out, address, 0);
	} else if (fields & FIELD_BRSTACKSYM) {
		address_names__symbol(location, true, out);
	} else {
		buf__puts(out, "0x");
		buf__hex(out, offset_in_dso(names, sample, location, address), 0);
	}
	if (has_dso)
		address_names__dso(names, location, fields, out);
	buf__putc(out, '/');
}

void branches__print_list(const struct address_names *names, const struct sample *sample,
			  u64 fields, struct buf *out)
{
	bool by_name = fields & FIELD_BRSTACKSYM && !(fields & FIELD_BRSTACK);
	struct cursor entries = sample->branches;

	for (struct branch branch; branch__next(&entries, &branch);) {
		buf__fill(out, ' ', !by_name);
		print_end(names, sample, branch.from, fields, out);
		print_end(names, sample, branch.to, fields, out);
		buf__puts(out, branch.mispredicted ? "M/" : branch.predicted ? "P/" : "-/");
		buf__puts(out, branch.in_transaction ? "X/" : "-/");
		buf__puts(out, branch.aborted ? "A/" : "-/");
		buf__decimal(out, branch.cycles, 0, ' ');
		buf__putc(out, '/');
		buf__puts(out, branch__type_name(&branch) ?: "");
		buf__putc(out, ' ');
	}
}

struct path_walk {
	struct branch_path path;
	const struct sample *sample;
	const struct symbol *labelled;
	u64 cycles;
};

static u32 locate(const struct path_walk *walk, u64 address)
{
	return resolver__locate_anywhere(walk->path.instructions->names->resolver, walk->sample,
					 address);
}

static struct decoded decode(const struct path_walk *walk, u64 address)
{
	return instructions__at(walk->path.instructions, locate(walk, address));
}

/* Names the function, unless the path is already in it. */
static void print_label(struct path_walk *walk, u64 address)
{
	struct locations *locations = &walk->path.instructions->names->session->locations;
	u32 id = locate(walk, address);
	const struct location *location = locations__resolve(locations, id);
	struct buf *out = walk->path.out;

	if (!location->symbol || location->symbol == walk->labelled)
		return;
	walk->labelled = location->symbol;
	buf__printf(out, "\t%s", location->name);
	if (location->offset)
		buf__printf(out, "+%" PRIu64, location->offset);
	buf__putc(out, ':');
	if (walk->path.fields & FIELD_SRCLINE) {
		buf__putc(out, '\t');
		locations__describe_source(locations, id, out);
	}
	buf__putc(out, '\n');
}

static void end_line(const struct path_walk *walk, u64 address)
{
	buf__putc(walk->path.out, '\n');
	if (walk->path.fields & FIELD_SRCCODE)
		source_lines__print(walk->path.sources, walk->sample->tid, locate(walk, address),
				    walk->path.out);
}

static void print_instruction(const struct path_walk *walk, u64 address, struct decoded code)
{
	struct buf *out = walk->path.out;

	buf__printf(out, "\t%016" PRIx64 "\t", address);
	decoded__print_bytes(&code, out);
	buf__putc(out, ' ');
	if (walk->path.fields & FIELD_BRSTACKINSNLEN)
		buf__printf(out, "\tilen: %d", code.size);
	end_line(walk, address);
}

/* @count is of the instructions since the branch before, or 0 if that is unknown. */
static void print_branch(struct path_walk *walk, const struct branch *branch, struct decoded code,
			 u32 count)
{
	struct buf *out = walk->path.out;

	buf__printf(out, "\t%016" PRIx64 "\t", branch->from);

	size_t start = out->len;

	decoded__print_bytes(&code, out);
	buf__fill(out, ' ', BYTES_WIDTH - min(out->len - start, BYTES_WIDTH - 1));
	if (walk->path.fields & FIELD_BRSTACKINSNLEN)
		buf__printf(out, "\tilen: %d", code.size);
	buf__printf(out, "\t#%s%s%s%s", branch->predicted ? " PRED" : "",
		    branch->mispredicted ? " MISPRED" : "", branch->in_transaction ? " INTX" : "",
		    branch->aborted ? " ABORT" : "");
	walk->cycles += branch->cycles;
	if (branch->cycles)
		buf__printf(out, " %u cycles [%" PRIu64 "]", branch->cycles, walk->cycles);
	if (branch->cycles && count)
		buf__printf(out, " %.2f IPC", (double)count / branch->cycles);
	end_line(walk, branch->from);
}

static bool is_block(const struct path_walk *walk, u64 start, u64 end)
{
	return start <= end && end - start < MAX_BLOCK_SIZE && decode(walk, start).size;
}

/* From the target of one branch up to the next one. */
static void print_block(struct path_walk *walk, u64 address, const struct branch *branch)
{
	if (!is_block(walk, address, branch->from))
		return;
	for (u32 count = 1; address <= branch->from; count++) {
		struct decoded code = decode(walk, address);

		if (!code.size)
			break;
		print_label(walk, address);
		if (address == branch->from) {
			print_branch(walk, branch, code, count);
			return;
		}
		print_instruction(walk, address, code);
		address += code.size;
	}
	buf__puts(walk->path.out, "\tmismatch of LBR data and executable\n");
}

/* From the target of the last branch. The CPU may have branched again before it took the sample. */
static void print_last_block(struct path_walk *walk, u64 address)
{
	u64 ip = walk->sample->ip, end = ip < address ? address + SEARCHED_BYTES : ip;

	print_label(walk, address);
	if (!is_block(walk, address, end))
		address = end = ip;
	for (struct decoded code; address <= end && (code = decode(walk, address)).size;
	     address += code.size) {
		print_instruction(walk, address, code);
		if (code.always_branches && address != ip) {
			buf__puts(walk->path.out, "\t... not reaching sample ...\n");
			return;
		}
	}
}

static struct branch branch_at(const struct sample *sample, size_t index)
{
	struct cursor entry =
		cursor__slice(sample->branches, index * BRANCH_ENTRY_SIZE, BRANCH_ENTRY_SIZE);
	struct branch branch = {};

	branch__next(&entry, &branch);
	return branch;
}

void branches__print_path(struct branch_path path, const struct sample *sample)
{
	struct path_walk walk = { path, .sample = sample };
	size_t count = sample->branches.left / BRANCH_ENTRY_SIZE;

	if (!count)
		return;
	if (path.max_blocks && path.max_blocks < count)
		count = path.max_blocks + 1;

	struct branch branch = branch_at(sample, --count);
	struct decoded code = decode(&walk, branch.from);

	buf__putc(path.out, '\n');
	if (code.size) {
		print_label(&walk, branch.from);
		print_branch(&walk, &branch, code, 0);
	}
	while (count) {
		u64 start = branch.to;

		branch = branch_at(sample, --count);
		print_block(&walk, start, &branch);
	}
	if (branch.from != sample->ip && !branch.aborted)
		print_last_block(&walk, branch.to);
}
