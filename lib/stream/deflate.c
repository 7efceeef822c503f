#include "stream/deflate.h"

#include "base/scan.h"
#include "stream/huffman.h"

/* The text is judged a segment at a time, and like segments share a block. */
enum { SEGMENT = 8 << 10, BLOCK_ITEMS = 64 << 10, STRETCH = 256, SAMPLES = 512, HEADER_BITS = 700 };
enum { HASH_BITS = 14, PIECE = 16, MARGIN = 2 * PIECE };

/* Costs. That of a match is besides the bits of its distance. */
enum { BIT = 16, MATCH_COST = 9 * BIT };
enum { LONGEST_REST = 15 };

struct job {
	const uint8_t *text;
	size_t size, done;
	uint32_t *items, *next_item;
	uint32_t rest, next_rest; /* segments for which no repeats are looked for */

	/* Of the segment at hand. */
	size_t start, end; /* of the places at which a match may start */
	int32_t byte_cost;
	uint8_t marks[SEGMENT / 8 + 16]; /* the places that seem to start one */
	uint8_t flags[SEGMENT + MEMORY_SLACK];
	uint16_t distances[SEGMENT];

	/* A place plus more of its hash, so that a difference is a distance only if that is equal.
	 */
	uint32_t latest[1 << HASH_BITS];
};

static void
flag_runs(const uint8_t *restrict text, uint8_t *restrict flags, uint16_t *restrict distances)
{
	const uint8_t *before = text - 1;

	for (size_t i = 0; i < STRETCH; i++) {
		flags[i] = ((before[i] ^ text[i]) | (text[i] ^ text[i + 1]) |
			       (text[i] ^ text[i + 2])) == 0;
		distances[i] = 1;
	}
}

/* A store whose place depends on loads can hold up all later loads, so hashes come first. */
static void
flag_repeats(struct job *job, size_t place, uint64_t factor, uint8_t *restrict flags,
    uint16_t *restrict distances)
{
	const uint8_t *text = job->text + place;
	uint32_t differences[STRETCH];

	for (size_t i = 0; i < STRETCH; i += 8) {
		uint64_t hashes[8];

#pragma GCC unroll 8
		for (size_t j = 0; j < 8; j++)
			hashes[j] = load_u64(text + i + j) * factor;
#pragma GCC unroll 8
		for (size_t j = 0; j < 8; j++) {
			uint32_t *latest = &job->latest[hashes[j] >> (64 - HASH_BITS)];
			const uint32_t entry = (uint32_t)((hashes[j] >> 24) + place + i + j);

			differences[i + j] = entry - *latest;
			*latest = entry;
		}
	}
	for (uint32_t i = 0; i < STRETCH; i++) {
		flags[i] = differences[i] - 1 < FARTHEST_MATCH;
		distances[i] = (uint16_t)differences[i];
	}
}

/* Up to a piece, with no branch. */
static inline uint32_t
shared_bytes(const uint8_t *a, const uint8_t *b)
{
	const uint64_t top = UINT64_C(1) << 63, head = load_u64(a) ^ load_u64(b),
		       tail = load_u64(a + 8) ^ load_u64(b + 8);

	return (uint32_t)__builtin_ctzll(head | top) / 8 +
	    (((uint32_t)__builtin_ctzll(tail | top) / 8 + 1 + (tail == 0)) &
		-(uint32_t)(head == 0));
}

static inline uint32_t *
add_literals(const struct job *job, uint32_t *restrict to, size_t start, size_t end)
{
	size_t done = 0;

	do {
		uint8_t piece[PIECE];

		memcpy(piece, job->text + start + done, PIECE);
		for (size_t i = 0; i < PIECE; i++)
			to[done + i] = piece[i];
	} while ((done += PIECE) < end - start);
	return to + (end - start);
}

/* Gives about what they save. */
static size_t
add_matches(struct job *job)
{
	const size_t start = job->start, span = job->end - start;
	uint32_t *to = job->next_item;
	size_t done = job->done, saved = 0;

	for (size_t place = MAX(done, start);
	     (place = start + scan_next_mark(job->marks, place - start, span)) < start + span;) {
		const uint32_t distance = job->distances[place - start];
		const uint8_t *here = job->text + place;
		/* Hashes that differ can pass for any distance. */
		uint32_t length = distance <= place ? shared_bytes(here, here - distance) : 0;

		if (length == PIECE) {
			const size_t most = MIN(job->size - place, LONGEST_MATCH) - PIECE;
			const char *next = (const char *)here + PIECE;

			length += (uint32_t)bytes_shared_prefix(
			    (struct bytes){ next, most }, (struct bytes){ next - distance, most });
		}
		const int32_t gain = (int32_t)length * job->byte_cost - MATCH_COST -
		    BIT * (31 - __builtin_clz(distance));
		if (gain <= 0 || length < SHORTEST_MATCH) {
			place++;
			continue;
		}
		to = add_literals(job, to, done, place);
		*to++ = huffman_length(length);
		*to++ = huffman_distance(distance);
		saved += (size_t)gain;
		done = place += length;
	}
	job->next_item = to;
	job->done = done;
	return saved;
}

