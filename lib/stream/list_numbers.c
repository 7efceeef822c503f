/* Lists of numbers and times. */
#include "stream/lists.h"
#include "stream/tokens.h"

unsigned
planes_width(uint64_t largest)
{
	return (unsigned)(71 - __builtin_clzll(largest | 1)) / 8;
}

void
planes_write(struct buffer *out, const uint64_t *numbers, uint32_t count, unsigned width)
{
	char *to = buffer_reserve(out, (size_t)count * width);

	for (unsigned plane = 0; plane < width; plane++)
		for (size_t i = 0; i < count; i++)
			*to++ = (char)(numbers[i] >> 8 * plane);
	buffer_keep(out, to);
}

static inline void
read_planes_of(
    const uint8_t *restrict bytes, uint64_t *restrict numbers, size_t count, size_t width)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t number = 0;

#pragma GCC unroll 4
		for (size_t plane = 0; plane < width; plane++)
			number |= (uint64_t)bytes[plane * count + i] << 8 * plane;
		numbers[i] = number;
	}
}

/* The usual widths get loops of their own, with no inner one. */
void
planes_read(const char *from, uint64_t *numbers, uint32_t count, unsigned width)
{
	if (width == 2)
		read_planes_of((const uint8_t *)from, numbers, count, 2);
	else if (width == 3)
		read_planes_of((const uint8_t *)from, numbers, count, 3);
	else if (width == 4)
		read_planes_of((const uint8_t *)from, numbers, count, 4);
	else
		read_planes_of((const uint8_t *)from, numbers, count, width);
}

/* Each is stored as its distance above a base that is just below them all; 0 is missing. */
static void
encode_planes(struct buffer *out, struct arena *arena, const struct values *values)
{
	uint64_t *distances = ARENA_ARRAY(arena, uint64_t, values->count), largest = 0;
	int64_t base = INT64_MAX;

	for (size_t i = 0; i < values->count; i++)
		if (values->numbers[i] != NUMBER_MISSING)
			base = MIN(base, values->numbers[i] - 1);
	for (size_t i = 0; i < values->count; i++) {
		const int64_t number = values->numbers[i];

		distances[i] = number != NUMBER_MISSING ? (uint64_t)number - (uint64_t)base : 0;
		largest |= distances[i];
	}
	wire_add_varint(out, zigzag(base));
	buffer_add_byte(out, (int)planes_width(largest));
	planes_write(out, distances, values->count, planes_width(largest));
}

static bool
decode_planes(struct arena *arena, struct bytes data, struct values *values)
{
	struct wire wire = { .rest = data };
	const uint64_t base = (uint64_t)unzigzag(wire_varint(&wire));
	const unsigned width = wire_byte(&wire);

	if (wire.bad || width == 0 || width > 8 || wire.rest.size != (size_t)values->count * width)
		return false;
	uint64_t *numbers = ARENA_ARRAY(arena, uint64_t, values->count);
	planes_read(wire.rest.data, numbers, values->count, width);
	for (size_t i = 0; i < values->count; i++)
		numbers[i] = numbers[i] != 0 ? base + numbers[i] : (uint64_t)NUMBER_MISSING;
	values->numbers = (const int64_t *)numbers;
	return true;
}

/* Differences wrap, so every number and NUMBER_MISSING have one. */
static void
encode_deltas(struct buffer *out, struct arena *arena, const struct values *values)
{
	struct token_writer writer = tokens_begin(out, values->count, VARINT_MOST_BYTES);
	const uint64_t *numbers = (const uint64_t *)values->numbers;
	uint64_t previous = 0;

	for (size_t i = 0, count = values->count; i < count; i++) {
		token_put(&writer, zigzag((int64_t)(numbers[i] - previous)));
		previous = numbers[i];
	}
	buffer_keep(out, (char *)writer.further);
}

static bool
decode_deltas(struct arena *arena, struct bytes data, struct values *values)
{
	uint64_t *numbers = ARENA_ARRAY(arena, uint64_t, values->count), sum = 0;

	if (!tokens_read_wide(data, values->count, numbers))
		return false;
	for (size_t i = 0, count = values->count; i < count; i++)
		numbers[i] = sum += (uint64_t)unzigzag(numbers[i]);
	values->numbers = (const int64_t *)numbers;
	return true;
}

const struct list_codec list_planes = { false, false, encode_planes, decode_planes, nullptr };
const struct list_codec list_deltas = { false, false, encode_deltas, decode_deltas, nullptr };
