// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/guest-files.h"

#include "elf/kallsyms.h"
#include "io/file.h"
#include "io/root.h"
#include "sys/kernel.h"

const char *guest__kernel_name(s32 pid, struct arena *arena)
{
	return pid == DEFAULT_GUEST ?
		       GUEST_KERNEL_PREFIX ".kallsyms]" :
		       arena__printf(arena, GUEST_KERNEL_PREFIX ".kallsyms.%d]", pid);
}

static struct error *check_kallsyms(const char *path)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};

	TRY(kallsyms__read(&kallsyms, path));
	if (kallsyms.hidden)
		return error__new("every address in %s is 0; copy the guest's " KALLSYMS_PATH
				  " as root",
				  path);
	return NULL;
}

static struct error *check_modules(const char *path)
{
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_ARENA struct arena arena = {};
	AUTO_BUF struct buf text = {};

	TRY(file__read(path, &text));
	kernel__read_modules(path, &arena, &modules);
	if (text.len && !modules.len)
		return error__new("%s is not a copy of " MODULES_PATH, path);
	if (modules.len && !vec__last(&modules)->address)
		return error__new("every address in %s is 0; copy the guest's " MODULES_PATH
				  " as root",
				  path);
	return NULL;
}

static struct error *check_vmlinux(const char *path)
{
	AUTO_VEC raw_symbol_vec symbols = {};
	AUTO_ELF struct elf_file *vmlinux = NULL;

	TRY(elf_file__open(path, &vmlinux));
	symtab__read(vmlinux, SHT_SYMTAB, &symbols);
	if (!kallsyms__find(&symbols, "_text") && !kallsyms__find(&symbols, "_stext"))
		return error__new("%s has no symbol _text, so it is stripped or not a kernel",
				  path);
	return NULL;
}

static struct error *check_mount(const struct guest_options *options)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	AUTO_VEC int_vec pids = {};

	TRY(file__list_directory(options->mount, &arena, &names));
	guest_options__list_mounted(options, &pids);
	if (!pids.len)
		return error__new("%s has no guest. Mount each one's root at %s/PID, "
				  "with the pid of its hypervisor process.",
				  options->mount, options->mount);
	return NULL;
}

struct error *guest_options__check(const struct guest_options *options)
{
	TRY(options->kallsyms ? check_kallsyms(options->kallsyms) : NULL);
	TRY(options->modules ? check_modules(options->modules) : NULL);
	TRY(options->vmlinux ? check_vmlinux(options->vmlinux) : NULL);
	return options->mount ? check_mount(options) : NULL;
}

void guest_options__list_mounted(const struct guest_options *options, int_vec *pids)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	u64 pid;

	if (!options->mount || failed(file__list_directory(options->mount, &arena, &names)))
		return;
	vec__for_each(name, &names)
		if (text__to_u64(*name, &pid) && pid <= INT32_MAX &&
		    guest_options__is_mounted(options, (s32)pid))
			vec__push(pids, (int)pid);
}

bool guest_options__is_mounted(const struct guest_options *options, s32 pid)
{
	if (!options->mount || pid <= DEFAULT_GUEST)
		return false;

	AUTO_FREE char *root = xasprintf("%s/%d/", options->mount, pid);

	return file__exists(root);
}

/* A link in the guest must not lead to a file of the host. */
static const char *find_under(const char *root, const char *path, struct arena *arena)
{
	AUTO_FREE char *found = root__resolve(root, path);

	return found ? arena__strdup(arena, found) : NULL;
}

struct guest_files guest_options__files(const struct guest_options *options, s32 pid,
					struct arena *arena)
{
	if (!guest_options__is_mounted(options, pid))
		return (struct guest_files){ options->kallsyms, options->modules,
					     .vmlinux = options->vmlinux };

	const char *root = arena__printf(arena, "%s/%d", options->mount, pid);

	return (struct guest_files){ find_under(root, KALLSYMS_PATH, arena),
				     find_under(root, MODULES_PATH, arena),
				     .notes = find_under(root, "/sys/kernel/notes", arena) };
}

struct build_id guest_files__build_id(const struct guest_files *files)
{
	AUTO_ELF struct elf_file *vmlinux = NULL;

	if (files->vmlinux && !failed(elf_file__open(files->vmlinux, &vmlinux)))
		return vmlinux->build_id;
	return files->notes ? kernel__build_id_at(files->notes) : (struct build_id){};
}
