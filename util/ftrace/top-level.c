// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/top-level.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "ftrace/settings.h"
#include "io/file.h"
#include "io/log.h"
#include "sys/run-name.h"

#define SAVED_PATH "/run/kperf-ftrace"
#define ONLY_ONE "this kernel has function_graph only in its top-level tracer"
#define EXPANDED "(expanded: "

/* These must be empty beforehand, and are emptied afterwards. */
static const char *const lists[] = { "set_ftrace_filter", "set_ftrace_notrace",
				     "set_graph_function", "set_ftrace_pid",
				     "set_ftrace_notrace_pid" };
/* These are put back in this order. */
static const char *const values[] = { "options/function-fork", "options/overwrite", "trace_clock",
				      "tracing_cpumask",       "buffer_size_kb",    "tracing_on" };

static struct error *in_use(const struct tracefs *root, const char *file, const char *state)
{
	return error__new(
		ONLY_ONE
		", which is in use: %s/%s %s. kperf leaves it alone; reset it once its user has finished.",
		root->root, file, state);
}

static struct error *check_idle(const struct tracefs *root)
{
	AUTO_FREE char *tracer = ftrace_setting__read(root, "current_tracer");
	AUTO_FREE char *size = ftrace_setting__read(root, "buffer_size_kb");

	if (!tracer || !streq(tracer, "nop"))
		return in_use(root, "current_tracer", "is not 'nop'");
	if (!ftrace_setting__is_empty(root, "set_event"))
		return in_use(root, "set_event", "is not empty");
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (!ftrace_setting__is_empty(root, lists[i]))
			return in_use(root, lists[i], "is not empty");
	if (size && streq(size, "X"))
		return in_use(root, "buffer_size_kb", "differs between the CPUs");
	/* A change of the tracer would erase them. */
	return ftrace_setting__sum_stat(root, "entries") ? in_use(root, "trace", "holds records") :
							   NULL;
}

/* Two files show more than their value: "local [mono] boot", and "7 (expanded: 1408)". */
static void save_value(const struct tracefs *root, const char *name, struct buf *saved)
{
	AUTO_FREE char *text = ftrace_setting__read(root, name);
	const char *value = text;

	if (!text)
		return;
	if (strchr(text, '['))
		value = strchr(text, '[') + 1;
	else if (strstr(text, EXPANDED))
		value = strstr(text, EXPANDED) + strlen(EXPANDED);
	buf__printf(saved, "%s %.*s\n", name, (int)strcspn(value, "])"), value);
}

/*
 * The first line names this run, and each other one is "FILE [VALUE]". The tracer goes before its
 * filters, without which it would trace everything.
 */
static struct error *save(int fd, const struct tracefs *root)
{
	AUTO_FREE char *owner = run_name__of(getpid());
	AUTO_BUF struct buf saved = {};

	buf__printf(&saved, "%s\ncurrent_tracer nop\n", owner);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		AUTO_FREE char *text = ftrace_setting__read(root, lists[i]);

		if (text)
			buf__printf(&saved, "%s\n", lists[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		save_value(root, values[i], &saved);
	return file__write_all(fd, saved.data, saved.len, SAVED_PATH);
}

/* A file that its last holder has removed meanwhile is not the one that others lock. */
static bool lock(int fd, bool waits)
{
	struct stat st;

	return flock(fd, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0 && fstat(fd, &st) == 0 &&
	       st.st_nlink;
}

struct error *top_level__take(struct top_level *top, const struct tracefs *root)
{
	AUTO_CLOSE int fd = open(SAVED_PATH, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 && errno != EEXIST)
		return error__system(ONLY_ONE ", whose settings cannot be saved in " SAVED_PATH);
	if (fd < 0 || !lock(fd, true))
		return error__new(ONLY_ONE ", which another kperf ftrace is using");

	struct error *err = check_idle(root) ?: save(fd, root);

	if (err) {
		unlink(SAVED_PATH);
		return err;
	}
	top->saved = take_fd(&fd);
	log__info(
		"Using the top-level tracer, which was idle: this kernel has no function_graph in an instance.");
	return NULL;
}

/* After a failure the file stays, for the next run. */
static struct error *put_back(int fd, const struct tracefs *root)
{
	AUTO_BUF struct buf saved = {};

	lseek(fd, 0, SEEK_SET);
	TRY(file__read_fd(fd, SAVED_PATH, &saved));

	char *rest = buf__string(&saved);

	text__next_line(&rest);
	for (char *line; (line = text__next_line(&rest));) {
		const char *name = strsep(&line, " ");

		TRY(error__prefix(ftrace_setting__write(root, name, line ?: ""),
				  "cannot restore the top-level tracer"));
	}
	unlink(SAVED_PATH);
	return NULL;
}

struct error *top_level__restore(struct top_level *top, const struct tracefs *root)
{
	AUTO_CLOSE int fd = top->saved ?: -1;

	top->saved = 0;
	return fd < 0 ? NULL : put_back(fd, root);
}

struct error *top_level__restore_left_over(const struct tracefs *root)
{
	AUTO_CLOSE int fd = open(SAVED_PATH, O_RDWR | O_CLOEXEC);
	AUTO_FREE char *saved = file__read_text(SAVED_PATH);
	char *rest = saved;
	const char *owner = saved ? text__next_line(&rest) : NULL;

	/* The guardian of a killed run may be at work, and is then waited for. */
	if (fd < 0 || !lock(fd, owner && run_name__is_left_over(owner)))
		return NULL;

	AUTO_FREE char *tracer = ftrace_setting__read(root, "current_tracer");

	/* Someone else has set it up since. */
	if (!tracer || !(streq(tracer, "nop") || streq(tracer, "function_graph")) ||
	    !ftrace_setting__is_empty(root, "set_event")) {
		unlink(SAVED_PATH);
		return NULL;
	}
	log__debug("Restoring the top-level tracer, which a killed run left behind");
	return put_back(fd, root);
}
