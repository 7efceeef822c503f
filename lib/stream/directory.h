/* What a stream says about a block and its columns. logcol-stream(5) has the layout. */
#ifndef LOGCOL_STREAM_DIRECTORY_H
#define LOGCOL_STREAM_DIRECTORY_H

#include "base/wire.h"
#include "block/block.h"
#include "stream/codes.h"
#include "stream/lists.h"
#include "stream/member.h"

/* Records make a packed stream's inflated bytes describe themselves. */
#define RECORD_MAGIC BYTES("\x89LCOL\0\r\n")

enum {
	RECORD_HEADER_BYTES = 14,
	PART_MOST_INLINE_BYTES = 96, /* smaller than this, a member costs more than it saves */
	BLOCK_FLAG_LIVE = 1,
};

/* Some bytes of a block: a member of their own, or, if few, in the directory. */
struct part {
	uint32_t size, member_size, checksum; /* the last two are 0 if it is inline */
	const char *inline_data;
	uint64_t offset; /* from the end of the directory; not stored */
};

/* How one column of a packed block is stored. */
struct layout {
	struct values values; /* only form, distinct, scale, digits and count */
	enum list_encoding list_encoding;
	enum codes_encoding codes_encoding;
	uint32_t parent; /* its place in the block, for CODES_PREDICTED */
	struct part list, codes[CODES_PIECES];
	struct part counts; /* of each value's rows, as tokens; may be left empty */
};

void record_add(struct buffer *, enum member_kind, struct bytes body);
/* The size of the record that starts with these RECORD_HEADER_BYTES, or 0 if none does. */
size_t record_size(struct bytes start);
[[nodiscard]] bool record_parse(
    struct bytes whole, enum member_kind *, struct bytes *body, struct error *);

/* False under LOGCOL_NO_SKIP, so that tests can compare answers with and without them. */
bool directory_uses_summaries(void);

/* The rows and flags, which begin both a directory and the note of a member of lines. */
void directory_add_rows(struct buffer *, uint32_t rows, bool live);
void directory_read_rows(struct wire *, struct block *);
/* A summary whose form is not text. It is added as a string, and read from that string's bytes. */
void directory_add_range(struct buffer *, const struct summary *);
[[nodiscard]] bool directory_read_range(struct bytes, struct summary *);
/* The name, the type and the summaries. Reading appends the column to the block. */
void directory_add_column(struct buffer *, const struct column *);
struct column *directory_read_column(struct wire *, struct block *);
void directory_add_layout(struct buffer *, const struct layout *);
void directory_read_layout(struct wire *, struct layout *, uint32_t rows);
void directory_add_part(struct buffer *, const struct part *);
void directory_read_part(struct wire *, struct part *);

#endif
