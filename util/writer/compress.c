// SPDX-License-Identifier: GPL-2.0-or-later
#include "writer/compress.h"

#include <zstd.h>

#include "data/format.h"

/* Input bytes that always fit in one COMPRESSED record, even if they are incompressible. */
#define CHUNK 60000
#define METHOD_ZSTD 1
/* perf decompresses each record into a buffer of the size that FEATURE_COMPRESSED states. */
#define READER_BUFFER (256 << 10)

struct error *compressor__add(struct compressor *compressor, int level, const struct buf *records,
			      struct buf *out)
{
	if (!compressor->context) {
		compressor->context = ZSTD_createCCtx();
		if (!compressor->context)
			out_of_memory();
		ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel, level);
	}
	for (size_t done = 0; done < records->len; done += CHUNK) {
		struct perf_event_header header = { .type = RECORD_COMPRESSED };
		ZSTD_inBuffer input = { records->data + done, min(records->len - done, CHUNK), 0 };
		ZSTD_outBuffer output = { buf__reserve(out, UINT16_MAX), UINT16_MAX,
					  sizeof(header) };
		size_t left =
			ZSTD_compressStream2(compressor->context, &output, &input, ZSTD_e_flush);

		if (left)
			return error__new("cannot compress the records: %s",
					  ZSTD_getErrorName(left));
		header.size = output.pos;
		memcpy(output.dst, &header, sizeof(header));
		out->len += output.pos;
		compressor->bytes_in += input.size;
		compressor->bytes_out += output.pos;
	}
	return NULL;
}

void compressor__describe(const struct compressor *compressor, int level, struct buf *feature)
{
	u32 fields[] = { 0, METHOD_ZSTD, level, compressor->bytes_in / (compressor->bytes_out ?: 1),
			 READER_BUFFER };

	feature->len = 0;
	buf__add(feature, fields, sizeof(fields));
}

void compressor__free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->context);
	*compressor = (struct compressor){};
}
