// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/jit-elf.h"

#include "base/hashmap.h"
#include "elf/writer.h"
#include "io/new-file.h"

#define TEXT_INDEX 1

static struct cursor bytes_of(const struct buf *buf)
{
	return cursor__of(buf->data, buf->len);
}

static struct build_id hash_contents(const struct new_section *sections, size_t count)
{
	AUTO_BUF struct buf hashes = {};

	for (size_t i = 0; i < count; i++)
		buf__u64(&hashes, sections[i].bytes.left ? hash__bytes(sections[i].bytes.next,
								       sections[i].bytes.left) :
							   0);

	size_t start = hashes.len;

	while (hashes.len < start + BUILD_ID_RECORDED_MAX)
		buf__u64(&hashes, hash__bytes(hashes.data, hashes.len));
	return build_id__of(hashes.data + start, BUILD_ID_RECORDED_MAX);
}

static void add_note(struct buf *out, const struct build_id *id)
{
	buf__u32(out, sizeof(ELF_NOTE_GNU));
	buf__u32(out, id->size);
	buf__u32(out, NT_GNU_BUILD_ID);
	buf__add(out, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU));
	buf__add(out, id->bytes, id->size);
}

static void add_symbols(struct buf *out, u64 size, bool is_64_bit)
{
	const u8 info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC);
	const Elf64_Sym wide[] = { {},
				   { 1, info, STV_DEFAULT, TEXT_INDEX, JIT_TEXT_OFFSET, size } };
	const Elf32_Sym narrow[] = { {},
				     { 1, JIT_TEXT_OFFSET, size, info, STV_DEFAULT, TEXT_INDEX } };

	if (is_64_bit)
		buf__add(out, wide, sizeof(wide));
	else
		buf__add(out, narrow, sizeof(narrow));
}

static struct error *write_file(const char *path, u16 machine, bool is_64_bit,
				const struct new_section *sections, size_t count)
{
	const GElf_Ehdr like = {
		{ ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, is_64_bit ? ELFCLASS64 : ELFCLASS32,
		  __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB,
		  EV_CURRENT },
		.e_machine = machine
	};
	AUTO_NEW_FILE struct new_file file = {};

	TRY(new_file__open(&file, path));
	if (!elf_writer__write(file.fd, &like, sections, count))
		return error__new("cannot write %s: %s", path, elf_errmsg(-1));
	return new_file__publish(&file);
}

struct error *jit_function__write(const struct jit_function *function, const char *path,
				  struct build_id *id)
{
	bool is_64_bit = function->machine != EM_386 && function->machine != EM_ARM;
	u64 eh_frame = JIT_TEXT_OFFSET + jit_function__eh_frame_offset(function);
	u32 strings_index =
		TEXT_INDEX + 1 + !!function->eh_frame.left + !!function->eh_frame_header.left;
	GUARD(jit_dwarf__free) struct jit_dwarf dwarf = {};
	AUTO_BUF struct buf strings = {}, symbols = {}, note = {};

	buf__printf(&strings, "%c%s%c", '\0', function->name, '\0');
	add_symbols(&symbols, function->code.left, is_64_bit);
	if (function->lines.len)
		jit_dwarf__build(&dwarf, &function->lines, JIT_TEXT_OFFSET, function->code.left,
				 is_64_bit ? sizeof(u64) : sizeof(u32));

	struct new_section sections[] = {
		{ ".text",
		  function->code,
		  { .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		    .sh_addr = JIT_TEXT_OFFSET,
		    .sh_addralign = JIT_TEXT_OFFSET } },
		{ ".eh_frame",
		  function->eh_frame,
		  { .sh_flags = SHF_ALLOC, .sh_addr = eh_frame, .sh_addralign = 8 } },
		{ ".eh_frame_hdr",
		  function->eh_frame_header,
		  { .sh_flags = SHF_ALLOC,
		    .sh_addr = eh_frame + function->eh_frame.left,
		    .sh_addralign = function->eh_frame.left ? 1 : 8 } },
		{ ".strtab", bytes_of(&strings), { .sh_type = SHT_STRTAB } },
		{ ".symtab",
		  bytes_of(&symbols),
		  { .sh_type = SHT_SYMTAB,
		    .sh_link = strings_index,
		    .sh_info = 1,
		    .sh_addralign = 8,
		    .sh_entsize = symbols.len / 2 } },
		{ ".debug_abbrev", .bytes = bytes_of(&dwarf.abbrev) },
		{ ".debug_info", .bytes = bytes_of(&dwarf.info) },
		{ ".debug_aranges", .bytes = bytes_of(&dwarf.aranges) },
		{ ".debug_line", .bytes = bytes_of(&dwarf.line) },
		{ ".note.gnu.build-id", .header = { .sh_type = SHT_NOTE, .sh_addralign = 4 } },
	};

	*id = hash_contents(sections, ARRAY_SIZE(sections));
	add_note(&note, id);
	sections[ARRAY_SIZE(sections) - 1].bytes = bytes_of(&note);
	return write_file(path, function->machine, is_64_bit, sections, ARRAY_SIZE(sections));
}
