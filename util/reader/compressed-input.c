// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/compressed-input.h"

#include "base/bomb.h"
#include "reader/input.h"

void compressed_input__open(struct compressed_input *input, int fd, const char *name,
			    struct cursor start, struct progress *progress)
{
	struct stat st;

	*input = (struct compressed_input){ fd, name, .progress = progress };
	buf__add(&input->in, start.next, start.left);
	if (!fstat(fd, &st) && S_ISREG(st.st_mode))
		input->file_size = st.st_size;
	if (progress && input->file_size)
		progress__start(progress, "Unpacking", input->file_size);
}

struct error *compressed_input__check_size(const struct compressed_input *input, u64 unpacked)
{
	if (unpacked > INPUT_MAX_UNPACKED)
		return error__new("%s unpacks to more than the limit of %llu GiB", input->name,
				  INPUT_MAX_UNPACKED >> 30);
	return bomb__check(input->name, max(input->file_size, input->bytes_read), unpacked,
			   BOMB_RATIO_OF_RECORDINGS);
}

static struct error *refill(struct compressed_input *input)
{
	struct buf *in = &input->in;
	u64 wanted = DECOMPRESS_BLOCK_SIZE - in->len, got;

	TRY(input__read(input->fd, input->name, buf__reserve(in, wanted), wanted, &got));
	input->has_ended = got < wanted;
	input->rest = cursor__of(in->data, in->len + got);
	in->len = 0;
	if (!input->bytes_read)
		input->decompressor = decompressor__new(input->rest, input->name);
	input->bytes_read += input->rest.left;
	if (input->progress)
		progress__add(input->progress, input->rest.left);
	return NULL;
}

struct error *compressed_input__read(struct compressed_input *input, struct cursor *block)
{
	struct buf *out = &input->out;

	out->len = 0;
	do {
		TRY(input->rest.left || input->has_ended ? NULL : refill(input));
		if (!input->decompressor) {
			*block = cursor__take(&input->rest, input->rest.left);
			return NULL;
		}
		TRY(decompressor__read(input->decompressor, &input->rest, out,
				       DECOMPRESS_BLOCK_SIZE));
	} while (out->len < DECOMPRESS_BLOCK_SIZE && !input->has_ended);
	TRY(out->len < DECOMPRESS_BLOCK_SIZE ? decompressor__check_end(input->decompressor) : NULL);
	*block = cursor__of(out->data, out->len);
	return compressed_input__check_size(input, input->bytes_unpacked += out->len);
}

void compressed_input__close(struct compressed_input *input)
{
	if (input->progress)
		progress__end(input->progress);
	decompressor__release(&input->decompressor);
	buf__free(&input->in);
	buf__free(&input->out);
}
