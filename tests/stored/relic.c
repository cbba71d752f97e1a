// SPDX-License-Identifier: GPL-2.0-or-later
/* The program of the stored recordings. It has no C library, so that they need nothing else. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sdt.h>
#include <sys/syscall.h>

#define GENERATED 0x10000000

void step(long number);
void _start(void);

static long call(long number, long a, long b, long c, long d)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = -1, r9 __asm__("r9") = 0;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

__attribute__((noinline)) void step(long number)
{
	STAP_PROBE1(relic, stepped, number);
	for (volatile long i = 0; i < 2000000; i++)
		continue;
}

struct {
	char tag[4];
	int small : 5;
	double ratio;
} fields = { "FULL", -9, 2.5 };

static void run_generated_code(void)
{
	static const char loop[] = "\x48\xff\xcf\x75\xfb\xc3",
			  map[] = "10000000 6 generated_loop\n";
	char path[] = "/tmp/perf-..........", *end = path + sizeof("/tmp/perf-") - 1;
	long pid = call(SYS_getpid, 0, 0, 0, 0), unit = 1;
	volatile char *code =
		(char *)call(SYS_mmap, GENERATED, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED);

	while (unit * 10 <= pid)
		unit *= 10;
	for (; unit; unit /= 10)
		*end++ = (char)('0' + pid / unit % 10);
	for (int i = 0; i < 5; i++)
		end[i] = ".map"[i];
	call(SYS_write, call(SYS_open, (long)path, O_WRONLY | O_CREAT, 0600, 0), (long)map,
	     sizeof(map) - 1, 0);
	for (unsigned long i = 0; i < sizeof(loop); i++)
		code[i] = loop[i];
	((void (*)(long))code)(30000000);
}

void _start(void)
{
	for (long number = 1; number <= 8; number++)
		step(number);
	run_generated_code();
	call(SYS_exit, 0, 0, 0, 0);
}
