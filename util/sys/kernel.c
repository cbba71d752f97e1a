// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/netlink.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#include "io/file.h"
#include "io/root.h"

#define KERNEL_UEVENTS 1

struct build_id kernel__build_id_at(const char *path)
{
	AUTO_BUF struct buf notes = {};
	struct build_id id = {};

	if (!failed(file__read(path, &notes)))
		build_id__from_notes(cursor__of(notes.data, notes.len), &id);
	return id;
}

struct build_id kernel__build_id(void)
{
	return kernel__build_id_at("/sys/kernel/notes");
}

struct build_id kernel__module_build_id(const char *name)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", name);

	return kernel__build_id_at(path);
}

const char *kernel__release(struct arena *arena)
{
	struct utsname names = {};

	uname(&names);
	return arena__strdup(arena, names.release);
}

bool kernel__is_at_least(const char *version)
{
	AUTO_ARENA struct arena arena = {};

	return strverscmp(kernel__release(&arena), version) >= 0;
}

long kernel__setting(const char *name, long fallback)
{
	AUTO_FREE char *text = file__read_text("/proc/sys/kernel/%s", name);

	return text ? strtol(text, NULL, 10) : fallback;
}

const char *kernel__lockdown(struct arena *arena)
{
	AUTO_FREE char *modes = file__read_text("/sys/kernel/security/lockdown");
	const char *mode = modes ? strchr(modes, '[') : NULL;

	if (!mode || starts_with(mode, "[none]"))
		return NULL;
	return arena__copy(arena, mode + 1, strcspn(mode + 1, "]"));
}

/* Looks for a line in a kernel's configuration, which may be compressed. */
static bool read_option(const char *path, const char *wanted, bool *is_set)
{
	gzFile config = gzopen(path, "re");
	char line[256];

	if (!config)
		return false;
	for (*is_set = false; !*is_set && gzgets(config, line, sizeof(line));)
		*is_set = streq(line, wanted);
	gzclose(config);
	return true;
}

bool kernel__refuses_notrace(void)
{
	AUTO_ARENA struct arena arena = {};
	const char *release = kernel__release(&arena);
	const char *paths[] = { "/proc/config.gz",
				arena__printf(&arena, "/boot/config-%s", release),
				arena__printf(&arena, "/lib/modules/%s/build/.config", release) };
	bool has_ftrace, allows;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		if (read_option(paths[i], "CONFIG_DYNAMIC_FTRACE=y\n", &has_ftrace) &&
		    read_option(paths[i], "CONFIG_KPROBE_EVENTS_ON_NOTRACE=y\n", &allows))
			return has_ftrace && !allows;
	return file__exists("/proc/sys/kernel/ftrace_enabled");
}

struct cursor kernel__vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return (struct cursor){};
	/* The section headers come last in the image. */
	return cursor__of(header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}

static int compare_modules(const void *left, const void *right)
{
	const struct loaded_module *a = left, *b = right;

	return compare(a->address, b->address);
}

void kernel__read_modules(const char *path, struct arena *arena, loaded_module_vec *modules)
{
	AUTO_BUF struct buf text = {};

	if (failed(file__read(path, &text)))
		return;
	/* A line is "NAME SIZE USES USERS STATE ADDRESS", and then any taints in parentheses. */
	for (char *rest = buf__string(&text), *line; (line = text__next_line(&rest));) {
		struct loaded_module module = {};
		const char *words[7];

		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = text__next_word(&line) ?: "";
		if (!text__to_u64(words[1], &module.size) ||
		    !text__to_u64(words[5], &module.address))
			continue;
		module.name = arena__strdup(arena, words[0]);
		module.out_of_tree = strchr(words[6], 'O');
		vec__push(modules, module);
	}
	vec__sort(modules, compare_modules);
}

bool kernel__has_module(const char *name)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%s/initstate", name);

	return file__exists(path);
}

u64 kernel__module_section(const char *module, const char *section)
{
	AUTO_FREE char *text = file__read_text("/sys/module/%s/sections/%s", module, section);
	u64 address;

	return text && text__to_u64(text, &address) ? address : 0;
}

void kernel__installed_modules(const char *root, struct arena *arena, string_vec *paths)
{
	const char *dir = arena__printf(arena, "/lib/modules/%s", kernel__release(arena));
	AUTO_FREE char *path = root__resolve(root, arena__printf(arena, "%s/modules.dep", dir));
	AUTO_FREE char *list = path ? file__read_text("%s", path) : NULL;

	for (char *rest = list, *line; (line = text__next_line(&rest));) {
		*strchrnul(line, ':') = '\0';
		vec__push(paths, *line == '/' ? arena__strdup(arena, line) :
						arena__printf(arena, "%s/%s", dir, line));
	}
}

int kernel__watch_modules(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };

	if (!file__exists(MODULES_PATH))
		return -1;

	AUTO_CLOSE int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
				   NETLINK_KOBJECT_UEVENT);

	return fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) ? -1 : take_fd(&fd);
}

bool kernel__read_uevents(int watch, int_vec *new_cpus)
{
	bool changed = false;

	for (;;) {
		char message[64] = {};
		const char *cpu;

		if (recv(watch, message, sizeof(message) - 1, 0) < 0 && errno != ENOBUFS)
			return changed;
		changed |= !*message || strstr(message, "@/module/");
		if (skip_prefix(message, "online@/devices/system/cpu/cpu", &cpu))
			vec__push(new_cpus, (int)strtol(cpu, NULL, 10));
	}
}

void kernel__modules_added(int watch, struct arena *arena, string_vec *names)
{
	for (;;) {
		char message[128] = {};
		const char *name;

		if (recv(watch, message, sizeof(message) - 1, 0) < 0 && errno != ENOBUFS)
			return;
		if (skip_prefix(message, "add@/module/", &name))
			vec__push(names, arena__strdup(arena, name));
	}
}

int kernel__watch_log(void)
{
	int watch = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (watch >= 0)
		lseek(watch, 0, SEEK_END);
	return watch;
}

void kernel__read_log(int watch, struct buf *text)
{
	char message[8192]; /* a read that cannot take a whole message fails */

	/* EPIPE says that some were overwritten, and the next read goes on after them. */
	for (ssize_t got; watch >= 0 && ((got = read(watch, message, sizeof(message))) > 0 ||
					 (got && errno == EPIPE));)
		buf__add(text, message, max(got, 0));
}

u64 kernel__code_size(void)
{
	AUTO_FREE char *ranges = file__read_text("/proc/iomem");

	for (char *rest = ranges, *line; (line = strsep(&rest, "\n"));) {
		if (!ends_with(line, " : Kernel code"))
			continue;

		u64 first = strtoull(line, &line, 16), last = strtoull(line + 1, NULL, 16);

		return last > first ? last - first + 1 : 0;
	}
	return 0;
}
