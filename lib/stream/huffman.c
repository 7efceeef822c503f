#include "stream/huffman.h"

#include "base/sort.h"

enum { LONGEST_CODE = 15, MOST_STORED = 65535 };
/* The lengths of the codes are coded too. */
enum { REPEAT = 16, FEW_ZEROS = 17, MANY_ZEROS = 18, HEADER_SYMBOLS = 19, LONGEST_HEADER_CODE = 7 };

struct code {
	uint16_t bits;
	uint8_t length, with_extra;
};

enum { LOG_UNIT = 1024 };

/* A float's exponent is the whole part, and a parabola through its fraction is within 0.01. */
static inline uint32_t
rough_log2(uint32_t count)
{
	const float number = (float)(int32_t)count;
	uint32_t bits;

	memcpy(&bits, &number, sizeof(bits));
	const uint16_t fraction = bits >> 13 & (LOG_UNIT - 1);
	return (bits >> 13) - 127 * LOG_UNIT +
	    ((uint32_t)(fraction * (LOG_UNIT - fraction)) * 11 >> 15);
}

uint32_t
huffman_estimate(const uint32_t counts[SYMBOLS])
{
	uint32_t total = 0, sum = 0;

	for (size_t i = 0; i < SYMBOLS; i++) {
		total += counts[i];
		sum += counts[i] * rough_log2(counts[i]);
	}
	return (total * rough_log2(total) - sum) / LOG_UNIT;
}

/* Huffman's way, with the leaves in order and no weight below the floor. Gives the longest. */
static uint32_t
set_lengths(const struct sort_entry *leaves, size_t count, uint32_t floor, struct code *codes)
{
	uint32_t weights[2 * SYMBOLS] = { 0 };
	uint16_t above[2 * SYMBOLS] = { 0 }; /* each one's parent, and later its depth */
	size_t leaf = 0, node = count, end = count;

	for (size_t i = 0; i < count; i++)
		weights[i] = MAX((uint32_t)leaves[i].key, floor);
	for (; end < 2 * count - 1; end++) {
		for (int child = 0; child < 2; child++) {
			const size_t least =
			    leaf < count && (node == end || weights[leaf] <= weights[node])
			    ? leaf++
			    : node++;

			weights[end] += weights[least];
			above[least] = (uint16_t)end;
		}
	}
	for (end--; end-- > 0;)
		above[end] = (uint16_t)(above[above[end]] + 1);
	for (size_t i = 0; i < count; i++)
		codes[leaves[i].index].length = (uint8_t)above[i];
	return above[0];
}

static uint16_t
reversed(uint32_t bits)
{
	bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
	bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
	return __builtin_bswap16((uint16_t)((bits & 0x0f0f) << 4 | (bits >> 4 & 0x0f0f)));
}

static void
make_codes(const uint32_t *counts, uint32_t nsymbols, uint32_t longest, struct code *codes)
{
	struct sort_entry leaves[SYMBOLS], spare[SYMBOLS];
	uint32_t count = 0, total = 0, next[LONGEST_CODE + 2] = { 0 };

	/* Some readers want two codes at least. */
	for (uint32_t symbol = nsymbols; symbol-- > 0; total += counts[symbol])
		if (counts[symbol] > 0 || symbol + count < 2)
			leaves[count++] =
			    (struct sort_entry){ .key = counts[symbol], .index = symbol };
	sort_entries(leaves, spare, count);
	for (uint32_t floor = (total >> longest) + 1;
	     set_lengths(leaves, count, floor, codes) > longest;)
		floor *= 2;
	/* Codes stand at the top of 16 bits here. */
	for (uint32_t symbol = 0; symbol < nsymbols; symbol++)
		if (codes[symbol].length > 0)
			next[codes[symbol].length + 1] += 0x10000U >> codes[symbol].length;
	for (size_t length = 1; length <= LONGEST_CODE; length++)
		next[length + 1] += next[length];
	for (struct code *code = codes; code < codes + nsymbols; code++) {
		code->bits = reversed(next[code->length]);
		code->with_extra += code->length;
		next[code->length] += 0x10000U >> code->length;
	}
}

static uint64_t
count_bits(const uint32_t *counts, const struct code *codes, size_t nsymbols)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < nsymbols; i++)
		bits += (uint64_t)counts[i] * codes[i].with_extra;
	return bits;
}

/* At most 56 bits. */
static inline char *
put_bits(struct bit_writer *writer, char *to, uint64_t bits, uint32_t count)
{
	const uint64_t all = writer->bits | bits << writer->count, stored = htole64(all);

	count += writer->count;
	memcpy(to, &stored, sizeof(stored));
	writer->bits = all >> (count & 56);
	writer->count = count % 8;
	return to + count / 8;
}

static void
add_bits(struct bit_writer *writer, uint64_t bits, uint32_t count)
{
	buffer_keep(writer->out, put_bits(writer, buffer_reserve(writer->out, 8), bits, count));
}

static inline uint64_t
bits_of(const struct code *code, uint32_t item)
{
	return code->bits | (uint64_t)(item >> ITEM_SYMBOL_BITS) << code->length;
}

