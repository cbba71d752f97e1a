// SPDX-License-Identifier: GPL-2.0-or-later
#include "selftest/requirements.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "arch/code.h"
#include "bpf/load.h"
#include "elf/kallsyms.h"
#include "io/file.h"
#include "probe/events/registry.h"
#include "sys/kernel.h"
#include "sys/procfs.h"
#include "sys/ring.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define L1_DATA_LOADS                                                 \
	(PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_READ << 8 | \
	 PERF_COUNT_HW_CACHE_RESULT_ACCESS << 16)
#define LONG_PERIOD 1000000000

/* Opens the event on this thread, and closes it again. Returns 0 or an errno value. */
static int try_event(struct perf_event_attr attr, bool with_kernel)
{
	attr.disabled = 1;
	attr.exclude_kernel = attr.exclude_hv = !with_kernel;

	AUTO_CLOSE int fd = perf_event__open(&attr, 0, -1, -1, 0);

	return fd < 0 ? errno : 0;
}

static struct error *check_permission(bool with_kernel)
{
	struct perf_event_attr dummy = { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	long paranoid = kernel__setting("perf_event_paranoid", 2), most = with_kernel ? 1 : 2;
	int code = try_event(dummy, with_kernel);
	AUTO_ARENA struct arena arena = {};
	const char *lockdown = kernel__lockdown(&arena);

	if (!code)
		return NULL;
	if (code == ENOSYS)
		return error__new("no perf events: the kernel needs CONFIG_PERF_EVENTS");
	if (code != EACCES && code != EPERM)
		return error__new("cannot open a perf event: %s", strerror(code));
	if (geteuid() && paranoid > most)
		return error__new(
			"kernel.perf_event_paranoid is %ld: set it to %ld, or run as root",
			paranoid, most);
	if (with_kernel && lockdown)
		return error__new(
			"the kernel is in %s lockdown: boot it with lockdown=integrity or none",
			lockdown);
	return error__new("perf_event_open is refused: it takes CAP_PERFMON, and a seccomp profile "
			  "that allows it");
}

static struct error *check_counter(u32 type, u64 config, u64 period, const char *name)
{
	int code = try_event(
		(struct perf_event_attr){ type, .config = config, .sample_period = period }, false);

	if (!code)
		return NULL;
	if (code == EBUSY)
		return error__new("another program holds the counters exclusively: stop it");
	if (code == EOPNOTSUPP && period)
		return error__new("the counter for %s has no interrupt: sample cpu-clock instead",
				  name);
	return error__new("no counter for %s: in a virtual machine, enable the virtual PMU", name);
}

static struct error *check_breakpoints(void)
{
	static u64 word;
	int code = try_event(
		(struct perf_event_attr){ PERF_TYPE_BREAKPOINT, .bp_type = HW_BREAKPOINT_W,
					  .bp_addr = (uintptr_t)&word, .bp_len = sizeof(word) },
		false);

	if (code == ENOSPC)
		return error__new("no debug register is free: stop the debugger that uses them");
	return code ? error__new("no breakpoints: the kernel needs CONFIG_HAVE_HW_BREAKPOINT") :
		      NULL;
}

static struct error *check_tracepoint(const char *group, const char *event, const char *option)
{
	struct tracefs tracefs;

	TRY(tracefs__open(&tracefs));
	if (tracefs__has_event(&tracefs, group, event))
		return NULL;
	if (errno == EACCES)
		return error__new("no permission to read %s/events: run as root", tracefs.root);
	return error__new("no tracepoint %s:%s: the kernel needs %s", group, event, option);
}

static struct error *check_probes(bool is_uprobe)
{
	struct tracefs tracefs;

	TRY(tracefs__open(&tracefs));

	AUTO_FREE char *path = xasprintf("%s/%s", tracefs.root, registry__file(is_uprobe));
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd >= 0)
		return NULL;
	if (errno == ENOENT)
		return error__new("no %s: the kernel needs CONFIG_%s_EVENTS",
				  is_uprobe ? "uprobes" : "kprobes",
				  is_uprobe ? "UPROBE" : "KPROBE");
	return error__new("cannot write %s: %s", path,
			  errno == EROFS ? "mount tracefs read-write" :
			  geteuid()	 ? "run as root" :
					   "boot the kernel without lockdown");
}

