// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/module-loads.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <unistd.h>

#include "bpf/kernel-btf.h"
#include "io/log.h"

#define RING_SIZE (64 << 10)
#define NAME_SIZE 56
/* The build-id is in one of a module's first few note sections. */
#define NOTE_COUNT 3
#define NOTE_SIZE 36
/* A kprobe event's raw data starts with the common fields and the probe's address. */
#define HIT_HEADER_SIZE 16
#define TAINT_OUT_OF_TREE (1 << 12)

/* A member of a kernel's struct, at any depth. Its type is 0 if the kernel has no such member. */
struct field {
	const struct btf *btf;
	u32 type;
	u64 offset;
};

struct load_hit {
	u64 time;
	u32 tid;
	struct cursor values;
};

static struct field struct_named(const struct btf *btf, const char *name)
{
	return (struct field){ btf, max(btf__find_by_name_kind(btf, name, BTF_KIND_STRUCT), 0), 0 };
}

static struct field member_of(struct field outer, const char *name)
{
	const struct btf_type *type = btf__type_by_id(outer.btf, outer.type);

	for (u32 i = 0; btf_is_struct(type) && i < btf_vlen(type); i++)
		if (streq(btf__name_by_offset(outer.btf, btf_members(type)[i].name_off), name))
			return (struct field){ outer.btf, btf_members(type)[i].type,
					       outer.offset + btf_member_bit_offset(type, i) / 8 };
	return (struct field){ .btf = outer.btf };
}

static struct field element_of(struct field array, u32 index)
{
	const struct btf_type *type = btf__type_by_id(array.btf, array.type);

	if (!btf_is_array(type))
		return (struct field){ .btf = array.btf };
	array.type = btf_array(type)->type;
	array.offset += index * btf__resolve_size(array.btf, array.type);
	return array;
}

/* Since Linux 6.4 struct module has the array mem[]; before, core_layout and init_layout. */
static struct field memory_of(struct field module, const char *index_name, const char *old_name)
{
	s32 id = btf__find_by_name_kind(module.btf, "mod_mem_type", BTF_KIND_ENUM);
	const struct btf_type *type = btf__type_by_id(module.btf, max(id, 0));

	for (u32 i = 0; id > 0 && i < btf_vlen(type); i++)
		if (streq(btf__name_by_offset(module.btf, btf_enum(type)[i].name_off), index_name))
			return element_of(member_of(module, "mem"), btf_enum(type)[i].val);
	return member_of(module, old_name);
}

static bool add_fetch(struct buf *out, struct field field, const char *type)
{
	buf__printf(out, " +%" PRIu64 "($arg1):%s", field.offset, type);
	return field.type;
}

static bool add_code_fetches(struct buf *out, struct field memory)
{
	struct field size = member_of(memory, "text_size");

	return add_fetch(out, member_of(memory, "base"), "x64") &&
	       add_fetch(out, size.type ? size : member_of(memory, "size"), "x32");
}

static bool add_note_fetches(struct buf *out, struct field module)
{
	struct field notes = member_of(module, "notes_attrs");
	struct field files = member_of(struct_named(module.btf, "module_notes_attrs"), "attrs");

	for (u32 i = 0; i < NOTE_COUNT; i++) {
		struct field bytes = member_of(element_of(files, i), "private");

		if (!notes.type || !bytes.type)
			return false;
		buf__printf(out, " +0(+%" PRIu64 "(+%" PRIu64 "($arg1))):x32[%d]", bytes.offset,
			    notes.offset, NOTE_SIZE / 4);
	}
	return true;
}

/* The kprobe's fetch arguments, from the struct module in $arg1. decode_load() reads them. */
static bool build_fetch_args(struct buf *out)
{
	struct btf *btf;

	libbpf_set_print(NULL);
	if (failed(kernel_btf__open(&btf)))
		return false;

	struct field module = struct_named(btf, "module");
	bool is_complete =
		add_code_fetches(out, memory_of(module, "MOD_TEXT", "core_layout")) &&
		add_code_fetches(out, memory_of(module, "MOD_INIT_TEXT", "init_layout")) &&
		add_fetch(out, member_of(module, "taints"), "x64") &&
		add_fetch(out, member_of(module, "name"), "x64[7]") &&
		add_note_fetches(out, module);

	kernel_btf__close(btf);
	return is_complete;
}

/*
 * A module's code can run from parse_args() on, but its struct module is complete only in
 * do_init_module().
 */
