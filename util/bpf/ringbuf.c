// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/ringbuf.h"

#include <sys/mman.h>
#include <unistd.h>

#include "bpf/load.h"

#define BUSY_WAIT_US 50

static void *map(int fd, size_t size, int protection, off_t offset)
{
	void *start = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	return start == MAP_FAILED ? NULL : start;
}

struct error *ringbuf__open(struct ringbuf *ring, size_t size)
{
	AUTO_VEC int_vec fds = {}; /* the ring closes its own */
	int page = getpagesize();

	TRY(bpf__create_map(
		(struct map_shape){ "kperf_values", BPF_MAP_TYPE_RINGBUF, .entries = size }, &fds,
		&ring->fd));
	ring->size = size;
	ring->consumed = map(ring->fd, page, PROT_READ | PROT_WRITE, 0);
	ring->produced = map(ring->fd, page + 2 * size, PROT_READ, page);
	return ring->consumed && ring->produced ? NULL :
						  error__system("cannot map a BPF ring buffer");
}

void ringbuf__drain(struct ringbuf *ring, struct buf *out)
{
	const char *data = (const char *)ring->produced + getpagesize();
	u64 at = *ring->consumed, end = __atomic_load_n(ring->produced, __ATOMIC_ACQUIRE);

	while (at < end) {
		const char *record = data + (at & (ring->size - 1));
		u32 length = __atomic_load_n((const u32 *)record, __ATOMIC_ACQUIRE);

		if (length & BPF_RINGBUF_BUSY_BIT) {
			usleep(BUSY_WAIT_US);
			continue;
		}
		buf__add(out, record + BPF_RINGBUF_HDR_SZ, length);
		buf__fill(out, 0, -length % 8);
		at += BPF_RINGBUF_HDR_SZ + length + -length % 8;
	}
	__atomic_store_n(ring->consumed, at, __ATOMIC_RELEASE);
}

void ringbuf__close(struct ringbuf *ring)
{
	if (ring->consumed)
		munmap(ring->consumed, getpagesize());
	if (ring->produced)
		munmap((void *)ring->produced, getpagesize() + 2 * ring->size);
	if (ring->size)
		close(ring->fd);
}