static struct error *check_modules(void)
{
	AUTO_FREE char *modules = file__read_text(MODULES_PATH);

	if (!modules)
		return error__new("no modules: the kernel needs CONFIG_MODULES");
	return *modules ? NULL : error__new("no module is loaded: load any with modprobe");
}

static struct error *check_kallsyms(void)
{
	long restriction = kernel__setting("kptr_restrict", 0);
	const char *name;

	if (!file__exists(KALLSYMS_PATH))
		return error__new("no " KALLSYMS_PATH ": the kernel needs CONFIG_KALLSYMS");
	if (kallsyms__peek_ref_symbol(KALLSYMS_PATH, &name))
		return NULL;
	if (restriction > 1)
		return error__new("kernel.kptr_restrict is %ld: set it to 1 for root, or to 0",
				  restriction);
	return error__new("the kernel hides its addresses: they take CAP_SYSLOG, or "
			  "kernel.kptr_restrict at 0 and kernel.perf_event_paranoid at 1");
}

static struct error *check_bpf(void)
{
	AUTO_VEC instruction_vec code = {};
	GUARD(bpf__close_all) int_vec fds = {};
	int fd;

	TRY(bpf__check_library());
	emit__return(&code, 0);

	AUTO_ERROR struct error *err =
		bpf__load_program("kperf_test", BPF_PROG_TYPE_KPROBE, 0, &code, &fds, &fd);

	if (!err)
		return NULL;
	if (err->code == EPERM || err->code == EACCES)
		return error__new("no permission to load BPF: it takes CAP_BPF and CAP_PERFMON");
	return error__new(
		"no BPF for probes: the kernel needs CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS");
}

static struct error *check_one(enum requirement requirement)
{
	switch (requirement) {
	case REQUIRES_HARDWARE_EVENTS:
	case REQUIRES_HARDWARE_SAMPLES:
		return check_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS,
				     requirement == REQUIRES_HARDWARE_SAMPLES ? LONG_PERIOD : 0,
				     "instructions");
	case REQUIRES_CACHE_EVENTS:
	case REQUIRES_CACHE_SAMPLES:
		return check_counter(PERF_TYPE_HW_CACHE, L1_DATA_LOADS,
				     requirement == REQUIRES_CACHE_SAMPLES ? LONG_PERIOD : 0,
				     "L1-dcache-loads");
	case REQUIRES_BREAKPOINTS:
		return check_breakpoints();
	case REQUIRES_TRACEFS:
		return check_tracepoint("task", "task_rename", "CONFIG_EVENT_TRACING");
	case REQUIRES_SYSCALL_EVENTS:
		return check_tracepoint("syscalls", "sys_enter_write", "CONFIG_FTRACE_SYSCALLS");
	case REQUIRES_UPROBES:
		return code__check_decoder() ?: check_probes(true);
	case REQUIRES_KPROBES:
		return check_probes(false);
	case REQUIRES_MODULES:
		return check_modules();
	case REQUIRES_KERNEL_EVENTS:
		return check_permission(true);
	case REQUIRES_KALLSYMS:
		return check_kallsyms();
	case REQUIRES_KERNEL_BTF:
		TRY(bpf__check_library());
		return file__exists(KERNEL_BTF) ?
			       NULL :
			       error__new("no " KERNEL_BTF
					  ": the kernel needs CONFIG_DEBUG_INFO_BTF");
	case REQUIRES_BPF:
		return check_bpf();
	case REQUIRES_REGISTERS:
		return arch__native() ?
			       NULL :
			       error__new("kperf knows the registers of only x86 and arm64");
	case REQUIRES_SHARED_LIBC:
		return getauxval(AT_BASE) ?
			       NULL :
			       error__new(
				       "this kperf is static: use one that is linked dynamically");
	}
	return NULL;
}

struct error *requirements__check(unsigned int requirements)
{
	TRY(procfs__check_mounted());
	TRY(check_permission(false));
	for (unsigned int bit = 1; bit <= requirements; bit <<= 1)
		TRY(requirements & bit ? check_one(bit) : NULL);
	return NULL;
}
