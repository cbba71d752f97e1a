// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/event-files.h"

#include "base/intern.h"
#include "base/text.h"
#include "io/log.h"
#include "io/trust.h"
#include "reader/input.h"

#define WRITE_SIZE (64 << 10)

static const char *path_for(struct arena *arena, const char *input, const struct event *event)
{
	AUTO_BUF struct buf name = {};
	int length = (int)strlen(input);

	while (length && input[length - 1] == '/')
		length--;
	buf__text(&name, event->name);
	for (char *slash = buf__string(&name); (slash = strchr(slash, '/'));)
		*slash = '_';
	return arena__printf(arena, "%.*s.%s.dump", length, input, name.data);
}

/* The text is as private as the recording, also in a file that is there already. */
static struct error *open_file(struct output_file *file, const char *path,
			       const struct recording *recording, const char *input)
{
	mode_t mode = (recording->stat.st_mode & 0666) | 0600;

	if (input__is_at(input, path))
		return error__new("%s is the recording itself", path);
	TRY(output_file__open(file, path, mode, false));
	trust__narrow_mode(file->fd, mode | S_IRWXU, path);
	return NULL;
}

struct error *event_files__open(struct event_files *files, const struct recording *recording,
				const char *input)
{
	AUTO_INTERN struct intern_table paths = {};
	bool has_name = input && !streq(input, "-") && S_ISREG(recording->stat.st_mode);
	u32 id;

	vec__resize(&files->all, recording->events.all.len);
	vec__for_each(event, &recording->events.all) {
		const char *path =
			path_for(&files->arena, has_name ? input : INPUT_DEFAULT, *event);

		if (intern__insert(&paths, path, strlen(path), &id))
			TRY(open_file(&files->all.items[id].file, path, recording, input));
		vec__push(&files->by_event, &files->all.items[id]);
	}
	files->all.len = intern__count(&paths);
	return NULL;
}

static struct error *flush(struct event_file *file)
{
	TRY(output_file__start(&file->file));
	TRY(file__write_all(file->file.fd, file->text.data, file->text.len, file->file.path));
	file->size += file->text.len;
	file->text.len = 0;
	return NULL;
}

struct error *event_files__take(struct event_files *files, const struct event *event,
				struct buf *text, size_t start)
{
	struct event_file *file = files->by_event.items[event->index];

	if (text->len == start)
		return NULL;
	buf__add(&file->text, text->data + start, text->len - start);
	text->len = start;
	return file->text.len >= WRITE_SIZE ? flush(file) : NULL;
}

struct error *event_files__finish(struct event_files *files)
{
	vec__for_each(file, &files->all) {
		TRY(flush(file));
		log__info("[ kperf script: Wrote %.3f MB %s (%" PRIu64 " samples) ]",
			  (double)file->size / (1 << 20), file->file.path, file->samples);
	}
	return NULL;
}

void event_files__close(struct event_files *files)
{
	vec__for_each(file, &files->all) {
		output_file__close(&file->file);
		buf__free(&file->text);
	}
	vec__free(&files->all);
	vec__free(&files->by_event);
	arena__free(&files->arena);
}
