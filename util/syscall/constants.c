// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/constants.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* glibc 2.31 lacks these. */
#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif
#ifndef GRND_INSECURE
#define GRND_INSECURE 4
#endif

#define SOCKET_TYPE_MASK 0xf
/* The C library has it as 0, but F_GETFL returns the kernel's bit. */
#ifdef __aarch64__
#define KERNEL_O_LARGEFILE 0400000
#else
#define KERNEL_O_LARGEFILE 0100000
#endif

/* clang-format off */
#define FLAG(prefix, name) { #name, (u32)prefix##name, (u32)prefix##name }
#define VALUE(prefix, name) { #name, prefix##name, UINT64_MAX }
#define FIELD(prefix, name, mask) { #name, prefix##name, (u32)(mask) }

const struct constant open_flags[] = {
	FIELD(O_, RDONLY, O_ACCMODE), FIELD(O_, WRONLY, O_ACCMODE), FIELD(O_, RDWR, O_ACCMODE),
	FLAG(O_, CREAT), FLAG(O_, EXCL), FLAG(O_, NOCTTY), FLAG(O_, TRUNC), FLAG(O_, APPEND),
	FLAG(O_, NONBLOCK), FLAG(O_, SYNC), FLAG(O_, DSYNC), FLAG(O_, ASYNC), FLAG(O_, DIRECT),
	FLAG(O_, TMPFILE), FLAG(O_, DIRECTORY), FLAG(O_, NOFOLLOW), FLAG(O_, NOATIME),
	FLAG(KERNEL_O_, LARGEFILE), FLAG(O_, PATH), FLAG(O_, CLOEXEC), {},
};
const struct constant descriptor_flags[] = {
	FLAG(O_, CLOEXEC), FLAG(O_, NONBLOCK), FLAG(O_, DIRECT), {},
};
const struct constant at_flags[] = {
	FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, SYMLINK_FOLLOW), FLAG(AT_, NO_AUTOMOUNT),
	FLAG(AT_, EMPTY_PATH), {},
};
const struct constant unlink_flags[] = { FLAG(AT_, REMOVEDIR), {} };
const struct constant access_flags[] = {
	FLAG(AT_, EACCESS), FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, EMPTY_PATH), {},
};
const struct constant access_modes[] = {
	{ "F", F_OK, UINT64_MAX }, { "R", R_OK, R_OK }, { "W", W_OK, W_OK }, { "X", X_OK, X_OK },
	{},
};
const struct constant statx_flags[] = {
	FLAG(AT_, SYMLINK_NOFOLLOW), FLAG(AT_, NO_AUTOMOUNT), FLAG(AT_, EMPTY_PATH),
	FLAG(AT_, STATX_FORCE_SYNC), FLAG(AT_, STATX_DONT_SYNC), {},
};
const struct constant statx_masks[] = {
	FLAG(STATX_, BASIC_STATS), FLAG(STATX_, TYPE), FLAG(STATX_, MODE), FLAG(STATX_, NLINK),
	FLAG(STATX_, UID), FLAG(STATX_, GID), FLAG(STATX_, ATIME), FLAG(STATX_, MTIME),
	FLAG(STATX_, CTIME), FLAG(STATX_, INO), FLAG(STATX_, SIZE), FLAG(STATX_, BLOCKS),
	FLAG(STATX_, BTIME), {},
};
const struct constant rename_flags[] = {
	FLAG(RENAME_, NOREPLACE), FLAG(RENAME_, EXCHANGE), FLAG(RENAME_, WHITEOUT), {},
};
const struct constant seek_origins[] = {
	VALUE(SEEK_, SET), VALUE(SEEK_, CUR), VALUE(SEEK_, END), VALUE(SEEK_, DATA),
	VALUE(SEEK_, HOLE), {},
};
const struct constant fcntl_commands[] = {
	VALUE(F_, DUPFD), VALUE(F_, GETFD), VALUE(F_, SETFD), VALUE(F_, GETFL), VALUE(F_, SETFL),
	VALUE(F_, GETLK), VALUE(F_, SETLK), VALUE(F_, SETLKW), VALUE(F_, SETOWN), VALUE(F_, GETOWN),
	VALUE(F_, SETSIG), VALUE(F_, GETSIG), VALUE(F_, OFD_GETLK), VALUE(F_, OFD_SETLK),
	VALUE(F_, OFD_SETLKW), VALUE(F_, SETLEASE), VALUE(F_, GETLEASE), VALUE(F_, NOTIFY),
	VALUE(F_, DUPFD_CLOEXEC), VALUE(F_, SETPIPE_SZ), VALUE(F_, GETPIPE_SZ),
	VALUE(F_, ADD_SEALS), VALUE(F_, GET_SEALS), {},
};
const struct constant flock_operations[] = {
	FLAG(LOCK_, SH), FLAG(LOCK_, EX), FLAG(LOCK_, UN), FLAG(LOCK_, NB), {},
};
const struct constant file_advice[] = {
	VALUE(POSIX_FADV_, NORMAL), VALUE(POSIX_FADV_, RANDOM), VALUE(POSIX_FADV_, SEQUENTIAL),
	VALUE(POSIX_FADV_, WILLNEED), VALUE(POSIX_FADV_, DONTNEED), VALUE(POSIX_FADV_, NOREUSE), {},
};
const struct constant ioctl_commands[] = {
	VALUE(, TCGETS), VALUE(, TCSETS), VALUE(, TCSETSW), VALUE(, TCSETSF), VALUE(, TCFLSH),
	VALUE(, TIOCSCTTY), VALUE(, TIOCGPGRP), VALUE(, TIOCSPGRP), VALUE(, TIOCGWINSZ),
	VALUE(, TIOCSWINSZ), VALUE(, TIOCGPTN), VALUE(, FIONREAD), VALUE(, FIONBIO),
	VALUE(, FIOASYNC), VALUE(, FIOCLEX), VALUE(, FIONCLEX), VALUE(, SIOCGIFCONF),
	VALUE(, SIOCGIFFLAGS), VALUE(, SIOCGIFINDEX), {},
};
const struct constant close_range_flags[] = {
	FLAG(CLOSE_RANGE_, UNSHARE), FLAG(CLOSE_RANGE_, CLOEXEC), {},
};
const struct constant mount_flags[] = {
	FLAG(MS_, RDONLY), FLAG(MS_, NOSUID), FLAG(MS_, NODEV), FLAG(MS_, NOEXEC),
	FLAG(MS_, SYNCHRONOUS), FLAG(MS_, REMOUNT), FLAG(MS_, NOATIME), FLAG(MS_, NODIRATIME),
	FLAG(MS_, BIND), FLAG(MS_, MOVE), FLAG(MS_, REC), FLAG(MS_, SILENT), FLAG(MS_, UNBINDABLE),
	FLAG(MS_, PRIVATE), FLAG(MS_, SLAVE), FLAG(MS_, SHARED), FLAG(MS_, RELATIME), {},
};
const struct constant protections[] = {
	VALUE(PROT_, NONE), FLAG(PROT_, READ), FLAG(PROT_, WRITE), FLAG(PROT_, EXEC),
	FLAG(PROT_, GROWSDOWN), FLAG(PROT_, GROWSUP), {},
};
const struct constant map_flags[] = {
	FIELD(MAP_, SHARED, MAP_TYPE), FIELD(MAP_, PRIVATE, MAP_TYPE),
	FIELD(MAP_, SHARED_VALIDATE, MAP_TYPE), FLAG(MAP_, FIXED), FLAG(MAP_, ANONYMOUS),
	FLAG(MAP_, GROWSDOWN), FLAG(MAP_, DENYWRITE), FLAG(MAP_, EXECUTABLE), FLAG(MAP_, LOCKED),
	FLAG(MAP_, NORESERVE), FLAG(MAP_, POPULATE), FLAG(MAP_, NONBLOCK), FLAG(MAP_, STACK),
	FLAG(MAP_, HUGETLB), FLAG(MAP_, SYNC), FLAG(MAP_, FIXED_NOREPLACE), {},
};
const struct constant remap_flags[] = {
	FLAG(MREMAP_, MAYMOVE), FLAG(MREMAP_, FIXED), FLAG(MREMAP_, DONTUNMAP), {},
};
const struct constant sync_flags[] = {
	FLAG(MS_, ASYNC), FLAG(MS_, INVALIDATE), FLAG(MS_, SYNC), {},
};
const struct constant memory_advice[] = {
	VALUE(MADV_, NORMAL), VALUE(MADV_, RANDOM), VALUE(MADV_, SEQUENTIAL),
	VALUE(MADV_, WILLNEED), VALUE(MADV_, DONTNEED), VALUE(MADV_, FREE), VALUE(MADV_, REMOVE),
	VALUE(MADV_, DONTFORK), VALUE(MADV_, DOFORK), VALUE(MADV_, MERGEABLE),
	VALUE(MADV_, UNMERGEABLE), VALUE(MADV_, HUGEPAGE), VALUE(MADV_, NOHUGEPAGE),
	VALUE(MADV_, DONTDUMP), VALUE(MADV_, DODUMP), VALUE(MADV_, WIPEONFORK),
	VALUE(MADV_, KEEPONFORK), VALUE(MADV_, COLD), VALUE(MADV_, PAGEOUT), {},
};
const struct constant memfd_flags[] = {
	FLAG(MFD_, CLOEXEC), FLAG(MFD_, ALLOW_SEALING), FLAG(MFD_, HUGETLB), {},
};
const struct constant clone_flags[] = {
	FLAG(CLONE_, VM), FLAG(CLONE_, FS), FLAG(CLONE_, FILES), FLAG(CLONE_, SIGHAND),
	FLAG(CLONE_, PIDFD), FLAG(CLONE_, PTRACE), FLAG(CLONE_, VFORK), FLAG(CLONE_, PARENT),
	FLAG(CLONE_, THREAD), FLAG(CLONE_, NEWNS), FLAG(CLONE_, SYSVSEM), FLAG(CLONE_, SETTLS),
	FLAG(CLONE_, PARENT_SETTID), FLAG(CLONE_, CHILD_CLEARTID), FLAG(CLONE_, UNTRACED),
	FLAG(CLONE_, CHILD_SETTID), FLAG(CLONE_, NEWCGROUP), FLAG(CLONE_, NEWUTS),
	FLAG(CLONE_, NEWIPC), FLAG(CLONE_, NEWUSER), FLAG(CLONE_, NEWPID), FLAG(CLONE_, NEWNET),
	FLAG(CLONE_, IO), FIELD(, SIGCHLD, CSIGNAL), {},
};
const struct constant wait_options[] = {
	FLAG(W, NOHANG), FLAG(W, UNTRACED), FLAG(W, EXITED), FLAG(W, CONTINUED), FLAG(W, NOWAIT),
	FLAG(__W, ALL), FLAG(__W, NOTHREAD), {},
};
const struct constant wait_kinds[] = { VALUE(P_, ALL), VALUE(P_, PID), VALUE(P_, PGID), {} };
const struct constant mask_changes[] = {
	VALUE(SIG_, BLOCK), VALUE(SIG_, UNBLOCK), VALUE(SIG_, SETMASK), {},
};
const struct constant resources[] = {
	VALUE(RLIMIT_, CPU), VALUE(RLIMIT_, FSIZE), VALUE(RLIMIT_, DATA), VALUE(RLIMIT_, STACK),
	VALUE(RLIMIT_, CORE), VALUE(RLIMIT_, RSS), VALUE(RLIMIT_, NPROC), VALUE(RLIMIT_, NOFILE),
	VALUE(RLIMIT_, MEMLOCK), VALUE(RLIMIT_, AS), VALUE(RLIMIT_, LOCKS),
	VALUE(RLIMIT_, SIGPENDING), VALUE(RLIMIT_, MSGQUEUE), VALUE(RLIMIT_, NICE),
	VALUE(RLIMIT_, RTPRIO), VALUE(RLIMIT_, RTTIME), {},
};
const struct constant prctl_options[] = {
	VALUE(PR_, SET_PDEATHSIG), VALUE(PR_, GET_DUMPABLE), VALUE(PR_, SET_DUMPABLE),
	VALUE(PR_, SET_KEEPCAPS), VALUE(PR_, SET_NAME), VALUE(PR_, GET_NAME),
	VALUE(PR_, GET_SECCOMP), VALUE(PR_, SET_SECCOMP), VALUE(PR_, CAPBSET_READ),
	VALUE(PR_, CAPBSET_DROP), VALUE(PR_, SET_TIMERSLACK), VALUE(PR_, SET_CHILD_SUBREAPER),
	VALUE(PR_, SET_NO_NEW_PRIVS), VALUE(PR_, CAP_AMBIENT), {},
};
const struct constant futex_operations[] = {
	FIELD(FUTEX_, WAIT, FUTEX_CMD_MASK), FIELD(FUTEX_, WAKE, FUTEX_CMD_MASK),
	FIELD(FUTEX_, REQUEUE, FUTEX_CMD_MASK), FIELD(FUTEX_, CMP_REQUEUE, FUTEX_CMD_MASK),
	FIELD(FUTEX_, WAKE_OP, FUTEX_CMD_MASK), FIELD(FUTEX_, LOCK_PI, FUTEX_CMD_MASK),
	FIELD(FUTEX_, UNLOCK_PI, FUTEX_CMD_MASK), FIELD(FUTEX_, TRYLOCK_PI, FUTEX_CMD_MASK),
	FIELD(FUTEX_, WAIT_BITSET, FUTEX_CMD_MASK), FIELD(FUTEX_, WAKE_BITSET, FUTEX_CMD_MASK),
	FIELD(FUTEX_, WAIT_REQUEUE_PI, FUTEX_CMD_MASK),
	FIELD(FUTEX_, CMP_REQUEUE_PI, FUTEX_CMD_MASK), FLAG(FUTEX_, PRIVATE_FLAG),
	FLAG(FUTEX_, CLOCK_REALTIME), {},
};
const struct constant clocks[] = {
	VALUE(CLOCK_, REALTIME), VALUE(CLOCK_, MONOTONIC), VALUE(CLOCK_, PROCESS_CPUTIME_ID),
	VALUE(CLOCK_, THREAD_CPUTIME_ID), VALUE(CLOCK_, MONOTONIC_RAW),
	VALUE(CLOCK_, REALTIME_COARSE), VALUE(CLOCK_, MONOTONIC_COARSE), VALUE(CLOCK_, BOOTTIME),
	VALUE(CLOCK_, TAI), {},
};
const struct constant timer_flags[] = { FLAG(TIMER_, ABSTIME), {} };
const struct constant random_flags[] = {
	FLAG(GRND_, NONBLOCK), FLAG(GRND_, RANDOM), FLAG(GRND_, INSECURE), {},
};
const struct constant address_families[] = {
	VALUE(AF_, UNSPEC), VALUE(AF_, LOCAL), VALUE(AF_, INET), VALUE(AF_, INET6),
	VALUE(AF_, NETLINK), VALUE(AF_, PACKET), VALUE(AF_, CAN), VALUE(AF_, BLUETOOTH),
	VALUE(AF_, ALG), VALUE(AF_, VSOCK), VALUE(AF_, XDP), {},
};
const struct constant socket_types[] = {
	FIELD(SOCK_, STREAM, SOCKET_TYPE_MASK), FIELD(SOCK_, DGRAM, SOCKET_TYPE_MASK),
	FIELD(SOCK_, RAW, SOCKET_TYPE_MASK), FIELD(SOCK_, SEQPACKET, SOCKET_TYPE_MASK),
	FLAG(SOCK_, CLOEXEC), FLAG(SOCK_, NONBLOCK), {},
};
const struct constant socket_levels[] = {
	VALUE(SOL_, SOCKET), VALUE(SOL_, IP), VALUE(SOL_, IPV6), VALUE(SOL_, PACKET),
	VALUE(SOL_, NETLINK), VALUE(IPPROTO_, TCP), VALUE(IPPROTO_, UDP), {},
};
const struct constant message_flags[] = {
	FLAG(MSG_, OOB), FLAG(MSG_, PEEK), FLAG(MSG_, DONTROUTE), FLAG(MSG_, CTRUNC),
	FLAG(MSG_, TRUNC), FLAG(MSG_, DONTWAIT), FLAG(MSG_, EOR), FLAG(MSG_, WAITALL),
	FLAG(MSG_, CONFIRM), FLAG(MSG_, ERRQUEUE), FLAG(MSG_, NOSIGNAL), FLAG(MSG_, MORE),
	FLAG(MSG_, WAITFORONE), FLAG(MSG_, ZEROCOPY), FLAG(MSG_, FASTOPEN),
	FLAG(MSG_, CMSG_CLOEXEC), {},
};
const struct constant shutdown_sides[] = {
	VALUE(SHUT_, RD), VALUE(SHUT_, WR), VALUE(SHUT_, RDWR), {},
};
const struct constant epoll_operations[] = {
	VALUE(EPOLL_CTL_, ADD), VALUE(EPOLL_CTL_, DEL), VALUE(EPOLL_CTL_, MOD), {},
};
const struct constant fcntl_descriptor_flags[] = { FLAG(FD_, CLOEXEC), {} };
static const struct constant socket_options[] = {
	VALUE(SO_, REUSEADDR), VALUE(SO_, TYPE), VALUE(SO_, ERROR), VALUE(SO_, BROADCAST),
	VALUE(SO_, SNDBUF), VALUE(SO_, RCVBUF), VALUE(SO_, KEEPALIVE), VALUE(SO_, PRIORITY),
	VALUE(SO_, LINGER), VALUE(SO_, REUSEPORT), VALUE(SO_, PASSCRED), VALUE(SO_, PEERCRED),
	VALUE(SO_, RCVTIMEO), VALUE(SO_, SNDTIMEO), VALUE(SO_, BINDTODEVICE), VALUE(SO_, MARK),
	VALUE(SO_, ATTACH_FILTER), VALUE(SO_, TIMESTAMP), VALUE(SO_, ACCEPTCONN),
	VALUE(SO_, PROTOCOL), VALUE(SO_, DOMAIN), VALUE(SO_, BUSY_POLL), VALUE(SO_, ZEROCOPY), {},
};
static const struct constant tcp_options[] = {
	VALUE(TCP_, NODELAY), VALUE(TCP_, MAXSEG), VALUE(TCP_, CORK), VALUE(TCP_, KEEPIDLE),
	VALUE(TCP_, KEEPINTVL), VALUE(TCP_, KEEPCNT), VALUE(TCP_, DEFER_ACCEPT), VALUE(TCP_, INFO),
	VALUE(TCP_, QUICKACK), VALUE(TCP_, CONGESTION), VALUE(TCP_, USER_TIMEOUT),
	VALUE(TCP_, FASTOPEN), VALUE(TCP_, NOTSENT_LOWAT), {},
};
static const struct constant ip_options[] = {
	VALUE(IP_, TOS), VALUE(IP_, TTL), VALUE(IP_, PKTINFO), VALUE(IP_, MTU_DISCOVER),
	VALUE(IP_, RECVERR), VALUE(IP_, FREEBIND), VALUE(IP_, TRANSPARENT),
	VALUE(IP_, ADD_MEMBERSHIP), VALUE(IP_, DROP_MEMBERSHIP), {},
};
static const struct constant ipv6_options[] = {
	VALUE(IPV6_, V6ONLY), VALUE(IPV6_, RECVERR), VALUE(IPV6_, RECVPKTINFO),
	VALUE(IPV6_, TCLASS), VALUE(IPV6_, JOIN_GROUP), VALUE(IPV6_, LEAVE_GROUP), {},
};
/* clang-format on */

