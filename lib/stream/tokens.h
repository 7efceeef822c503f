/*
 * Small integers, one for each row. The first bytes of all come first and the further bytes after
 * them, so that deflate codes the two kinds apart.
 */
#ifndef LOGCOL_STREAM_TOKENS_H
#define LOGCOL_STREAM_TOKENS_H

#include "base/wire.h"

/* First bytes from which one, two or a varint of further bytes follow; and the least such token. */
enum {
	LEAD_OF_TWO = 192,
	LEAD_OF_THREE = 248,
	LEAD_OF_VARINT = 255,
	LEAST_OF_THREE = LEAD_OF_TWO + ((LEAD_OF_THREE - LEAD_OF_TWO) << 8),
	LEAST_OF_VARINT = LEAST_OF_THREE + ((LEAD_OF_VARINT - LEAD_OF_THREE) << 16),
};

struct token_writer {
	uint8_t *lead, *further;
};

/* Follow with buffer_keep at further. */
static inline struct token_writer
tokens_begin(struct buffer *out, size_t count, size_t most_further_bytes)
{
	uint8_t *start = (uint8_t *)buffer_reserve(out, count * (1 + most_further_bytes));

	return (struct token_writer){ start, start + count };
}

static inline void
token_put(struct token_writer *writer, uint64_t token)
{
	if (token < LEAST_OF_THREE) {
		const bool long_one = token >= LEAD_OF_TWO;

		*writer->further = (uint8_t)(token - LEAD_OF_TWO);
		*writer->lead++ =
		    (uint8_t)(long_one ? LEAD_OF_TWO + ((token - LEAD_OF_TWO) >> 8) : token);
		writer->further += long_one;
	} else if (token < LEAST_OF_VARINT) {
		token -= LEAST_OF_THREE;
		*writer->lead++ = (uint8_t)(LEAD_OF_THREE + (token >> 16));
		*writer->further++ = (uint8_t)(token >> 8);
		*writer->further++ = (uint8_t)token;
	} else {
		*writer->lead++ = LEAD_OF_VARINT;
		writer->further = (uint8_t *)varint_put((char *)writer->further, token);
	}
}

/* For tokens that are all below the limit, which is at most LEAST_OF_VARINT. */
void tokens_put_all(struct token_writer *, const uint32_t *tokens, size_t count, uint32_t limit);

/* Each false if the bytes are not whole tokens and no more. They may read past the end. */
[[nodiscard]] bool tokens_read_narrow(struct bytes leads, struct bytes further, uint32_t *tokens);
[[nodiscard]] bool tokens_read_wide(struct bytes, uint32_t count, uint64_t *tokens);

#endif
