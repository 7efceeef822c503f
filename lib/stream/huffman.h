/* Writing the blocks of RFC 1951, given their literals and matches. */
#ifndef LOGCOL_STREAM_HUFFMAN_H
#define LOGCOL_STREAM_HUFFMAN_H

#include "base/buffer.h"

/* One numbering for both alphabets: bytes, the block's end, lengths, and then distances. */
enum { END_SYMBOL = 256, FIRST_LENGTH = 257, FIRST_DISTANCE = 288, SYMBOLS = 320 };
enum { SHORTEST_MATCH = 3, LONGEST_MATCH = 258, FARTHEST_MATCH = 32768 };

/* An item is a symbol, and above it the value of its extra bits. So a byte is its own item. */
enum { ITEM_SYMBOL_BITS = 16 };

/* The bits below the first few are extra. */
static inline uint32_t
huffman_item(uint32_t first_symbol, uint32_t value, uint32_t leading_bits)
{
	const uint32_t extra =
	    31 - leading_bits - (uint32_t)__builtin_clz(value | 1U << leading_bits);

	return (first_symbol + (extra << leading_bits) + (value >> extra)) |
	    (value & ((1U << extra) - 1)) << ITEM_SYMBOL_BITS;
}

static inline uint32_t
huffman_length(uint32_t length)
{
	return length == LONGEST_MATCH ? FIRST_LENGTH + 28
				       : huffman_item(FIRST_LENGTH, length - SHORTEST_MATCH, 2);
}

static inline uint32_t
huffman_distance(uint32_t distance)
{
	return huffman_item(FIRST_DISTANCE, distance - 1, 1);
}

struct huffman_block {
	struct bytes text;
	const uint32_t *items; /* which give that */
	size_t nitems;
	uint32_t counts[SYMBOLS];
};

/* Set the buffer, and leave the rest zero. */
struct bit_writer {
	struct buffer *out;
	uint64_t bits;
	uint32_t count;
};

/* About how many bits the symbols take in a code made for them, extra bits aside. For under 2^17.
 */
uint32_t huffman_estimate(const uint32_t counts[SYMBOLS]);
/* Stores the text as it is, unless coding saves enough to be worth decoding. */
void huffman_write(struct bit_writer *, struct huffman_block *, bool is_last);

#endif
