/* Integers and strings as the binary formats spell them. */
#ifndef LOGCOL_BASE_WIRE_H
#define LOGCOL_BASE_WIRE_H

#include "base/buffer.h"

enum { VARINT_MOST_BYTES = 10 };

/* Reads past the end give zeros and set bad, so a caller checks once, when it is done. */
struct wire {
	struct bytes rest;
	bool bad;
};

static inline uint64_t
zigzag(int64_t value)
{
	return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t
unzigzag(uint64_t value)
{
	return (int64_t)((value >> 1) ^ -(value & 1));
}

static inline char *
varint_put(char *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	return to;
}

static inline void
wire_add_varint(struct buffer *buffer, uint64_t value)
{
	buffer_keep(buffer, varint_put(buffer_reserve(buffer, VARINT_MOST_BYTES), value));
}

static inline void
wire_add_u32(struct buffer *buffer, uint32_t value)
{
	store_u32(buffer_reserve(buffer, 4), value);
	buffer->size += 4;
}

static inline void
wire_add_string(struct buffer *buffer, struct bytes text)
{
	wire_add_varint(buffer, text.size);
	buffer_add(buffer, text);
}

static inline struct bytes
wire_take(struct wire *wire, uint64_t size)
{
	const struct bytes taken = { wire->rest.data, size <= wire->rest.size ? size : 0 };

	wire->bad |= taken.size != size;
	wire->rest = bytes_after(wire->rest, taken.size);
	return taken;
}

static inline uint8_t
wire_byte(struct wire *wire)
{
	const struct bytes taken = wire_take(wire, 1);

	/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): an empty buffer has size 0. */
	return taken.size > 0 ? (uint8_t)taken.data[0] : 0;
}

static inline uint32_t
wire_u32(struct wire *wire)
{
	const struct bytes taken = wire_take(wire, 4);

	return taken.size > 0 ? load_u32(taken.data) : 0;
}

static inline uint64_t
wire_varint(struct wire *wire)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		const uint8_t byte = wire_byte(wire);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	wire->bad = true;
	return 0;
}

/* A varint that must not exceed most. */
static inline uint32_t
wire_count(struct wire *wire, uint32_t most)
{
	const uint64_t value = wire_varint(wire);

	wire->bad |= value > most;
	return value > most ? 0 : (uint32_t)value;
}

static inline struct bytes
wire_string(struct wire *wire)
{
	return wire_take(wire, wire_varint(wire));
}

#endif
