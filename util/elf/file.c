// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "elf/decompress.h"
#include "io/changed-files.h"
#include "io/file.h"
#include "io/mapping.h"

#define NOT_LOADED UINT64_MAX

static bool section_header(const struct elf_file *file, size_t index, GElf_Shdr *header)
{
	return gelf_getshdr(elf_getscn(file->elf, index), header);
}

static void read_segments(struct elf_file *file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			vec__push(&file->segments,
				  { header.p_vaddr, header.p_offset, header.p_filesz,
				    header.p_memsz, header.p_flags & PF_X, header.p_flags & PF_W,
				    header.p_align });
		if (header.p_type == PT_NOTE && !file->build_id.size)
			build_id__from_notes(
				cursor__slice(file->bytes, header.p_offset, header.p_filesz),
				&file->build_id);
	}
}

static void read_build_id_section(struct elf_file *file)
{
	GElf_Shdr header;

	for (size_t i = 1; section_header(file, i, &header); i++)
		if (header.sh_type == SHT_NOTE &&
		    build_id__from_notes(elf_file__section_at(file, i), &file->build_id))
			return;
}

static void place_sections(struct elf_file *file)
{
	GElf_Shdr header;
	u64 next = 0;

	for (size_t i = 0; section_header(file, i, &header); i++)
		vec__push(&file->section_addresses, NOT_LOADED);
	for (int core_text = 1; core_text >= 0; core_text--) {
		for (size_t i = 1; section_header(file, i, &header); i++) {
			bool is_core_text = header.sh_flags & SHF_EXECINSTR &&
					    !starts_with(elf_file__section_name(file, i), ".init");

			if (!(header.sh_flags & SHF_ALLOC) || is_core_text != core_text)
				continue;
			next = ALIGN_UP(next, max(header.sh_addralign, 1));
			file->section_addresses.items[i] = next;
			next += header.sh_size;
		}
	}
}

static void infer_sections(struct elf_file *file)
{
	struct elf_program program = { file->elf, file->fd, file->header, file->bytes,
				       file->segments };
	Elf *inferred = segments__infer_sections(&program, &file->view);

	if (!inferred)
		return;
	file->without_sections = file->elf;
	file->elf = inferred;
	elf_getshdrstrndx(inferred, &file->section_names);
}

static struct error *parse(struct elf_file *file)
{
	size_t size = 0;

	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return error__coded(ENOEXEC, "%s is not an ELF file", file->path);

	const char *bytes = elf_rawfile(file->elf, &size);

	file->bytes = cursor__of(bytes, size);
	file->bytes.swap = (file->header.e_ident[EI_DATA] == ELFDATA2MSB) !=
			   (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	if (file->header.e_shoff > size ||
	    (file->header.e_shoff &&
	     (u64)file->header.e_shnum * file->header.e_shentsize > size - file->header.e_shoff) ||
	    elf_getshdrstrndx(file->elf, &file->section_names))
		return error__coded(ENOEXEC,
				    "%s is cut short or damaged: its section table is missing",
				    file->path);
	/* Sections come first: a separate debug file keeps them right, but not its segments. */
	read_build_id_section(file);
	read_segments(file);
	if (file->header.e_type == ET_REL)
		place_sections(file);
	infer_sections(file);
	return NULL;
}

static struct elf_file *create(const char *path)
{
	struct elf_file *file = xcalloc(1, sizeof(*file));

	file->path = xstrdup(path);
	file->fd = -1;
	return file;
}

struct error *elf_file__open(const char *path, struct elf_file **result)
{
	AUTO_ELF struct elf_file *file = create(path);
	u8 magic[DECOMPRESS_MAGIC_SIZE] = {};

	if (file__is_kernel_interface(path))
		return error__coded(ENOEXEC, "%s is not an ELF file on a disk", path);
	TRY(file__open_regular(path, &file->fd, &file->stat));
	if (pread(file->fd, magic, sizeof(magic), 0) < 0)
		return error__system("cannot read %s", path);
	if (decompress__recognises(cursor__of(magic, sizeof(magic)))) {
		AUTO_MAPPING struct mapping packed = {};
		AUTO_CLOSE int fd = take_fd(&file->fd);

		TRY(mapping__open_fd(&packed, fd, file->stat.st_size, path));
		TRY(decompress__to_memfd(mapping__cursor(&packed), path, &file->fd));
		file->is_copy = true;
	}
	TRY(parse(file));
	if (!elf_file__is_unchanged(file))
		return error__coded(ETXTBSY, "%s was overwritten while it was being read", path);
	*result = take(file);
	return NULL;
}

struct error *elf_file__open_image(const char *name, struct cursor image, struct elf_file **result)
{
	AUTO_ELF struct elf_file *file = create(name);

	file->is_copy = true;
	TRY(decompress__to_memfd(image, name, &file->fd));
	TRY(parse(file));
	*result = take(file);
	return NULL;
}

void elf_file__release_fd(struct elf_file *file)
{
	if (file->fd >= 0 && elf_cntl(file->without_sections ?: file->elf, ELF_C_FDREAD) == 0)
		close(take_fd(&file->fd));
}

void elf_file__close(struct elf_file *file)
{
	if (!file)
		return;
	changed_files__forget(file->bytes);
	elf_end(file->elf);
	elf_end(file->without_sections);
	mapping__close(&file->view);
	guard__close(&file->fd);
	vec__for_each(buffer, &file->buffers)
		free(*buffer);
	vec__free(&file->buffers);
	vec__free(&file->segments);
	vec__free(&file->section_addresses);
	free(file->path);
	free(file);
}

void elf_file__release(struct elf_file **file)
{
	elf_file__close(*file);
}

const char *elf_file__section_name(const struct elf_file *file, size_t index)
{
	GElf_Shdr header;

	if (!section_header(file, index, &header))
		return "";
	return elf_strptr(file->elf, file->section_names, header.sh_name) ?: "";
}

Elf_Scn *elf_file__find_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	for (size_t i = 1; section_header(file, i, header); i++)
		if (header->sh_type != SHT_NOBITS && streq(elf_file__section_name(file, i), name))
			return elf_getscn(file->elf, i);
	return NULL;
}

