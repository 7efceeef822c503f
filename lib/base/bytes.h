/* Borrowed byte strings, and little-endian integers at any alignment. */
#ifndef LOGCOL_BASE_BYTES_H
#define LOGCOL_BASE_BYTES_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

/* data is never null, and is not NUL-terminated. */
struct bytes {
	const char *data;
	size_t size;
};

#define BYTES(literal) ((struct bytes){ "" literal, sizeof(literal) - 1 })
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member)                                                        \
	((type *)(void *)((char *)(pointer) - offsetof(type, member)))
/* Arguments for "%.*s", cut so that a message stays short. */
#define BYTES_SHOWN(value) (int)MIN((value).size, 200), (value).data

static inline uint32_t
load_u32(const void *from)
{
	uint32_t value;

	memcpy(&value, from, sizeof(value));
	return le32toh(value);
}

static inline uint64_t
load_u64(const void *from)
{
	uint64_t value;

	memcpy(&value, from, sizeof(value));
	return le64toh(value);
}

static inline void
store_u32(void *to, uint32_t value)
{
	value = htole32(value);
	memcpy(to, &value, sizeof(value));
}

static inline bool
is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static inline struct bytes
bytes_of(const char *string)
{
	return (struct bytes){ string, strlen(string) };
}

static inline struct bytes
bytes_between(const char *start, const char *end)
{
	return (struct bytes){ start, (size_t)(end - start) };
}

static inline struct bytes
bytes_after(struct bytes text, size_t skipped)
{
	return (struct bytes){ text.data + skipped, text.size - skipped };
}

static inline const char *
bytes_end(struct bytes text)
{
	return text.data + text.size;
}

/*
 * Two words that, with the size, tell apart all texts of up to 16 bytes. The loads overlap, so that
 * sizes which vary cost no mispredicted branch.
 */
struct short_text {
	uint64_t head, tail;
};

static inline struct short_text
short_text_of(struct bytes text)
{
	const uint8_t *bytes = (const uint8_t *)text.data;
	const size_t size = text.size, inner = size / 8 * 4;

	if (size >= 4)
		return (
		    struct short_text){ load_u32(bytes) | (uint64_t)load_u32(bytes + inner) << 32,
			load_u32(bytes + size - 4) |
			    (uint64_t)load_u32(bytes + size - 4 - inner) << 32 };
	return (struct short_text){
		size > 0 ? (uint32_t)(bytes[0] | bytes[size / 2] << 8 | bytes[size - 1] << 16) : 0,
		0
	};
}

/* Most values in a log are short, and a call to memcmp costs more than comparing them. */
[[gnu::always_inline]] static inline bool
bytes_equal_inline(struct bytes a, struct bytes b)
{
	const size_t size = a.size;

	if (size != b.size)
		return false;
	if (size > 32)
		return memcmp(a.data, b.data, size) == 0;
	if (size > 16)
		return ((load_u64(a.data) ^ load_u64(b.data)) |
			   (load_u64(a.data + 8) ^ load_u64(b.data + 8)) |
			   (load_u64(a.data + size - 16) ^ load_u64(b.data + size - 16)) |
			   (load_u64(a.data + size - 8) ^ load_u64(b.data + size - 8))) == 0;
	const struct short_text one = short_text_of(a), other = short_text_of(b);
	return ((one.head ^ other.head) | (one.tail ^ other.tail)) == 0;
}

/* The same, where code size counts for more than speed. */
static inline bool
bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && memcmp(a.data, b.data, b.size) == 0;
}

static inline bool
bytes_is(struct bytes text, const char *string)
{
	return bytes_equal(text, bytes_of(string));
}

static inline int
bytes_compare(struct bytes a, struct bytes b)
{
	const int order = memcmp(a.data, b.data, MIN(a.size, b.size));

	return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

static inline size_t
bytes_shared_prefix(struct bytes a, struct bytes b)
{
	const size_t most = MIN(a.size, b.size);
	size_t size = 0;

	for (; size + 8 <= most; size += 8) {
		const uint64_t differing = load_u64(a.data + size) ^ load_u64(b.data + size);

		if (differing != 0)
			return size + (size_t)__builtin_ctzll(differing) / 8;
	}
	while (size < most && a.data[size] == b.data[size])
		size++;
	return size;
}

static inline bool
bytes_starts(struct bytes text, struct bytes prefix)
{
	return text.size >= prefix.size && memcmp(text.data, prefix.data, prefix.size) == 0;
}

static inline bool
bytes_ends(struct bytes text, struct bytes suffix)
{
	return text.size >= suffix.size &&
	    memcmp(bytes_end(text) - suffix.size, suffix.data, suffix.size) == 0;
}

static inline bool
bytes_has(struct bytes text, char byte)
{
	return memchr(text.data, byte, text.size) != nullptr;
}

/* Returns what precedes the first separator, or all, and leaves in rest what follows it. */
static inline struct bytes
bytes_cut(struct bytes *rest, char separator)
{
	const char *found = memchr(rest->data, separator, rest->size);
	const struct bytes head = found != nullptr ? bytes_between(rest->data, found) : *rest;

	*rest = bytes_after(*rest, head.size + (found != nullptr));
	return head;
}

static inline void
prefetch_text(struct bytes text)
{
	__builtin_prefetch(text.data);
	__builtin_prefetch(text.data + text.size / 2);
	__builtin_prefetch(text.data + text.size);
}

#endif
