/* A column's list of values as bytes that deflate well. */
#ifndef LOGCOL_STREAM_LISTS_H
#define LOGCOL_STREAM_LISTS_H

#include "base/buffer.h"
#include "block/column.h"

/* Streams hold these numbers. */
enum list_encoding {
	LIST_LINES = 0,
	LIST_SORTED = 1, /* less the prefixes that sorted neighbours share */
	LIST_ADDRESSES = 2, /* IPv4 addresses as four bytes */
	LIST_PLANES = 3, /* numbers, byte by byte */
	LIST_DELTAS = 4, /* each number less the one before */
	LIST_IDS = 5, /* texts of one length, each place in as few bits as it needs */
	LIST_ENCODING_COUNT,
};

struct list_codec {
	bool holds_text;
	bool borrows; /* the texts that it decodes may point into the bytes */
	void (*encode)(struct buffer *, struct arena *, const struct values *);
	/* Sets the texts or the numbers, given the count. False if the bytes are damaged. */
	bool (*decode)(struct arena *, struct bytes, struct values *);
	/* May be null. The same, but values that are not needed may be left empty. */
	bool (*decode_some)(struct arena *, struct bytes, struct values *, const bool *needed);
};

extern const struct list_codec list_lines, list_sorted, list_addresses, list_planes, list_deltas,
    list_ids;

static inline const struct list_codec *
list_codec(enum list_encoding encoding)
{
	static const struct list_codec *const codecs[LIST_ENCODING_COUNT] = { &list_lines,
		&list_sorted, &list_addresses, &list_planes, &list_deltas, &list_ids };

	return codecs[encoding];
}

/* True for four numbers from 0 to 255 as inet_ntop spells them, 0.0.0.0 excepted. */
bool list_is_address(struct bytes);

/* Whether texts look like random ids, and whether some part of them changes slowly. */
enum id_kind { IDS_NONE, IDS_WITH_ORDER, IDS_RANDOM };

enum id_kind list_id_kind(const struct values *);

/* Integers of a given width: all the lowest bytes, then all the next, and so on. */
void planes_write(struct buffer *, const uint64_t *, uint32_t count, unsigned width);
void planes_read(const char *from, uint64_t *, uint32_t count, unsigned width);
unsigned planes_width(uint64_t largest);

#endif