struct cursor elf_file__section_at(const struct elf_file *file, size_t index)
{
	GElf_Shdr header;

	if (!section_header(file, index, &header) || header.sh_type == SHT_NOBITS)
		return (struct cursor){};
	return cursor__slice(file->bytes, header.sh_offset, header.sh_size);
}

struct cursor elf_file__section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__find_section(file, name, &header);

	return section ? elf_file__section_at(file, elf_ndxscn(section)) : (struct cursor){};
}

u64 elf_file__section_address(const struct elf_file *file, size_t index)
{
	GElf_Shdr header;

	if (index < file->section_addresses.len)
		return file->section_addresses.items[index];
	return section_header(file, index, &header) ? header.sh_addr : NOT_LOADED;
}

size_t elf_file__section_of(const struct elf_file *file, u64 address)
{
	GElf_Shdr header;

	for (size_t i = 1; section_header(file, i, &header); i++)
		if (header.sh_flags & SHF_ALLOC && !(header.sh_flags & SHF_TLS) &&
		    address - elf_file__section_address(file, i) < header.sh_size)
			return i;
	return 0;
}

bool elf_file__is_unchanged(const struct elf_file *file)
{
	struct stat now;

	if (file->is_copy)
		return true;
	if (changed_files__saw_fault(file->bytes) ||
	    changed_files__saw_fault(mapping__cursor(&file->view)))
		return false;
	return file->fd >= 0 ? !fstat(file->fd, &now) && !file__has_changed(&file->stat, &now) :
			       !file__was_rewritten(file->path, &file->stat);
}

bool elf_file__copy_to_memory(struct elf_file *file)
{
	if (file->is_copy)
		return true;
	mapping__copy_in_place(file->bytes);
	mapping__copy_in_place(mapping__cursor(&file->view));
	file->is_copy = elf_file__is_unchanged(file);
	/* Whoever copies from the descriptor would get what the file is by then. */
	elf_file__release_fd(file);
	return file->is_copy;
}

void elf_file__drop_pages(const struct elf_file *file)
{
	if (file && !file->is_copy)
		madvise((void *)file->bytes.next, file->bytes.left, MADV_DONTNEED);
}

void elf_file__watch(const struct elf_file *file)
{
	if (!file->is_copy)
		changed_files__watch(
			&(struct watched_file){ file->bytes, file->path, file->stat, .fd = -1 });
}

bool elf_file__is_kernel_code(const struct elf_file *file)
{
	/* Only a kernel is linked for the upper half of the address space. */
	return file->header.e_type == ET_REL ||
	       (file->segments.len && (s64)file->segments.items[0].address < 0);
}

bool elf_file__has_symtab(const struct elf_file *file)
{
	return elf_file__section(file, ".symtab").left;
}

bool elf_file__has_dwarf(const struct elf_file *file)
{
	return elf_file__section(file, ".debug_info").left ||
	       elf_file__section(file, ".zdebug_info").left;
}

bool elf_file__has_code(const struct elf_file *file)
{
	GElf_Shdr header;

	for (size_t i = 1; section_header(file, i, &header); i++)
		if (header.sh_flags & SHF_EXECINSTR && header.sh_size)
			return header.sh_type != SHT_NOBITS;
	return true;
}

bool elf_file__address_to_offset(const struct elf_file *file, u64 address, u64 *offset)
{
	vec__for_each(segment, &file->segments) {
		if (address - segment->address < segment->file_size) {
			*offset = address - segment->address + segment->offset;
			return true;
		}
	}
	return false;
}

bool elf_file__offset_to_address(const struct elf_file *file, u64 offset, u64 *address)
{
	vec__for_each(segment, &file->segments) {
		if (offset - segment->offset < segment->file_size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

/*
 * objcopy empties the segments of a debug file and moves them. A linker puts each at the first
 * offset after the one before that agrees with its address in the low bits.
 */
bool elf_file__program_offset_to_address(const struct elf_file *file, u64 offset, u64 *address)
{
	bool is_intact = true;
	u64 end = 0;

	vec__for_each(segment, &file->segments)
		is_intact &= !segment->executable || segment->file_size == segment->memory_size;
	if (is_intact)
		return elf_file__offset_to_address(file, offset, address);
	vec__for_each(segment, &file->segments) {
		u64 start = end + (segment->address - end) % max(segment->alignment, 1);

		if (offset - start < segment->memory_size) {
			*address = offset - start + segment->address;
			return true;
		}
		end = start + segment->memory_size;
	}
	return false;
}

u64 elf_file__word(const struct elf_file *file, struct cursor *at)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? cursor__u64(at) : cursor__u32(at);
}

struct cursor elf_file__read(const struct elf_file *file, u64 address, u64 size)
{
	size_t section = elf_file__section_of(file, address);
	u64 offset;

	if (section)
		return cursor__slice(elf_file__section_at(file, section),
				     address - elf_file__section_address(file, section), size);
	if (elf_file__address_to_offset(file, address, &offset))
		return cursor__slice(file->bytes, offset, size);
	return (struct cursor){ .overrun = true };
}