static struct error *place_probes(struct temporary_probes *probes)
{
	static const char *const places[] = { "parse_args", "do_init_module" };
	AUTO_BUF struct buf fetches = {};

	if (geteuid() || !build_fetch_args(&fetches))
		return error__new("that takes root and the kernel's BTF");
	for (u32 i = 0; i < ARRAY_SIZE(places); i++)
		vec__push(&probes->defs.all,
			  { .location = places[i],
			    .arguments = arena__printf(&probes->defs.arena, " \\%u:x32%s", i,
						       buf__string(&fetches)),
			    .description = places[i],
			    .function = places[i],
			    .group = "kperf",
			    .wanted_name = "module_load",
			    .spec = i + 1,
			    .event_number = UINT32_MAX }); /* which none of the user's probes has */
	return temporary_probes__place(probes);
}

static struct error *open_counters(struct module_loads *loads, const struct perf_event_attr *model,
				   const struct target *target)
{
	const struct added_event *added = loads->probes.batch.added.items;
	AUTO_ARENA struct arena arena = {};
	const char *id = tracefs__read_event(
		&loads->probes.batch.registry.tracefs, &arena,
		arena__printf(&arena, "%s:%s", added->group, added->event), "id");
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = strtoull(id ?: "", NULL, 10),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.use_clockid = model->use_clockid,
		.clockid = model->clockid,
	};

	TRY(ring_set__open(&loads->rings, &attr, &target->online, ring_set__pages(RING_SIZE),
			   false));
	return ring_set__open_event(&loads->rings, &attr, -1);
}

void module_loads__open(struct module_loads *loads, const struct perf_event_attr *model,
			const struct target *target)
{
	AUTO_ERROR struct error *err =
		place_probes(&loads->probes) ?: open_counters(loads, model, target);

	if (err) {
		log__debug("Not probing the loader of modules: %s", err->message);
		module_loads__close(loads);
	}
	/* If placing the kprobes consumed a signal, raise it again so that it ends the run. */
	if (err && err->status > 128)
		raise(err->status - 128);
	loads->is_open = !err;
}

static struct module_load decode_load(struct cursor values, struct arena *arena)
{
	struct module_load load = {};
	char name[NAME_SIZE + 1] = {};

	load.module.address = cursor__u64(&values);
	load.module.size = cursor__u32(&values);
	load.init_address = cursor__u64(&values);
	load.init_size = cursor__u32(&values);
	load.module.out_of_tree = cursor__u64(&values) & TAINT_OUT_OF_TREE;
	cursor__copy(&values, name, NAME_SIZE);
	load.module.name = arena__strdup(arena, name);
	for (int i = 0; i < NOTE_COUNT && !load.id.size; i++)
		build_id__from_notes(cursor__take(&values, NOTE_SIZE), &load.id);
	return load;
}

static struct load_hit decode_hit(struct cursor body)
{
	struct load_hit hit;

	cursor__u32(&body);
	hit.tid = cursor__u32(&body);
	hit.time = cursor__u64(&body);
	cursor__bytes(&body, sizeof(u32) + HIT_HEADER_SIZE);
	hit.values = body;
	return hit;
}

static int compare_times(const void *a, const void *b)
{
	return compare(((const struct load_hit *)a)->time, ((const struct load_hit *)b)->time);
}

void module_loads__drain(struct module_loads *loads, struct arena *arena, module_load_vec *out)
{
	AUTO_BUF struct buf records = {};
	AUTO_VEC VEC(struct load_hit) hits = {};
	struct record record;

	ring_set__drain(&loads->rings, &records);
	for (struct cursor stream = cursor__of(records.data, records.len);
	     record__read(&stream, &(struct event_list){}, &record);)
		if (record.type == PERF_RECORD_SAMPLE)
			vec__push(&hits, decode_hit(record.body));
	vec__sort(&hits, compare_times);
	vec__for_each(hit, &hits) {
		if (!cursor__u32(&hit->values)) {
			hashmap__set(&loads->started, hit->tid, hit->time);
			continue;
		}
		vec__push(out, decode_load(hit->values, arena))->time =
			hashmap__get(&loads->started, hit->tid) ?: hit->time;
		hashmap__remove(&loads->started, hit->tid);
	}
}

void module_loads__close(struct module_loads *loads)
{
	ring_set__close(&loads->rings);
	hashmap__free(&loads->started);
	temporary_probes__close(&loads->probes);
	*loads = (struct module_loads){};
}
