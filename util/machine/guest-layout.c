// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/guest-layout.h"

#include "elf/kallsyms.h"
#include "io/log.h"
#include "sys/kernel.h"

#define LAST_FUNCTION_SIZE 4096

static struct mmap_record mapping_of(s32 pid, const char *path, u64 start, u64 size)
{
	return (struct mmap_record){ .pid = pid,
				     .start = start,
				     .size = size,
				     .path = path,
				     .in_kernel = true,
				     .in_guest = true,
				     .executable = true };
}

static u64 end_of_text(const raw_symbol_vec *symbols)
{
	const struct raw_symbol *mark = kallsyms__find(symbols, "_etext");
	u64 end = 0;

	if (mark)
		return mark->address;
	vec__for_each(symbol, symbols)
		if (symbol->is_code && !symbol->qualifier)
			end = max(end, symbol->address + LAST_FUNCTION_SIZE);
	return end;
}

static void place_image(struct guest_layout *layout, s32 pid, const raw_symbol_vec *symbols,
			const char *path)
{
	const struct raw_symbol *first =
		kallsyms__find(symbols, "_text") ?: kallsyms__find(symbols, "_stext");
	u64 end = end_of_text(symbols);

	if (!first || end <= first->address) {
		log__warn("ignoring %s, which does not say where the kernel's code is", path);
		return;
	}
	layout->image =
		mapping_of(pid, arena__printf(&layout->arena, "%s%s", layout->name, first->name),
			   first->address, end - first->address);
	layout->image.offset = first->address;
}

static void read_kallsyms(struct guest_layout *layout, s32 pid, const char *path)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	struct error *err = kallsyms__read(&kallsyms, path);

	if (err)
		log__warn_error(err);
	else if (kallsyms.hidden)
		log__warn("every address in %s is 0; mount the guest as its root user", path);
	else
		place_image(layout, pid, &kallsyms.symbols, path);
}

static void read_vmlinux(struct guest_layout *layout, s32 pid, const char *path)
{
	AUTO_VEC raw_symbol_vec symbols = {};
	AUTO_ELF struct elf_file *vmlinux = NULL;

	if (!failed(elf_file__open(path, &vmlinux)))
		symtab__read(vmlinux, SHT_SYMTAB, &symbols);
	place_image(layout, pid, &symbols, path);
	layout->is_as_linked = true;
}

static void read_modules(struct guest_layout *layout, s32 pid, const char *path)
{
	AUTO_VEC loaded_module_vec modules = {};

	kernel__read_modules(path, &layout->arena, &modules);
	vec__for_each(module, &modules) {
		/* The size counts the module's data, which since 6.4 lies apart from its code. */
		u64 room = module == vec__last(&modules) ? UINT64_MAX :
							   module[1].address - module->address;

		if (module->address)
			vec__push(&layout->modules,
				  mapping_of(pid,
					     arena__printf(&layout->arena, "[%s]", module->name),
					     module->address, min(module->size, room)));
	}
}

void guest_layout__read(struct guest_layout *layout, const struct guest_options *options, s32 pid)
{
	struct guest_files files = guest_options__files(options, pid, &layout->arena);

	layout->name = guest__kernel_name(pid, &layout->arena);
	if (files.kallsyms)
		read_kallsyms(layout, pid, files.kallsyms);
	else if (files.vmlinux)
		read_vmlinux(layout, pid, files.vmlinux);
	else if (guest_options__is_mounted(options, pid))
		log__warn("%s/%d has no " KALLSYMS_PATH, options->mount, pid);
	if (files.modules)
		read_modules(layout, pid, files.modules);
}

void guest_layout__free(struct guest_layout *layout)
{
	vec__free(&layout->modules);
	arena__free(&layout->arena);
}
