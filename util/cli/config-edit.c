// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/config-edit.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/file.h"
#include "io/new-file.h"
#include "io/trust.h"

#define MAX_LINKS 40

struct error *config__check_name(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (!dot || *name == '.' || !dot[1] || strstr(name, ".."))
		return error__usage("'%s' is not of the form SECTION.KEY", name);
	if (!config__is_name(name))
		return error__usage("'%s' may have only letters, digits, '-' and '_'", name);
	return isalpha((u8)dot[1]) ? NULL :
				     error__usage("the key of '%s' must start with a letter", name);
}

static void add_value(struct buf *out, const char *value)
{
	bool quoted = *value == ' ' || ends_with(value, " ") || strstr(value, "  ") ||
		      strpbrk(value, "#;\r\f\v");

	for (const char *c = value; *c; c++)
		quoted |= !isascii(*c);
	buf__puts(out, quoted ? "\"" : "");
	for (; *value; value++) {
		const char *special = strchr(CONFIG_ESCAPED, *value);

		if (special)
			buf__printf(out, "\\%c", CONFIG_ESCAPES[special - CONFIG_ESCAPED]);
		else
			buf__putc(out, *value);
	}
	buf__puts(out, quoted ? "\"" : "");
}

/* Where the line after this one starts. */
static const char *after_line(const char *text, int line)
{
	for (; line > 0 && *text; line--) {
		text = strchrnul(text, '\n');
		text += *text != '\0';
	}
	return text;
}

static void replace_value(struct buf *out, const char *text, const struct setting *old,
			  const char *value)
{
	const char *key = after_line(text, old->first_line - 1);
	const char *last = after_line(text, old->last_line - 1), *rest = strchrnul(last, '\n');

	if (key[strcspn(key, "[=#;\n")] == '[')
		key = strchr(key, ']') ?: key;

	const char *end = key + strcspn(key, "=#;\r\n");

	if (*end == '=')
		end += 1 + strspn(end + 1, " \t");
	while (old->is_bare && isblank((u8)end[-1]))
		end--;
	buf__add(out, text, end - text);
	buf__puts(out, old->is_bare ? " = " : "");
	add_value(out, value);
	buf__printf(out, "%s%s", *old->comment ? " " : "", old->comment);
	buf__puts(out, rest - (rest > last && rest[-1] == '\r'));
}

static void add_setting(struct buf *out, const char *text, const struct config *config,
			const struct setting *setting)
{
	const char *dot = strrchr(setting->name, '.'),
		   *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
	AUTO_FREE char *name = xasprintf("%.*s", (int)(dot - setting->name), setting->name);
	int line = 0;

	vec__for_each(section, &config->sections)
		if (!strcasecmp(section->name, name))
			line = section->last_line;

	const char *rest = line ? after_line(text, line) : text + strlen(text);

	buf__add(out, text, rest - text);
	if (rest > text && rest[-1] != '\n')
		buf__puts(out, newline);
	if (!line)
		buf__printf(out, "[%s]%s", name, newline);
	buf__printf(out, "\t%s = ", dot + 1);
	add_value(out, setting->value);
	buf__printf(out, "%s%s", newline, rest);
}

static struct error *parse_copy(struct config *config, struct buf *text, const char *path)
{
	return error__append(
		config__parse(config, arena__strdup(&config->arena, buf__string(text)), path),
		"; correct that first");
}

static struct error *edit(struct buf *text, const char *path, const struct setting *setting)
{
	AUTO_CONFIG struct config before = {}, after = {};
	AUTO_BUF struct buf out = {};

	TRY(parse_copy(&before, text, path));

	const struct setting *found = config__get(&before, setting->name);

	if (found)
		replace_value(&out, buf__string(text), found, setting->value);
	else
		add_setting(&out, buf__string(text), &before, setting);
	/* A last line that ends with a backslash would swallow what is added. */
	if (failed(parse_copy(&after, &out, path)) ||
	    !(found = config__get(&after, setting->name)) || !streq(found->value, setting->value))
		return error__new("cannot add %s to %s as it is written; use an editor",
				  setting->name, path);
	text->len = 0;
	buf__add(text, out.data, out.len);
	return NULL;
}

/* Unlike realpath(), it follows a link whose target does not exist yet. */
static const char *follow_links(const char *path, struct arena *arena)
{
	for (int links = 0; links < MAX_LINKS; links++) {
		AUTO_FREE char *target = file__read_link(path);

		if (!target)
			break;
		path = *target == '/' ?
			       arena__strdup(arena, target) :
			       arena__printf(arena, "%s/%s", path__directory(arena, path), target);
	}
	return path;
}

/* For a new file, @st gets what open() would give it. */
static struct error *read_old(const char *path, struct stat *st, struct buf *text)
{
	if (stat(path, st)) {
		mode_t mask = umask(0);

		umask(mask);
		*st = (struct stat){ .st_mode = 0666 & ~mask, .st_uid = -1, .st_gid = -1 };
		return errno == ENOENT ? NULL : error__system("cannot read %s", path);
	}
	if (!S_ISREG(st->st_mode))
		return error__new("%s is not a regular file", path);
	if (!trust__owner(st))
		return error__new("%s is owned by neither you nor root", path);
	if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
		return error__system("cannot write %s", path);
	return config__read_text(path, st, text);
}

struct error *config__write(const char *path, const struct setting *settings, size_t count)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_NEW_FILE struct new_file file = {};
	AUTO_BUF struct buf text = {};
	struct stat st;

	TRY(trust__check_output(path));
	path = follow_links(path, &arena);

	/* The file is replaced, so writers lock its directory, where they can. */
	AUTO_CLOSE int directory = open(path__directory(&arena, path), O_RDONLY | O_CLOEXEC);

	if (directory >= 0)
		flock(directory, LOCK_EX);
	TRY(read_old(path, &st, &text));
	for (size_t i = 0; i < count; i++)
		TRY(edit(&text, path, &settings[i]));
	TRY(new_file__open(&file, path));
	TRY(file__write_all(file.fd, text.data, text.len, path));
	if (fchown(file.fd, st.st_uid, st.st_gid) || fchmod(file.fd, st.st_mode & ALLPERMS) ||
	    fsync(file.fd))
		return error__system("cannot replace %s", path);
	return new_file__publish(&file);
}
