/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "c2c report" is asked to show. */
#pragma once

#include "print/callgraph.h"

/* The kind of contention that lines are ranked by. */
enum c2c_display {
	DISPLAY_DEFAULT,
	DISPLAY_TOTAL_HITM,
	DISPLAY_LOCAL_HITM,
	DISPLAY_REMOTE_HITM,
	DISPLAY_PEER,
};

/* What tells apart the rows of one offset in a line. */
enum c2c_key {
	C2C_BY_PID,
	C2C_BY_TID,
	C2C_BY_CODE,
	C2C_BY_DSO,
	C2C_KEY_COUNT,
};

struct c2c_options {
	enum c2c_display display;
	const char *coalesce; /* the keys, as they were given */
	bool keys[C2C_KEY_COUNT];
	unsigned int node_detail; /* 1 adds each node's shares, and 2 its CPUs instead */
	bool stats, full_symbols, no_source, show_all, double_lines, shows_variables;
	struct callgraph_options callgraph;
};
