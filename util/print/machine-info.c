// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/machine-info.h"

#include "data/cpu-layout.h"
#include "data/features.h"

static void print_text(struct buf *out, const char *before, const char *text, const char *after)
{
	buf__puts(out, before);
	buf__text(out, text ?: "");
	buf__puts(out, after);
}

static void print_lists(const char *label, const string_vec *lists, struct buf *out)
{
	vec__for_each(list, lists)
		print_text(out, label, *list, "\n");
}

static void print_topology(const struct recording *recording, struct buf *out)
{
	AUTO_CPU_LAYOUT struct cpu_layout layout = {};

	cpu_layout__decode(&layout, recording->features);
	print_lists("# sibling sockets : ", &layout.packages, out);
	print_lists("# sibling dies    : ", &layout.dies, out);
	print_lists("# sibling threads : ", &layout.cores, out);
	vec__for_each(cpu, &layout.cpus) {
		buf__printf(out, "# CPU %td: Core ID %d, ", cpu - layout.cpus.items, cpu->core);
		if (layout.dies.len)
			buf__printf(out, "Die ID %d, ", cpu->die);
		buf__printf(out, "Socket ID %d\n", cpu->socket);
	}
	vec__for_each(node, &layout.nodes) {
		buf__printf(out,
			    "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64
			    " kB\n# node%u cpu list : ",
			    node->number, node->total_kb, node->free_kb, node->number);
		print_text(out, "", node->cpus, "\n");
	}
}

static void print_pmus(struct cursor feature, struct buf *out)
{
	const char *lead = "# pmu mappings: ";
	size_t start = out->len;

	for (u32 count = cursor__u32(&feature); count && !feature.overrun; count--, lead = ", ") {
		u32 type = cursor__u32(&feature);

		print_text(out, lead, feature__read_string(&feature), " = ");
		buf__printf(out, "%u", type);
	}
	buf__puts(out, out->len > start ? "\n" : "");
}

static void print_caches(struct cursor feature, struct buf *out)
{
	if (cursor__u32(&feature) != 1) /* the version */
		return;
	buf__puts(out, "# CPU cache info:\n");
	for (u32 count = cursor__u32(&feature); count && !feature.overrun; count--) {
		AUTO_BUF struct buf type = {}, size = {};
		u32 level = cursor__u32(&feature);

		cursor__take_array(&feature, 3, sizeof(u32)); /* the line size, sets and ways */
		buf__text(&type, feature__read_string(&feature) ?: "");
		buf__text(&size, feature__read_string(&feature) ?: "");
		buf__printf(out, "#  L%u %-15s %8s", level, buf__string(&type), buf__string(&size));
		print_text(out, " [", feature__read_string(&feature), "]\n");
	}
}

/* The PMU's name follows them, unless it is given. */
static void print_capabilities(struct cursor *feature, const char *pmu, struct buf *out)
{
	AUTO_BUF struct buf list = {};

	for (u32 count = cursor__u32(feature); count && !feature->overrun; count--) {
		print_text(&list, list.len ? ", " : "", feature__read_string(feature), "=");
		print_text(&list, "", feature__read_string(feature), "");
	}
	print_text(out, "# ", pmu ?: feature__read_string(feature), " pmu capabilities: ");
	buf__printf(out, "%s\n", buf__string(&list));
}

static void print_core_kinds(struct cursor feature, struct buf *out)
{
	buf__puts(out, feature.left ? "# hybrid cpu system:\n" : "");
	for (u32 count = cursor__u32(&feature); count && feature.left; count--) {
		print_text(out, "# ", feature__read_string(&feature), " cpu list : ");
		print_text(out, "", feature__read_string(&feature), "\n");
	}
}

void machine_info__describe(const struct recording *recording, bool in_full, struct buf *out)
{
	const struct cursor *features = recording->features;
	struct cursor cpu = features[FEATURE_CPU_PMU_CAPABILITIES],
		      others = features[FEATURE_PMU_CAPABILITIES];

	if (in_full)
		print_topology(recording, out);
	else if (features[FEATURE_CPU_TOPOLOGY].left)
		buf__puts(out, "# CPU_TOPOLOGY info available, use -I to display\n");
	if (features[FEATURE_BRANCH_STACK].next)
		buf__puts(out, "# contains samples with branch stack\n");
	print_pmus(features[FEATURE_PMU_MAPPINGS], out);
	if (in_full)
		print_caches(features[FEATURE_CACHES], out);
	if (cpu.left)
		print_capabilities(&cpu, "cpu", out);
	if (in_full)
		print_core_kinds(features[FEATURE_HYBRID_TOPOLOGY], out);
	for (u32 count = cursor__u32(&others); count && others.left; count--)
		print_capabilities(&others, NULL, out);
}
