/* Bytes that grow at the end. */
#ifndef LOGCOL_BASE_BUFFER_H
#define LOGCOL_BASE_BUFFER_H

#include "base/memory.h"

/* Starts as all zeros. MEMORY_SLACK bytes past the capacity may be read and written. */
struct buffer {
	char *data;
	size_t size, capacity;
};

void buffer_grow(struct buffer *, size_t room);
void buffer_insert(struct buffer *, size_t at, struct bytes);
void buffer_free(struct buffer *);
PRINTF_LIKE(2) void buffer_printf(struct buffer *, const char *format, ...);

/* Where the next room bytes go. Follow with buffer_keep. */
static inline char *
buffer_reserve(struct buffer *buffer, size_t room)
{
	if (buffer->data == nullptr || room > buffer->capacity - buffer->size)
		buffer_grow(buffer, room);
	return buffer->data + buffer->size;
}

static inline void
buffer_keep(struct buffer *buffer, const char *end)
{
	buffer->size = (size_t)(end - buffer->data);
}

static inline void
buffer_add(struct buffer *buffer, struct bytes text)
{
	memcpy(buffer_reserve(buffer, text.size), text.data, text.size);
	buffer->size += text.size;
}

static inline void
buffer_add_byte(struct buffer *buffer, int byte)
{
	*buffer_reserve(buffer, 1) = (char)byte;
	buffer->size++;
}

static inline void
buffer_add_line(struct buffer *buffer, struct bytes text)
{
	char *end = mempcpy(buffer_reserve(buffer, text.size + 1), text.data, text.size);

	*end = '\n';
	buffer_keep(buffer, end + 1);
}

static inline struct bytes
buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){ buffer->data != nullptr ? buffer->data : "", buffer->size };
}

#endif