/* Sets what a byte of the segment costs, and gives how many in 64 are the same as the next. */
static uint32_t
sample_segment(struct job *job)
{
	const size_t step = (job->end - job->start) / SAMPLES | 1;
	uint32_t counts[SYMBOLS] = { 0 }, count = 0, runs = 0;

	for (size_t place = job->start; place < job->end && count < SAMPLES;
	     place += step, count++) {
		runs += job->text[place] == job->text[place + 1];
		counts[job->text[place]]++;
	}
	job->byte_cost = (int32_t)MAX(BIT * huffman_estimate(counts) / count, BIT);
	return 64 * runs / count;
}

static void
find_matches(struct job *job)
{
	const size_t span = job->end - job->start;
	const uint32_t runs = sample_segment(job);
	const bool only_runs = runs > 28 || job->rest > 0;
	/* Where bytes are cheap, only a long match pays. The factor drops the bytes after those. */
	const uint32_t hashed = job->byte_cost > 13 * BIT / 2 ? 4
	    : job->byte_cost > 13 * BIT / 4                   ? 6
							      : 8;
	const uint64_t factor = UINT64_C(0x9e3779b97f4a7c15) << (64 - 8 * hashed);

	if (job->rest > 0) {
		job->rest--;
		if (runs < 4)
			return;
	}
	for (size_t at = 0, place = job->start; at < span; at += STRETCH, place += STRETCH) {
		if (only_runs && place == 0)
			memset(job->flags, 0, STRETCH);
		else if (only_runs)
			flag_runs(job->text + place, job->flags + at, job->distances + at);
		else
			flag_repeats(job, place, factor, job->flags + at, job->distances + at);
	}
	scan->mark((struct bytes){ (char *)job->flags, span }, 1, 1, job->marks);
	const size_t saved = add_matches(job);
	if (only_runs)
		return;
	const bool pays = saved > (size_t)job->byte_cost * span / 64 || job->start == 0;
	job->rest = pays ? 0 : job->next_rest;
	job->next_rest = pays ? 0 : MIN(2 * job->next_rest + 1, LONGEST_REST);
}

static void
count_items(const uint32_t *items, size_t count, uint32_t *counts)
{
	enum { LANES = 2 };
	uint32_t lanes[LANES][SYMBOLS] = { 0 };
	size_t i = 0;

	for (; i + 8 <= count; i += 8) {
		uint16_t symbols[8];

#pragma GCC unroll 8
		for (size_t j = 0; j < 8; j++)
			symbols[j] = (uint16_t)items[i + j];
#pragma GCC unroll 8
		for (size_t j = 0; j < 8; j++)
			lanes[j % LANES][symbols[j]]++;
	}
	for (; i < count; i++)
		lanes[0][(uint16_t)items[i]]++;
	for (i = 0; i < SYMBOLS; i++)
		counts[i] = lanes[0][i] + lanes[1][i];
}

static void
parse_segment(struct job *job, size_t start)
{
	const size_t end = MIN(start + SEGMENT, job->size);
	const size_t safe = job->size > MARGIN ? (job->size - MARGIN) / STRETCH * STRETCH : 0;

	job->start = start;
	job->end = MIN(end, safe);
	if (job->end > job->start)
		find_matches(job);
	if (job->done < job->end) {
		job->next_item = add_literals(job, job->next_item, job->done, job->end);
		job->done = job->end;
	}
	while (job->done < end)
		*job->next_item++ = job->text[job->done++];
}

void
deflate_quickly(struct buffer *out, struct bytes text)
{
	struct job *job = NEW(struct job);
	struct bit_writer writer = { .out = out };
	uint32_t *items =
	    memory_resize(NULL, MIN(text.size, BLOCK_ITEMS + 2 * SEGMENT) + PIECE, sizeof(*items));
	struct huffman_block block = { .text.data = text.data, .items = items };
	uint32_t block_bits = 0;

	job->text = (const uint8_t *)text.data;
	job->size = text.size;
	for (size_t start = 0; start < text.size; start += SEGMENT) {
		uint32_t *first = job->next_item = items + block.nitems, counts[SYMBOLS],
			 merged[SYMBOLS];

		parse_segment(job, start);
		const size_t nitems = (size_t)(job->next_item - first);
		count_items(first, nitems, counts);
		for (size_t i = 0; i < SYMBOLS; i++)
			merged[i] = block.counts[i] + counts[i];
		const uint32_t alone = huffman_estimate(counts),
			       together = huffman_estimate(merged);
		const bool splits =
		    block.nitems > BLOCK_ITEMS || together > block_bits + alone + HEADER_BITS;

		if (splits) {
			huffman_write(&writer, &block, false);
			memmove(items, first, nitems * sizeof(*items));
			block.text.data = bytes_end(block.text);
			block.nitems = 0;
		}
		memcpy(block.counts, splits ? counts : merged, sizeof(counts));
		block_bits = splits ? alone : together;
		block.nitems += nitems;
		block.text = bytes_between(block.text.data, text.data + job->done);
	}
	huffman_write(&writer, &block, true);
	free(items);
	free(job);
}
