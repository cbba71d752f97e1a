/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a recording or an archive from a file or a pipe, and unpacks it on the way if it was
 * compressed whole. It borrows the descriptor, the name and the progress bar.
 */
#pragma once

#include "elf/decompress.h"
#include "io/progress.h"

#define INPUT_MAX_UNPACKED (256ULL << 30)

struct compressed_input {
	int fd;
	const char *name;
	struct progress *progress;
	struct decompressor *decompressor; /* NULL for plain bytes */
	struct buf in, out;
	struct cursor rest; /* of ->in */
	bool has_ended;
	u64 file_size, bytes_read, bytes_unpacked;
};

/* @start is what has been read from @fd already. @progress may be NULL. */
void compressed_input__open(struct compressed_input *input, int fd, const char *name,
			    struct cursor start, struct progress *progress);
/* The next block, valid until the next call. Only the last is short, and then they are empty. */
struct error *compressed_input__read(struct compressed_input *input, struct cursor *block);
/* Refuses a decompression bomb: an input that is too small to give @unpacked bytes. */
struct error *compressed_input__check_size(const struct compressed_input *input, u64 unpacked);
void compressed_input__close(struct compressed_input *input);
