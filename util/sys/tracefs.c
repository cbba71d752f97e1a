// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io/file.h"
#include "io/log.h"

#define USUAL_ROOT "/sys/kernel/tracing"

static bool is_tracefs(const char *path)
{
	AUTO_FREE char *inside = xasprintf("%s/", path); /* the slash triggers an automount */
	struct statfs fs;

	return statfs(inside, &fs) == 0 && fs.f_type == TRACEFS_MAGIC;
}

static struct error *mount_it(void)
{
	if (!file__exists("/sys/kernel"))
		return error__new(
			"no /sys, where tracefs goes: mount it with 'mount -t sysfs sysfs /sys'");
	if (mount("nodev", USUAL_ROOT, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0) {
		log__debug("Mounted tracefs at " USUAL_ROOT);
		return NULL;
	}
	/* Another process has just done it. */
	if (errno == EBUSY && is_tracefs(USUAL_ROOT))
		return NULL;
	if (errno == ENODEV || errno == ENOENT)
		return error__new("this kernel has no tracefs (it needs CONFIG_FTRACE)");
	return error__append(
		error__system("tracefs is not mounted, and mounting it at " USUAL_ROOT " failed"),
		"%s", geteuid() ? ". Run as root." : "");
}

static bool has_file(const struct tracefs *tracefs, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", tracefs->root, name);

	return file__exists(path);
}

struct error *tracefs__open(struct tracefs *tracefs)
{
	static const char *const roots[] = { USUAL_ROOT, "/sys/kernel/debug/tracing" };

	tracefs->root = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(roots) && !tracefs->root; i++)
		if (is_tracefs(roots[i]))
			tracefs->root = roots[i];
	if (!tracefs->root) {
		TRY(mount_it());
		tracefs->root = USUAL_ROOT;
	}
	if (!has_file(tracefs, "events") && errno == EACCES)
		return error__coded(EACCES, "no permission to use %s. Run as root.", tracefs->root);
	return NULL;
}

char *tracefs__read(const struct tracefs *tracefs, struct arena *arena, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", tracefs->root, name);
	AUTO_BUF struct buf text = {};

	return failed(file__read(path, &text)) ? NULL : arena__copy(arena, text.data, text.len);
}

int tracefs__command(const struct tracefs *tracefs, const char *file, const char *command)
{
	AUTO_FREE char *path = xasprintf("%s/%s", tracefs->root, file);
	AUTO_FREE char *line = xasprintf("%s\n", command);
	/* Opening with O_TRUNC would delete everyone's events. */
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	return fd < 0 || write(fd, line, strlen(line)) < 0 ? errno : 0;
}

bool tracefs__has_event(const struct tracefs *tracefs, const char *group, const char *event)
{
	AUTO_FREE char *name = xasprintf("events/%s/%s/id", group, event);

	return has_file(tracefs, name);
}

static void list_matches(const char *dir, const char *glob, struct arena *arena, string_vec *names)
{
	AUTO_VEC string_vec all = {};

	if (!glob__is_pattern(glob)) {
		if (!strchr(glob, '/') && *glob != '.')
			vec__push(names, glob);
		return;
	}
	error__free(file__list_directory(dir, arena, &all));
	vec__for_each(name, &all)
		if (glob__matches(glob, *name))
			vec__push(names, *name);
}

void tracefs__list_events(const struct tracefs *tracefs, const char *system_glob,
			  const char *event_glob, struct arena *arena, string_vec *names)
{
	const char *dir = arena__printf(arena, "%s/events", tracefs->root);
	AUTO_VEC string_vec systems = {};

	list_matches(dir, system_glob, arena, &systems);
	vec__for_each(system, &systems) {
		AUTO_VEC string_vec events = {};

		list_matches(arena__printf(arena, "%s/%s", dir, *system), event_glob, arena,
			     &events);
		vec__for_each(event, &events)
			if (tracefs__has_event(tracefs, *system, *event))
				vec__push(names, arena__printf(arena, "%s:%s", *system, *event));
	}
}

char *tracefs__read_event(const struct tracefs *tracefs, struct arena *arena, const char *event,
			  const char *file)
{
	AUTO_FREE char *name = xasprintf("events/%s/%s", event, file);
	char *colon = strchr(name, ':');

	if (colon)
		*colon = '/';
	return tracefs__read(tracefs, arena, name);
}