const struct constant *socket_options__of(int level)
{
	switch (level) {
	case SOL_SOCKET:
		return socket_options;
	case IPPROTO_TCP:
		return tcp_options;
	case SOL_IP:
		return ip_options;
	case SOL_IPV6:
		return ipv6_options;
	}
	return NULL;
}

void constants__print(const struct constant *constants, u64 value, struct buf *out)
{
	size_t start = out->len;
	u64 named = 0;

	for (const struct constant *constant = constants; constant->name; constant++) {
		if ((value & constant->mask) != constant->value || constant->mask & named)
			continue;
		buf__puts(out, out->len > start ? "|" : "");
		buf__puts(out, constant->name);
		named |= constant->mask;
	}
	value &= ~named;
	if (!value && out->len > start)
		return;
	buf__puts(out, out->len > start ? "|" : "");
	buf__puts(out, value > 9 ? "0x" : "");
	buf__hex(out, value, 0);
}

/* clang-format off */
#define NAMED(number) [number] = #number
static const char *const signal_names[] = {
	NAMED(SIGHUP), NAMED(SIGINT), NAMED(SIGQUIT), NAMED(SIGILL), NAMED(SIGTRAP), NAMED(SIGABRT),
	NAMED(SIGBUS), NAMED(SIGFPE), NAMED(SIGKILL), NAMED(SIGUSR1), NAMED(SIGSEGV),
	NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGSTKFLT),
	NAMED(SIGCHLD), NAMED(SIGCONT), NAMED(SIGSTOP), NAMED(SIGTSTP), NAMED(SIGTTIN),
	NAMED(SIGTTOU), NAMED(SIGURG), NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGVTALRM),
	NAMED(SIGPROF), NAMED(SIGWINCH), NAMED(SIGPOLL), NAMED(SIGPWR), NAMED(SIGSYS),
};
/* clang-format on */

void signal__print(int number, struct buf *out)
{
	const char *name = (size_t)number < ARRAY_SIZE(signal_names) ? signal_names[number] : NULL;

	if (name)
		buf__puts(out, name);
	else
		buf__decimal(out, number, 0, ' ');
}
