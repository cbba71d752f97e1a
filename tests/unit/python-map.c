// SPDX-License-Identifier: GPL-2.0-or-later
/* The names that the recorder keeps of a running Python's perf-PID.map. */
#include "unit.h"

#include <stdio.h>
#include <unistd.h>

#include "chains/python-map.h"

/* A frame without a name has the map read again, so each that the map lists needs one. */
TEST(all_listed_code_has_a_name_and_only_trampolines_are_pythons)
{
	char path[] = "/tmp/kperf-map-XXXXXX";
	AUTO_CLOSE int fd = mkstemp(path);
	struct dso *dso = dso__new(&(struct dso_key){ .path = path }, DSO_JIT);

	assert_true(dprintf(fd, "1000 b py::main:app.py\n2000 40 compiled\n") > 0);
	python_map__reload(dso, &(struct dso_context){});
	unlink(path);
	assert_true(dso__is_python_map(dso));
	assert_string_equal(symbol_table__find(&dso->symbols, 0x1004)->name, "py::");

	const struct symbol *other = symbol_table__find(&dso->symbols, 0x2004);

	assert_true(other && !strstr(other->name, "py::"));
	assert_null(symbol_table__find(&dso->symbols, 0x3000));
	dso__free(dso);
}

RUN_TESTS(T(all_listed_code_has_a_name_and_only_trampolines_are_pythons))
