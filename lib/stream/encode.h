/* Blocks as the members of a stream. Each appends to a buffer; columns must be loaded. */
#ifndef LOGCOL_STREAM_ENCODE_H
#define LOGCOL_STREAM_ENCODE_H

#include "block/block.h"
#include "stream/member.h"

void encode_packed(struct buffer *, struct block *, int level);
/* One column as plain lines. It need not be one of the block's, nor have as many rows. */
void encode_lines(struct buffer *, struct block *, const struct column *, uint32_t rows, int level);
/* rows counts all since the start marker. */
void encode_end(struct buffer *, uint64_t rows, bool packed);

#endif
