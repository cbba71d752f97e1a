// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No map or program can be made, so whatever needs one is refused or takes its way without BPF.
 * What BTF would only add to is left as on a kernel that has none.
 */
#include "base/library.h"
#include "bpf/kernel-btf.h"
#include "bpf/map-walk.h"
#include "bpf/object.h"
#include "io/log.h"
#include "measure/module-loads.h"
#include "probe/target/btf.h"
#include "synthesize/bpf-symbols.h"
#include "synthesize/format-enums.h"

struct error *bpf__check_library(void)
{
	return library__left_out("libbpf");
}

u32 bpf__possible_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_CONF);
}

struct error *bpf__create_map(struct map_shape shape UNUSED, int_vec *owned UNUSED, int *fd UNUSED)
{
	return bpf__check_library();
}

struct error *bpf__load_program(const char *name UNUSED, enum bpf_prog_type type UNUSED,
				u32 flags UNUSED, const instruction_vec *code UNUSED,
				int_vec *owned UNUSED, int *fd UNUSED)
{
	return bpf__check_library();
}

struct error *bpf__attach_raw_tracepoint(const char *name UNUSED, int program UNUSED,
					 int_vec *owned UNUSED)
{
	return bpf__check_library();
}

u64 bpf__count_misses(int program UNUSED)
{
	return 0;
}

static bool no_such_map(void)
{
	errno = EBADF;
	return false;
}

bool bpf__get_element(int map UNUSED, const void *key UNUSED, void *value UNUSED)
{
	return no_such_map();
}

bool bpf__set_element(int map UNUSED, const void *key UNUSED, const void *value UNUSED)
{
	return no_such_map();
}

bool bpf__delete_element(int map UNUSED, const void *key UNUSED)
{
	return no_such_map();
}

bool bpf__map_has_more_than(int map UNUSED, u32 key_size UNUSED, u64 count UNUSED)
{
	return no_such_map();
}

struct error *bpf__read_map(int fd UNUSED, bool empties UNUSED,
			    void (*visit)(void *context, const void *key, const void *value) UNUSED,
			    void *context UNUSED)
{
	return bpf__check_library();
}

struct error *map_taker__load(struct map_taker *taker UNUSED, int_vec *owned UNUSED)
{
	return bpf__check_library();
}

struct error *map_taker__take_all(const struct map_taker *taker UNUSED,
				  void (*visit)(void *context, const void *key, const void *value)
					  UNUSED,
				  void *context UNUSED)
{
	return bpf__check_library();
}

struct error *object__load(struct object *object UNUSED, const char *path,
			   const struct clang_options *clang UNUSED,
			   const struct probe_request *request UNUSED,
			   const struct cache *cache UNUSED, struct probe_defs *defs UNUSED)
{
	return error__prefix(bpf__check_library(), "cannot load %s", path);
}

void object__close(struct object *object UNUSED)
{
}

struct error *kernel_btf__open(struct btf **btf UNUSED)
{
	return bpf__check_library();
}

void kernel_btf__close(struct btf *btf UNUSED)
{
}

int kernel_btf__variable(const struct btf *btf UNUSED, const char *name UNUSED)
{
	return -1;
}

int kernel_btf__offset_of(const struct btf *btf UNUSED, const char *structure UNUSED,
			  const char *member UNUSED)
{
	return -1;
}

void kernel_types__load(struct kernel_types *types, const struct elf_file *vmlinux UNUSED)
{
	types->lacks_libbpf = true;
}

void kernel_types__load_module(struct kernel_types *types, const char *module UNUSED,
			       bool is_loaded UNUSED, const struct elf_file *file UNUSED)
{
	types->lacks_libbpf = true;
}

bool kernel_types__function(const struct kernel_types *types UNUSED, const char *name UNUSED,
			    variable_vec *parameters UNUSED, struct type *result UNUSED)
{
	return false;
}

int kernel_types__find(const struct kernel_types *types UNUSED, enum type_keyword keyword UNUSED,
		       const char *name UNUSED, struct type *type UNUSED)
{
	return 0;
}

void kernel_types__free(struct kernel_types *types UNUSED)
{
}

void module_loads__open(struct module_loads *loads UNUSED,
			const struct perf_event_attr *model UNUSED,
			const struct target *target UNUSED)
{
	log__debug("Not probing the loader of modules: that takes libbpf");
}

void module_loads__drain(struct module_loads *loads UNUSED, struct arena *arena UNUSED,
			 module_load_vec *out UNUSED)
{
}

void module_loads__close(struct module_loads *loads UNUSED)
{
}

void format_enums__resolve(struct tracing_source *source UNUSED, struct arena *arena UNUSED)
{
	log__debug("Not looking up the enums of tracepoints: that takes libbpf");
}

void bpf_symbols__synthesize(const struct record_maker *maker UNUSED, u64_vec *starts UNUSED)
{
	log__debug("Not naming the BPF programs that are loaded: that takes libbpf");
}
