// SPDX-License-Identifier: GPL-2.0-or-later
#include "series/paths.h"

#include <glob.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "data/format.h"
#include "io/file.h"
#include "reader/input.h"

struct walk {
	struct arena *arena;
	string_vec *paths;
	struct hashmap folders; /* those seen, since a link may lead back to one */
};

static bool has_file(const char *folder, const char *name)
{
	AUTO_FREE char *inside = xasprintf("%s/%s", folder, name);
	struct stat st;

	return !stat(inside, &st) && !S_ISDIR(st.st_mode);
}

/* Of perf record --threads, or of --kcore. */
static bool is_directory_format(const char *folder)
{
	return has_file(folder, DIRECTORY_DATA) && (has_file(folder, DIRECTORY_DATA ".0") ||
						    has_file(folder, DIRECTORY_KCORE "/kallsyms"));
}

/* record --switch-output adds the time to a name. */
static bool is_named_like_recording(const char *name)
{
	const char *last = strrchr(name, '.');

	return ends_with(name, ".data") || ends_with(name, ".tar") ||
	       (glob__matches("*.data.[0-9]*", name) && !last[1 + strspn(last + 1, "0123456789")]);
}

/* NAME.old is what record found in its way, and NAME.tar.bz2 the binaries of NAME. */
static bool is_passed_over(const char *path, const char *name, struct arena *arena)
{
	return *name == '.' || ends_with(name, ".old") || input__archived_name(path, arena);
}

/* What may be a recording is taken even if it is damaged or unreadable, and so reported. */
static bool may_be_recording(const char *path, const char *name)
{
	struct stat st;

	if (stat(path, &st))
		return is_named_like_recording(name);
	return S_ISREG(st.st_mode) && (is_named_like_recording(name) || access(path, R_OK) ||
				       input__kind(path) != INPUT_OTHER);
}

static void add_path(struct walk *walk, const char *path)
{
	vec__push(walk->paths, arena__strdup(walk->arena, path));
}

static struct error *add_folder(struct walk *walk, const char *folder, const struct stat *st)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	size_t before = walk->paths->len;

	if (hashmap__get(&walk->folders, file__key(st)))
		return NULL;
	hashmap__set(&walk->folders, file__key(st), true);
	TRY(file__list_directory(folder, &arena, &names));
	vec__for_each(entry, &names) {
		const char *path = arena__printf(&arena, "%s%s%s", folder,
						 ends_with(folder, "/") ? "" : "/", *entry);
		const char *name = input__uncompressed_name(*entry, &arena);
		struct stat child;

		if (is_passed_over(path, name, &arena))
			continue;
		if (!stat(path, &child) && S_ISDIR(child.st_mode) ?
			    is_directory_format(path) || failed(add_folder(walk, path, &child)) :
			    may_be_recording(path, name))
			add_path(walk, path);
	}

	size_t found = walk->paths->len - before;

	/* With no other recording beside its file "data", a folder stands for that one. */
	if (has_file(folder, DIRECTORY_DATA) &&
	    (!found ||
	     (found == 1 && streq(path__base(walk->paths->items[before]), DIRECTORY_DATA)))) {
		walk->paths->len = before;
		add_path(walk, folder);
	}
	return NULL;
}

static struct error *add_named(struct walk *walk, const char *path)
{
	struct stat st;

	if (!streq(path, "-") && !stat(path, &st) && S_ISDIR(st.st_mode) &&
	    !is_directory_format(path))
		return add_folder(walk, path, &st);
	add_path(walk, path);
	return NULL;
}

static struct error *add_matches(struct walk *walk, const char *pattern)
{
	GUARD(globfree) glob_t found = {};
	int result = glob(pattern, GLOB_ERR, NULL, &found);

	if (result == GLOB_ABORTED)
		return error__system("cannot list the folders of '%s'", pattern);
	for (size_t i = 0; !result && i < found.gl_pathc; i++)
		TRY(add_named(walk, found.gl_pathv[i]));
	return NULL;
}

struct error *series_paths__expand(const char *operand, struct arena *arena, string_vec *paths)
{
	struct walk walk = { arena, .paths = paths };
	bool is_pattern = !file__exists(operand) && glob__is_pattern(operand);
	size_t before = paths->len;
	struct error *err = is_pattern ? add_matches(&walk, operand) : add_named(&walk, operand);

	hashmap__free(&walk.folders);
	if (err || paths->len > before)
		return err;
	return is_pattern ? error__new("no recording matches '%s'", operand) :
			    error__new("the folder %s holds no recording", operand);
}

bool series_paths__resembles(const char *word)
{
	GUARD(globfree) glob_t found = {};

	return is_named_like_recording(word) ||
	       (glob__is_pattern(word) && !glob(word, 0, NULL, &found));
}

const char *series_paths__drop_repeats(string_vec *paths)
{
	AUTO_HASHMAP struct hashmap seen = {};
	const char *repeated = NULL;
	size_t kept = 0;

	vec__for_each(path, paths) {
		AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, *path);
		struct stat st;
		bool exists = !stat(inside, &st) || !stat(*path, &st);

		if (exists && hashmap__get(&seen, file__key(&st))) {
			repeated = repeated ?: *path;
			continue;
		}
		if (exists)
			hashmap__set(&seen, file__key(&st), true);
		paths->items[kept++] = *path;
	}
	paths->len = kept;
	return repeated;
}
