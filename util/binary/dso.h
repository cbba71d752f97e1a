/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file or other source of code that a recording refers to. It owns what is loaded for it, and
 * nothing is loaded until a symbol is asked for. Each part is loaded once, under the dso's lock,
 * and does not change after that. libelf and libdw are used only under that lock.
 *
 * An address in a user file is a file offset. In any other dso it is the runtime address.
 */
#pragma once

#include "base/hashmap.h"
#include "base/pool.h"
#include "binary/debug.h"
#include "binary/guest-files.h"
#include "binary/jitdump.h"
#include "binary/module-layout.h"
#include "binary/symbol.h"
#include "cache/search.h"
#include "data/records.h"
#include "dwarf/cfi/rules.h"
#include "elf/go-lines.h"
#include "elf/kallsyms.h"

enum dso_kind {
	DSO_UNKNOWN, /* stands for all addresses that nothing is mapped at */
	DSO_FILE,
	DSO_VDSO,
	DSO_JIT, /* a process's anonymous code, which /tmp/perf-PID.map may describe */
	DSO_JITDUMP,
	DSO_ANONYMOUS,
	DSO_GUEST, /* mapped in a KVM guest, so that no file of the host can be taken for it */
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KSYMBOL, /* from PERF_RECORD_KSYMBOL, such as a BPF program */
};

/* What tells one dso from another. */
struct dso_key {
	const char *path;
	u64 instance; /* an inode, the process of generated code, or an address in the kernel */
	struct build_id id; /* only if the MMAP2 record carried it */
	u64 generation;	    /* tells apart reuses of an inode number or a pid */
	u32 recording;	    /* which of a series it was first in; struct dsos sets it */
};

/* What dsos need to know of the recording and of the user's options. */
struct dso_context {
	struct search_paths paths;
	struct guest_options guests;
	const char *release;
	struct dso *kernel;
	/* The recorder cached each module's symbols by build-id, so none need be guessed. */
	bool modules_verifiable;
	const char *jit_dir; /* see jit__cache_dir(); may be NULL */
	/* In a live session: opens the inode that a process has mapped, or returns NULL. */
	struct elf_file *(*open_mapped)(void *opener, const struct mmap_record *mmap);
	void *opener;
	/* CLOCK_REALTIME; 0 if it is from another machine. A live session never ends. */
	u64 recording_ended;
	bool trusts_any_owner;
	bool is_of_archive;	    /* the cache is an archive's */
	bool ignores_runtime_files; /* a perf-PID.map or jitdump here may be of another host's
				       process */
	bool has_monotonic_times;   /* CLOCK_MONOTONIC, the clock of jitdump files */
};

struct dso {
	struct rb_node node;
	struct dso_key key;
	const char *short_name;
	enum dso_kind kind;
	char level;   /* k for the kernel, . for user space, H, g or u under a hypervisor */
	bool is_init; /* of a DSO_MODULE: this is its __init code, which lies apart */
	bool has_build_id_record;
	u32 index;
	struct build_id id;
	struct digest digest;	/* as recorded; may be zeroed */
	const char *sections;	/* of a module, as recorded; or NULL */
	u64 size;		/* of code in the kernel */
	u64 mapped_size;	/* of its largest mapping of code */
	const char *ref_symbol; /* the kernel symbol that was at ->ref_address, such as _text */
	u64 ref_address;
	/* Of a DSO_GUEST in the guest's kernel: its image, which may be this dso; or NULL. */
	struct dso *guest_kernel;

	/* Once its recording of a series is closed: a copy of that one's context. */
	const struct dso_context *context;
	u32 binary_id; /* equal in the dsos that are surely of one binary; or 0 */
	/* Of a DSO_KERNEL: that of another boot, whose ->symbols and ->kallsyms it borrows; or
	 * NULL. */
	const struct dso *lender;

	struct dso *dump; /* of a DSO_JIT: the jitdump that its process wrote, or NULL */
	u64 mapped_time;  /* of a DSO_JITDUMP */

