#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void
buffer_grow(struct buffer *buffer, size_t room)
{
	buffer->capacity = MAX(buffer->size + room, buffer->capacity + buffer->capacity / 2 + 64);
	buffer->data = memory_resize(buffer->data, buffer->capacity + MEMORY_SLACK, 1);
}

void
buffer_insert(struct buffer *buffer, size_t at, struct bytes text)
{
	buffer_reserve(buffer, text.size);
	memmove(buffer->data + at + text.size, buffer->data + at, buffer->size - at);
	memcpy(buffer->data + at, text.data, text.size);
	buffer->size += text.size;
}

void
buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void
buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments);
	va_end(arguments);
	va_start(arguments, format);
	vsnprintf(buffer_reserve(buffer, size), size + 1, format, arguments);
	va_end(arguments);
	buffer->size += size;
}
