/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An address space: which dso is mapped where. It owns its maps, and its threads share it.
 *
 * Each change is a new generation, and a map knows the generations in which it was valid. What has
 * been replaced or released is kept until the history is cleared, so an address can be looked up as
 * of an earlier generation.
 */
#pragma once

#include "base/rbtree.h"
#include "base/vec.h"

struct map {
	struct rb_node node;
	u64 start, end;
	u64 offset; /* the dso's address for ->start */
	struct dso *dso;
	bool is_code, is_shared;
	/* Anonymous memory has replaced this file's code, and its JIT map is asked first. */
	struct dso *jit;
	u64 since, until; /* generations; the second is set when it is replaced */
};

struct address_space {
	struct rb_tree maps;
	VEC(struct map) replaced; /* in the order of ->until */
	struct dso *program;	  /* the first file whose code it mapped since its exec, or NULL */
	struct dso *jit;	  /* of the code that it has generated since then, or NULL */
	u32 users, exited_users;
	u64 end_time; /* when its process was known to be over; else 0 */
	u32 version;  /* unique among spaces, and renewed when an address changes its meaning */
	bool is_in_history, is_released;
};

/*
 * Modules and ksymbols take precedence over the kernel image, whose map is too long in old files.
 */
struct kernel_space {
	struct address_space image, modules; /* the version of the second stands for both */
};

/* What the address spaces of one machine have in common. It starts zeroed. */
struct map_history {
	u64 generation;
	VEC(struct address_space *) spaces; /* those that have something to be freed */
	size_t size;			    /* about how many maps that is */
	size_t most_replaced; /* in one space, all of which a look-up may have to try */
};

/* Frees what has been replaced or released. Earlier generations can no longer be looked up. */
void map_history__clear(struct map_history *history);

struct address_space *address_space__new(struct map_history *history);
/* Drops a reference. After the last, map_history__clear() frees the space. It accepts NULL. */
void address_space__release(struct address_space *space, struct map_history *history);
void address_space__renew_version(struct address_space *space, struct map_history *history);

void address_space__unmap(struct address_space *space, struct map_history *history, u64 start,
			  u64 end);
/* Copies @map in, replacing whatever it overlaps. */
void address_space__map(struct address_space *space, struct map_history *history, struct map map);
/* Into an empty space. Returns how many maps that was. */
size_t address_space__copy(struct address_space *to, struct map_history *history,
			   const struct address_space *from);
/* Frees the maps at once, with no history. */
void address_space__clear(struct address_space *space);

/* The pointer holds until the space changes. */
const struct map *address_space__find_at(const struct address_space *space, u64 address,
					 u64 generation);

static inline const struct map *address_space__find(const struct address_space *space, u64 address)
{
	return address_space__find_at(space, address, UINT64_MAX);
}

/*
 * The bits of a return address that may hold a signature, for arm64's pointer authentication. They
 * depend on the kernel's address size, which is not recorded: they are those above every mapping.
 * It accepts NULL.
 */
u64 address_space__signature_mask(const struct address_space *space);

/* With @is_image, replaces the map of the kernel image. Otherwise maps a module or a ksymbol. */
void kernel_space__map(struct kernel_space *kernel, struct map_history *history, struct map map,
		       bool is_image);
const struct map *kernel_space__find_at(const struct kernel_space *kernel, u64 address,
					u64 generation);
void kernel_space__clear(struct kernel_space *kernel);

/* The end of a mapping, which a damaged record may put past the last address. */
static inline u64 map__end_of(u64 start, u64 size)
{
	return start + size < start ? UINT64_MAX : start + size;
}
