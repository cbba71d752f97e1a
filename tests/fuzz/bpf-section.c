// SPDX-License-Identifier: GPL-2.0-or-later
/* The name of a BPF program's section. */
#include "bpf/section.h"
#include "fuzz.h"
#include "probe/spec/spec.h"

struct error *fuzz(struct cursor input)
{
	AUTO_FREE char *name = fuzz__text(input);
	AUTO_SPEC struct probe_spec spec = {};
	AUTO_ARENA struct arena arena = {};
	struct section section = {};

	TRY(section__parse(&section, name, &arena));
	assert(!section.spec != !section.tracepoint && !(section.executable && section.module));
	fuzz__touch(section.tracepoint);
	fuzz__touch(section.executable ?: section.module);
	return section.spec ? probe_spec__parse(&spec, section.spec) : NULL;
}
