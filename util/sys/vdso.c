// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only a 32-bit process has that vdso, and the recorded one may be gone by the time it is noticed.
 * So a program of a few instructions is run, which writes out its own.
 */
#include "sys/vdso.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/file.h"
#include "io/log.h"
#include "sys/spawn.h"

#define LOAD_ADDRESS 0x8048000

static const char code[] = "\x83\xc4\x0c"      /*    add $12, %esp: past argc and argv */
			   "\x58\x85\xc0"      /* 1: pop %eax; test %eax, %eax */
			   "\x75\xfb"	       /*    jnz 1b: past the environment */
			   "\x58\x59\x85\xc0"  /* 2: pop %eax; pop %ecx; test %eax, %eax */
			   "\x74\x17"	       /*    jz 3f */
			   "\x83\xf8\x21"      /*    cmp $AT_SYSINFO_EHDR, %eax */
			   "\x75\xf5"	       /*    jne 2b */
			   "\x0f\xb7\x51\x30"  /*    movzwl e_shnum(%ecx), %edx */
			   "\x6b\xd2\x28"      /*    imul $sizeof(Elf32_Shdr), %edx */
			   "\x03\x51\x20"      /*    add e_shoff(%ecx), %edx */
			   "\x6a\x04\x58"      /*    push $__NR_write; pop %eax */
			   "\x6a\x01\x5b"      /*    push $1; pop %ebx */
			   "\xcd\x80"	       /*    int $0x80 */
			   "\x6a\x01\x58"      /* 3: push $__NR_exit; pop %eax */
			   "\x31\xdb\xcd\x80"; /*    xor %ebx, %ebx; int $0x80 */

struct program {
	Elf32_Ehdr header;
	Elf32_Phdr segment;
	char code[sizeof(code)];
};

static struct error *run_program(struct buf *output)
{
	struct program program = {
		.header = { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
			      EV_CURRENT },
			    .e_type = ET_EXEC,
			    .e_machine = EM_386,
			    .e_version = EV_CURRENT,
			    .e_entry = LOAD_ADDRESS + offsetof(struct program, code),
			    .e_phoff = offsetof(struct program, segment),
			    .e_ehsize = sizeof(Elf32_Ehdr),
			    .e_phentsize = sizeof(Elf32_Phdr),
			    .e_phnum = 1 },
		.segment = { PT_LOAD, .p_vaddr = LOAD_ADDRESS, .p_filesz = sizeof(program),
			     .p_memsz = sizeof(program), .p_flags = PF_R | PF_X },
	};
	AUTO_CLOSE int fd = memfd_create("kperf-vdso32", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	int status;

	memcpy(program.code, code, sizeof(code));
	if (fd < 0 || write(fd, &program, sizeof(program)) != sizeof(program))
		return error__system("cannot make a file in memory");
	return spawn__capture((const char *[]){ path, NULL }, true, output, &status);
}

void vdso__read_32_bit(struct buf *image)
{
	AUTO_ERROR struct error *err = run_program(image);

	if (err)
		log__debug("Cannot get the 32-bit vdso: %s", err->message);
}