static void
add_items(struct bit_writer *shared, const uint32_t *items, size_t count, const struct code *codes)
{
	struct bit_writer writer = *shared;
	char *to = buffer_reserve(writer.out, 4 * count);
	size_t i = 0;

	/* A store whose place depends on loads can hold up all later loads, so they come first. */
	for (; i + 4 <= count; i += 4) {
		const struct code *a = &codes[(uint16_t)items[i]],
				  *b = &codes[(uint16_t)items[i + 1]],
				  *c = &codes[(uint16_t)items[i + 2]],
				  *d = &codes[(uint16_t)items[i + 3]];
		const uint64_t first =
		    bits_of(a, items[i]) | bits_of(b, items[i + 1]) << a->with_extra;
		const uint64_t second =
		    bits_of(c, items[i + 2]) | bits_of(d, items[i + 3]) << c->with_extra;
		const uint32_t nfirst = a->with_extra + b->with_extra,
			       nsecond = c->with_extra + d->with_extra;

		to = put_bits(&writer, put_bits(&writer, to, first, nfirst), second, nsecond);
	}
	for (; i < count; i++) {
		const struct code *code = &codes[(uint16_t)items[i]];

		to = put_bits(&writer, to, bits_of(code, items[i]), code->with_extra);
	}
	buffer_keep(writer.out, to);
	*shared = writer;
}

struct header {
	uint32_t nlengths, ndistances, nitems, items[SYMBOLS], counts[HEADER_SYMBOLS];
	struct code codes[HEADER_SYMBOLS];
};

static void
make_header(struct header *header, const struct code *codes)
{
	uint8_t lengths[SYMBOLS];
	uint32_t count = 0;

	*header = (struct header){ FIRST_DISTANCE, SYMBOLS - FIRST_DISTANCE,
		.codes[REPEAT].with_extra = 2, .codes[FEW_ZEROS].with_extra = 3,
		.codes[MANY_ZEROS].with_extra = 7 };
	while (codes[header->nlengths - 1].length == 0)
		header->nlengths--;
	while (codes[FIRST_DISTANCE + header->ndistances - 1].length == 0)
		header->ndistances--;
	for (uint32_t i = 0; i < FIRST_DISTANCE + header->ndistances; i++)
		if (i < header->nlengths || i >= FIRST_DISTANCE)
			lengths[count++] = codes[i].length;
	for (uint32_t i = 0, run; i < count; i += run) {
		const bool is_zero = lengths[i] == 0;
		const uint32_t most = is_zero ? 138 : i > 0 && lengths[i] == lengths[i - 1] ? 6 : 1;

		for (run = 1; run < most && i + run < count && lengths[i + run] == lengths[i];)
			run++;
		run = run < 3 ? 1 : run;
		const uint32_t item = run == 1 ? lengths[i]
		    : run > 10                 ? MANY_ZEROS | (run - 11) << ITEM_SYMBOL_BITS
			       : (is_zero ? FEW_ZEROS : REPEAT) | (run - 3) << ITEM_SYMBOL_BITS;
		header->items[header->nitems++] = item;
		header->counts[(uint16_t)item]++;
	}
	make_codes(header->counts, HEADER_SYMBOLS, LONGEST_HEADER_CODE, header->codes);
}

static void
add_header(struct bit_writer *writer, const struct header *header, bool is_last)
{
	enum { DYNAMIC = 2 };
	static const uint8_t order[HEADER_SYMBOLS] = { 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12,
		3, 13, 2, 14, 1, 15 };
	uint32_t count = HEADER_SYMBOLS;

	while (header->codes[order[count - 1]].length == 0)
		count--;
	add_bits(writer,
	    is_last | DYNAMIC << 1 | (header->nlengths - FIRST_LENGTH) << 3 |
		(header->ndistances - 1) << 8 | (count - 4) << 13,
	    17);
	for (size_t i = 0; i < count; i++)
		add_bits(writer, header->codes[order[i]].length, 3);
	add_items(writer, header->items, header->nitems, header->codes);
}

static void
add_stored(struct bit_writer *writer, struct bytes text, bool is_last)
{
	do {
		const size_t size = MIN(text.size, MOST_STORED);

		add_bits(writer, is_last && size == text.size, 3 + (5 - writer->count) % 8);
		add_bits(writer, size | (size ^ MOST_STORED) << 16, 32);
		buffer_add(writer->out, (struct bytes){ text.data, size });
		text = bytes_after(text, size);
	} while (text.size > 0);
}

void
huffman_write(struct bit_writer *writer, struct huffman_block *block, bool is_last)
{
	struct code codes[SYMBOLS] = { 0 };
	struct header header;

	for (uint32_t i = 4; i < 28; i++)
		codes[FIRST_LENGTH + i].with_extra = (uint8_t)(i / 4 - 1);
	for (uint32_t i = 2; i < 30; i++)
		codes[FIRST_DISTANCE + i].with_extra = (uint8_t)(i / 2 - 1);
	block->counts[END_SYMBOL] = 1;
	make_codes(block->counts, FIRST_DISTANCE, LONGEST_CODE, codes);
	make_codes(block->counts + FIRST_DISTANCE, SYMBOLS - FIRST_DISTANCE, LONGEST_CODE,
	    codes + FIRST_DISTANCE);
	make_header(&header, codes);
	const uint64_t bits = count_bits(block->counts, codes, SYMBOLS) +
	    count_bits(header.counts, header.codes, HEADER_SYMBOLS) + 32;

	if (bits / 8 >= block->text.size - block->text.size / 128) {
		add_stored(writer, block->text, is_last);
		return;
	}
	add_header(writer, &header, is_last);
	add_items(writer, block->items, block->nitems, codes);
	add_bits(writer, codes[END_SYMBOL].bits, codes[END_SYMBOL].length);
	if (is_last)
		add_bits(writer, 0, -writer->count % 8);
}
