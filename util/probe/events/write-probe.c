// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/write-probe.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "elf/kallsyms.h"
#include "io/file.h"
#include "sys/kernel.h"

#define BLACKLIST "/sys/kernel/debug/kprobes/blacklist"

static struct error *site_refused(const struct probe_def *def, const char *reason)
{
	return error__coded(ENXIO, "the kernel cannot probe '%s' at %s: %s", def->function,
			    def->location, reason);
}

/* The list's lines are "0xSTART-0xEND NAME". */
static bool is_blacklisted(const struct probe_def *def)
{
	AUTO_FREE char *list = file__read_text(BLACKLIST);
	AUTO_FREE char *base_symbol = xstrndup(def->location, strcspn(def->location, "+"));
	const char *plus = strchr(def->location, '+');
	bool by_address = plus && (streq(base_symbol, "_text") || streq(base_symbol, "_stext"));
	u64 address = list && by_address ? kallsyms__peek(KALLSYMS_PATH, base_symbol) +
						   strtoull(plus + 1, NULL, 10) :
					   0;

	for (char *rest = list, *line; (line = text__next_line(&rest));) {
		u64 start = strtoull(line, &line, 16), end = strtoull(line + !!*line, &line, 16);
		const char *name = text__next_word(&line);

		if (by_address && start ? address >= start && address < end :
					  name && streq(name, def->function))
			return true;
	}
	return false;
}

static struct error *blacklisted(const struct probe_def *def)
{
	return site_refused(
		def, "it is on the kprobe blacklist, as code that probes themselves depend on");
}

static struct error *cannot_open(const struct registry *registry, const struct probe_def *def,
				 int code)
{
	AUTO_ARENA struct arena arena = {};
	const char *lockdown = kernel__lockdown(&arena), *file = registry__file(def->is_uprobe);

	if (code == ENOENT)
		return error__new("this kernel has no %s: it was built without CONFIG_%s_EVENTS",
				  def->is_uprobe ? "uprobes" : "kprobe support",
				  def->is_uprobe ? "UPROBE" : "KPROBE");
	if (code == EPERM && (lockdown || !geteuid()))
		return error__new("the kernel forbids probes: it is in %s lockdown",
				  lockdown ?: "confidentiality");
	return error__new("cannot write %s/%s: %s%s", registry->tracefs.root, file, strerror(code),
			  geteuid() ? ". Run as root." : "");
}

static struct error *check_support(const struct registry *registry, const struct probe_def *def)
{
	AUTO_FREE char *path =
		xasprintf("%s/%s", registry->tracefs.root, registry__file(def->is_uprobe));
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	return fd < 0 ? cannot_open(registry, def, errno) : NULL;
}

static bool is_in_loaded_module(const struct probe_def *def)
{
	AUTO_FREE char *module = xstrndup(def->location, strcspn(def->location, ":"));

	return !def->is_uprobe && strchr(def->location, ':') && kernel__has_module(module);
}

struct error *write_probe__dry_run(const struct registry *registry, const struct probe_def *def)
{
	TRY(check_support(registry, def));
	if (def->refusal_reason)
		return site_refused(def, def->refusal_reason);
	return !def->is_uprobe && is_blacklisted(def) ? blacklisted(def) : NULL;
}

static bool log_mentions_notrace(int log)
{
	AUTO_BUF struct buf text = {};

	kernel__read_log(log, &text);
	return strstr(buf__string(&text), "notrace function");
}

/* The newest entry of error_log, if it is about this event: its reason, the command and a caret. */
static const char *logged_reason(const struct registry *registry, const char *command,
				 struct arena *arena)
{
	const char *log = tracefs__read(&registry->tracefs, arena, "error_log") ?: "", *last = NULL;
	const char *quoted =
		arena__printf(arena, "Command: %.*s", (int)strcspn(command, " "), command);

	for (const char *entry = log; (entry = strstr(entry, ": error: "));)
		last = entry += strlen(": error: ");
	return last && strstr(last, quoted) ? text__trim(arena__strdup(arena, last)) : NULL;
}

/* The first of the arguments' "@SYMBOL"s that the kernel lacks, or NULL. */
static const char *missing_symbol(const struct probe_def *def, struct arena *arena)
{
	for (const char *at = def->arguments; (at = strchr(at, '@'));) {
		size_t length = strcspn(++at, "+-:) ");
		const char *name = arena__copy(arena, at, length);

		if ((isalpha((u8)*name) || *name == '_') && !kallsyms__peek(KALLSYMS_PATH, name))
			return name;
	}
	return NULL;
}

static struct error *explain(const struct registry *registry, const struct probe_def *def,
			     const char *command, int code, bool notrace)
{
	AUTO_ARENA struct arena arena = {};
	const char *reason = logged_reason(registry, command, &arena);

	if (def->refusal_reason && code == EINVAL &&
	    (!reason || starts_with(reason, "Failed to register")))
		return site_refused(def, def->refusal_reason);
	/* kallsyms goes on listing __init functions if something was traced while they ran. */
	if (code == ENOENT && is_in_loaded_module(def) && !strchr(def->arguments, '@'))
		return site_refused(
			def, "the loaded module has no such code, or has freed it as __init");
	/* The kernel's own message points at the place of the probe. */
	const char *missing =
		code == ENOENT && !def->is_uprobe ? missing_symbol(def, &arena) : NULL;

	if (missing)
		return error__new("the kernel refuses the probe %s: it has no symbol '%s'",
				  def->description, missing);
	if (notrace)
		return site_refused(def,
				    "it is in a notrace function, which tracing itself may call");
	if (!def->is_uprobe && code == EINVAL &&
	    (!reason || starts_with(reason, "Failed to register"))) {
		if (is_blacklisted(def))
			return blacklisted(def);
		return site_refused(
			def,
			"it is blacklisted or notrace, or the instruction there is one that the kernel patches or cannot step over");
	}
	if (code == EILSEQ)
		return site_refused(def, "that is not the start of an instruction");
	if (code == EPERM || code == EACCES)
		return cannot_open(registry, def, code);
	if (reason)
		return error__new("the kernel refuses the probe %s: %s", def->description, reason);
	return error__new("the kernel refuses '%s' and logs no reason beyond \"%s\"", command,
			  strerror(code));
}

struct error *write_probe__to_tracefs(const struct registry *registry, const struct probe_def *def,
				      const char *command)
{
	TRY(check_support(registry, def));
	/* The kernel would take it now, and drop it when the module is loaded. */
	if (def->refusal_reason && !is_in_loaded_module(def))
		return site_refused(def, def->refusal_reason);

	/* A notrace function is refused with a bare EINVAL; only the kernel's log says why. */
	AUTO_CLOSE int log = def->is_uprobe ? -1 : kernel__watch_log();
	int code = tracefs__command(&registry->tracefs, registry__file(def->is_uprobe), command);

	return code ? explain(registry, def, command, code, log_mentions_notrace(log)) : NULL;
}
