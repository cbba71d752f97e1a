// SPDX-License-Identifier: GPL-2.0-or-later
#include "selftest/probes.h"

#include "arch/arch.h"
#include "selftest/check.h"
#include "sys/own-code.h"

#define UPROBE_NEEDS (REQUIRES_UPROBES | REQUIRES_KERNEL_EVENTS | REQUIRES_REGISTERS)
#define KPROBE_NEEDS \
	(REQUIRES_KPROBES | REQUIRES_KERNEL_EVENTS | REQUIRES_KALLSYMS | REQUIRES_REGISTERS)
#define UPROBE_REMEDY \
	"A debugger takes the traps of uprobes, and some file systems cannot have them; run a copy of kperf on a local disk."
#define KPROBE_REMEDY "/sys/kernel/debug/kprobes/enabled and kernel.ftrace_enabled must both be 1."

/* The register of the argument with this index, as tracefs spells it. */
static const char *argument_register(size_t index)
{
	const struct arch *arch = arch__native();

	return arch->registers[arch->arguments[index]].name;
}

static struct error *sample_probe(struct measurement *measurement, workload_function *workload,
				  const char *place, const char *value)
{
	struct measure_setup *setup = &measurement->setup;

	measurement->field.name = "value";
	setup->request.options.inlines = false;
	TRY(probe_request__add(&setup->request,
			       arena__printf(&setup->arena, "%s value=%s", place, value)));
	return measurement__sample(measurement, workload, NULL);
}

/* The place is an address, since an installed kperf has no symbols. */
struct error *probes__sample_calls(struct measurement *measurement, bool at_return)
{
	struct measure_setup *setup = &measurement->setup;
	AUTO_FREE char *place = xasprintf("%#" PRIx64 "%s", own_code__address(workloads__double),
					  at_return ? "%return" : "");
	AUTO_FREE char *argument = xasprintf("%%%s", argument_register(0));

	setup->request.options.uretprobe = at_return;
	TRY(probe_request__set_executable(&setup->request, OWN_BINARY));
	return sample_probe(measurement, workloads__call, place, at_return ? "$retval" : argument);
}

static struct error *check_uprobe(struct measurement *measurement)
{
	TRY(probes__sample_calls(measurement, false));
	return measurement__expect_values(measurement, WORKLOAD_REPEATS, 1, 1);
}

static struct error *check_uretprobe(struct measurement *measurement)
{
	TRY(probes__sample_calls(measurement, true));
	return measurement__expect_values(measurement, WORKLOAD_REPEATS, 2, 2);
}

/* The size of each write is vfs_write()'s third argument, and its result. */
static struct error *check_writes(struct measurement *measurement, const char *place,
				  const char *value)
{
	TRY(sample_probe(measurement, workloads__write, place, value));
	return measurement__expect_values(measurement, WORKLOAD_REPEATS, 1, 1);
}

static struct error *check_kprobe(struct measurement *measurement)
{
	AUTO_FREE char *argument = xasprintf("%%%s", argument_register(2));

	return check_writes(measurement, "vfs_write", argument);
}

static struct error *check_kretprobe(struct measurement *measurement)
{
	return check_writes(measurement, "vfs_write%return", "$retval");
}

static struct error *check_named_argument(struct measurement *measurement)
{
	return check_writes(measurement, "vfs_write", "count");
}

const struct selftest probe_checks[] = {
	{ "Uprobe hits and arguments", check_uprobe, UPROBE_NEEDS, UPROBE_REMEDY },
	{ "Uretprobe hits and results", check_uretprobe, UPROBE_NEEDS, UPROBE_REMEDY },
	{ "Kprobe hits and arguments", check_kprobe, KPROBE_NEEDS, KPROBE_REMEDY },
	{ "Kretprobe hits and results", check_kretprobe, KPROBE_NEEDS,
	  "It needs CONFIG_KRETPROBES. " KPROBE_REMEDY },
	{ "Kprobe arguments by name", check_named_argument, KPROBE_NEEDS | REQUIRES_KERNEL_BTF,
	  "Install the running kernel's debug package. " KPROBE_REMEDY },
	{},
};
