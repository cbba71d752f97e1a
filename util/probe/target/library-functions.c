// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/library-functions.h"

#include "base/text.h"

/* Each list has a space before and after each name. A name that ends in * is a prefix. */
static const struct {
	unsigned int behaviour;
	const char *names;
} kinds[] = {
	{ CALL_NEVER_RETURNS,
	  " abort __assert_fail __assert_perror_fail __stack_chk_fail __stack_chk_fail_local"
	  " __chk_fail __fortify_fail __libc_fatal malloc_printerr _ZSt9terminatev"
	  " __clang_call_terminate __cxa_pure_virtual __cxa_call_unexpected " },
	{ CALL_NEVER_RETURNS | CALL_EXITS, " exit _exit _Exit quick_exit err errx verr verrx " },
	{ CALL_NEVER_RETURNS | CALL_UNWINDS,
	  " longjmp _longjmp siglongjmp __longjmp_chk pthread_exit thrd_exit __cxa_throw"
	  " __cxa_rethrow __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length"
	  " _Unwind_Resume runtime.gopanic runtime.panic* " },
	{ CALL_UNWINDS,
	  " swapcontext setcontext pthread_cancel _Unwind_RaiseException _Unwind_ForcedUnwind"
	  " jump_fcontext ontop_fcontext _Zn* " },
	{ CALL_READS_RETURN_ADDRESS,
	  " setjmp _setjmp sigsetjmp __sigsetjmp getcontext vfork backtrace _Unwind_Backtrace"
	  " dlopen dlmopen dlsym dlvsym " },
	{ CALL_CAN_BE_CANCELLED,
	  " printf fprintf dprintf vprintf vfprintf __printf_chk __fprintf_chk __vfprintf_chk puts"
	  " fputs putchar putc fputc fwrite fread fgets getc fgetc fflush fopen fclose perror open"
	  " open64 openat close read write pread pread64 pwrite pwrite64 fsync poll sleep usleep"
	  " nanosleep send recv clock_nanosleep pause select pselect ppoll epoll_wait epoll_pwait"
	  " accept accept4 connect sendto recvfrom sendmsg recvmsg readv writev preadv pwritev"
	  " fdatasync msync fcntl fcntl64 flock wait waitpid sem_wait sem_timedwait pthread_join"
	  " pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait __read_chk " },
	{ 0,
	  " memcpy mempcpy memmove memset memcmp bcmp memchr memrchr __memcpy_chk __memset_chk"
	  " strlen strnlen strcmp strncmp strcasecmp strncasecmp strcpy strncpy stpcpy strcat"
	  " strchr strrchr strstr strspn strcspn strdup strndup strtol strtoul strtoll strtoull"
	  " strtod atoi sprintf snprintf vsnprintf __sprintf_chk __snprintf_chk malloc calloc"
	  " realloc free posix_memalign _Zdl* _Zda* __errno_location __tls_get_addr getenv"
	  " getpid time clock_gettime gettimeofday mmap munmap rand random sqrt pow exp log sin"
	  " cos floor ceil fmod pthread_mutex_lock pthread_mutex_unlock __cxa_begin_catch"
	  " pthread_mutex_trylock pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_unlock"
	  " pthread_cond_signal pthread_cond_broadcast sem_post sched_yield ioctl lseek lseek64"
	  " stat fstat lstat stat64 fstat64 unlink rename mkdir madvise mprotect epoll_ctl shutdown"
	  " __cxa_allocate_exception __cxa_free_exception __x86.get_pc_thunk.* " },
};

static bool is_listed(const char *names, const char *name, size_t length)
{
	for (const char *word = names + 1; *word; word = strchr(word, ' ') + 1) {
		size_t listed = strcspn(word, " *");

		if ((word[listed] == '*' ? listed <= length : listed == length) &&
		    strncmp(word, name, listed) == 0)
			return true;
	}
	return false;
}

unsigned int library_function__find(const char *name)
{
	if (!name)
		return 0;
	/* Such as std::__throw_length_error(). */
	if (starts_with(name, "_ZSt") && strstr(name, "__throw_"))
		return CALL_IS_KNOWN | CALL_NEVER_RETURNS | CALL_UNWINDS;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (is_listed(kinds[i].names, name, strcspn(name, "@")))
			return CALL_IS_KNOWN | kinds[i].behaviour;
	return 0;
}
