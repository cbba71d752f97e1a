// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/build-watch.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "sys/kernel.h"

void build_watch__add(struct build_watch *watch, const char *event, const struct probe_build *build)
{
	if (!build->module && !build->path)
		return;
	vec__for_each(known, &watch->all)
		if (streq(known->build.module ?: known->build.path, build->module ?: build->path) &&
		    streq(known->build.id ?: "", build->id ?: "") &&
		    known->build.load == build->load)
			return;
	vec__push(&watch->all, { event, *build });
}

static struct error *check_module(const struct watched_build *watched, bool was_just_loaded)
{
	const struct probe_build *build = &watched->build;
	AUTO_ARENA struct arena arena = {};
	const char *id = probe_build__loaded_id(build->module, &arena);

	if (was_just_loaded && build->load)
		return error__new(
			"module %s was loaded again during the run, and %s, which is placed by address, missed its hits from then on. Name the module's file when you add the probe.",
			build->module, watched->event);
	if (was_just_loaded && (!id || (!*id && *build->id)))
		return error__new(
			"module %s came and went too fast to tell whether it was the build that %s was made for. Load it before the run.",
			build->module, watched->event);
	if (id && *id && !streq(id, build->id))
		return error__new(
			"another build of module %s was loaded during the run, so the hits and values of %s are wrong from then on. Run the command again with that build in place.",
			build->module, watched->event);
	return NULL;
}

/* @loaded is the module that has just been loaded, or NULL to check them all. */
static void check_modules(struct build_watch *watch, const char *loaded)
{
	vec__for_each(watched, &watch->all)
		if (!watch->failure && watched->build.module &&
		    (!loaded || streq(loaded, watched->build.module)))
			watch->failure = check_module(watched, loaded);
}

static void read_uevents(struct build_watch *watch)
{
	for (;;) {
		char message[128] = {};
		const char *name;

		if (recv(watch->uevents, message, sizeof(message) - 1, 0) < 0 && errno != ENOBUFS)
			return;
		if (skip_prefix(message, "add@/module/", &name))
			check_modules(watch, name);
		else if (!*message)
			check_modules(watch, NULL);
	}
}

/* A module's build-id can be read only while it is loaded, so this cannot wait for the end. */
static struct error *handle_uevents(void *context)
{
	struct build_watch *watch = context;

	read_uevents(watch);
	if (!watch->failure)
		return NULL;
	watch->on_uevent->is_paused = true;
	if (watch->stops_run && !event_thread__is_stopping(&watch->thread))
		kill(getpid(), SIGTERM);
	return NULL;
}

static bool has_modules(const struct build_watch *watch)
{
	vec__for_each(watched, &watch->all)
		if (watched->build.module)
			return true;
	return false;
}

struct error *build_watch__start(struct build_watch *watch)
{

	if (!has_modules(watch) || (watch->uevents = kernel__watch_modules()) < 0)
		return NULL;
	watch->on_uevent = event_loop__add_fd(&watch->thread.loop, watch->uevents, POLLIN,
					      handle_uevents, watch);
	/* The thread blocks all signals, so that they go to the main thread. */
	watch->thread.pool.blocks_signals = true;
	return event_thread__start(&watch->thread, 0) ? NULL :
							error__system("cannot watch for modules");
}

static void stop_listening(struct build_watch *watch)
{
	event_thread__stop(&watch->thread);
	if (take(watch->on_uevent))
		close(watch->uevents);
}

/* Running a file that has changed sets its access time, unless the file system keeps none. */
static bool may_have_run(const char *path)
{
	struct statvfs fs;
	struct stat st;

	return stat(path, &st) || statvfs(path, &fs) || fs.f_flag & (ST_NOATIME | ST_RDONLY) ||
	       (compare(st.st_atim.tv_sec, st.st_ctim.tv_sec) ?:
			compare(st.st_atim.tv_nsec, st.st_ctim.tv_nsec)) >= 0;
}

static struct error *check_program(const struct build_watch *watch,
				   const struct watched_build *watched)
{
	const struct probe_build *build = &watched->build;
	AUTO_ARENA struct arena arena = {};

	if (!may_have_run(build->path))
		return NULL;

	struct probe_build now = probe_build__of_program(build->path, &arena);
	bool is_same_file = now.device == build->device && now.inode == build->inode;
	/* A large file's fingerprint also changes with its mode and its number of links. */
	bool was_written = now.fingerprint != build->fingerprint && now.modified != build->modified;

	if (!now.inode || (is_same_file ? !was_written : watch->files_are_held))
		return NULL;
	return error__new(
		is_same_file ?
			"%s was overwritten during the run, so %s was in the wrong place from then on. Build first, then measure." :
			"%s was replaced during the run, and %s had no hits in the new file. Build first, then measure.",
		build->path, watched->event);
}

struct error *build_watch__finish(struct build_watch *watch)
{
	stop_listening(watch);
	check_modules(watch, NULL);
	vec__for_each(watched, &watch->all)
		if (!watch->failure && !watched->build.module)
			watch->failure = check_program(watch, watched);
	return take(watch->failure);
}

void build_watch__free(struct build_watch *watch)
{
	stop_listening(watch);
	error__free(watch->failure);
	vec__free(&watch->all);
}
