/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An address space: which dso lies where. It owns its maps, and its threads share it. */
#pragma once

#include "base/rbtree.h"

struct map {
	struct rb_node node;
	u64 start, end;
	u64 offset; /* the dso's address for ->start */
	struct dso *dso;
	bool is_code;
	/* Anonymous memory has taken the place of this file's code; its map of symbols comes first.
	 */
	struct dso *jit;
};

struct address_space {
	struct rb_tree maps;
	const struct map *last_found;
	struct dso *program; /* the first file whose code it mapped since its exec, or NULL */
	struct dso *jit;     /* of the code that it has generated since then, or NULL */
	u32 users, exited_users;
	u64 end_time; /* when its process was known to be over; else 0 */
	u32 version;  /* unique among spaces; its owner renews it when an address changes meaning */
};

/* Removes what lies in the range, and says whether anything did. */
bool address_space__unmap(struct address_space *space, u64 start, u64 end);
/* Copies @map in. Its range must be free. */
void address_space__map(struct address_space *space, const struct map *map);
/* Returns how many maps that was. */
size_t address_space__copy(struct address_space *to, const struct address_space *from);
const struct map *address_space__find(struct address_space *space, u64 address);
void address_space__clear(struct address_space *space);