	pthread_mutex_t lock; /* recursive. A module takes the kernel's while it holds its own. */
	bool loaded;
	bool saw_other_build;
	bool lacks_layout; /* of a module: the place of some of its functions is not known */
	u64 bias;	   /* runtime address minus symbol address */
	struct elf_file *binary, *symbol_file;
	struct module_layout layout; /* takes the place of ->bias for a module with a file */
	struct kallsyms kallsyms;
	char *kcore; /* the cached kcore directory, if it is from the recorded boot */
	struct jitdump jitdump;
	const struct jit_line_table *jit_lines; /* see jit-code.h */
	struct symbol_table symbols;
	struct frame_table frames;
	bool searched_for_debug;
	struct debug debug;
	u64 debug_bias; /* like ->bias, for the addresses of a kernel's debug information */
	bool searched_for_go_lines;
	struct go_lines go_lines;
	bool searched_for_code;
	struct elf_file *code_file; /* see image.h */
	u64 code_shift;
	/* What resolve/runtime.c has found in its file, plus one. */
	u8 compiler_runtime, has_runtime_symbol;
	bool is_in_use; /* the mark bit of replay/gc.h */
	struct arena arena;
};

struct dso *dso__new(const struct dso_key *key, enum dso_kind kind);
/* Takes the build-id and the digest that the recording gives for its path. */
void dso__apply_build_id(struct dso *dso, const struct build_id_record *build);
/* Undoes dso__load() of a DSO_FILE to which nothing refers yet. */
void dso__unload_symbols(struct dso *dso);
void dso__free(struct dso *dso);

static inline struct dso *dso__lock(struct dso *dso)
{
	mutex__lock(&dso->lock);
	return dso;
}

static inline void dso__unlock(struct dso *const *dso)
{
	pthread_mutex_unlock(&(*dso)->lock);
}

/* Holds the lock until the end of the scope. */
#define LOCK_DSO(which) GUARD(dso__unlock) struct dso *locked_dso = dso__lock(which)

/* The context that holds for a dso, while that of the open recording is @current. */
static inline const struct dso_context *dso__context(const struct dso *dso,
						     const struct dso_context *current)
{
	return dso->context ?: current;
}

/* Several threads may call this and the others at once, if the context allows threads. */
void dso__load(struct dso *dso, const struct dso_context *context);
/* Whether a file without a build-id, last written at this time, is not the one that was recorded.
 */
bool dso_context__predates(const struct dso_context *context, const struct stat *file);
/* Whether the recording was made on this machine since it booted. */
bool dso_context__is_since_boot(const struct dso_context *context);
/* It is 1 with debuginfod or -v, whose client and log are the only state that dsos share. */
size_t dso_context__limit_threads(const struct dso_context *context, size_t wanted);
/* For a loaded dso: the link-time address, as in its symbol table. */
u64 dso__link_address(const struct dso *dso, u64 address);
/* Loads the dso and its debug information. Returns NULL if it has none. */
struct debuginfo *dso__debuginfo(struct dso *dso, const struct dso_context *context);
/* Once that has been called: the address as the debug information has it. */
u64 dso__debug_address(const struct dso *dso, u64 address);
/* Of a loaded dso. They are empty unless it has Go's tables. */
const struct go_lines *dso__go_lines(struct dso *dso);
/* The KASLR offset: a runtime address minus its address in @vmlinux. */
u64 dso__bias_from(const struct dso *kernel, const struct elf_file *vmlinux);
/* Whether the cached kcore is from the recorded boot and has this module's build-id. */
bool dso__is_in_kcore(const struct dso *dso, const struct dso_context *context);
/* A search for the dso's files. */
struct search dso__search(const struct dso *dso, const struct dso_context *context);

static inline bool dso__in_kernel(const struct dso *dso)
{
	return dso->kind >= DSO_KERNEL;
}

/* The dso's entry for FEATURE_BUILD_ID, with the build-id @id. */
static inline struct build_id_record dso__build_id_record(const struct dso *dso,
							  const struct build_id *id)
{
	/* A content hash is in no ELF note, so it gets CPUMODE_UNKNOWN, which perf skips. */
	return (struct build_id_record){ *id, dso->key.path,
					 dso__in_kernel(dso) ? PERF_RECORD_MISC_KERNEL :
					 build_id__is_of_contents(id) ?
							       PERF_RECORD_MISC_CPUMODE_UNKNOWN :
							       PERF_RECORD_MISC_USER,
					 .digest = dso->digest, .sections = dso->sections };
}

static inline bool dso__has_code(const struct dso *dso)
{
	return dso->kind != DSO_UNKNOWN && dso->kind != DSO_ANONYMOUS;
}

/* Whether some file of the recorded machine holds its code or its symbols. */
static inline bool dso__is_binary(const struct dso *dso)
{
	return dso__has_code(dso) && dso->kind != DSO_KSYMBOL && dso->kind != DSO_GUEST;
}

static inline bool dso__is_generated(const struct dso *dso)
{
	return dso->kind == DSO_JIT || dso->kind == DSO_JITDUMP;
}
