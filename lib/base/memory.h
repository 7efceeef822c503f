/* Allocation that succeeds or ends the process. Release with free. */
#ifndef LOGCOL_BASE_MEMORY_H
#define LOGCOL_BASE_MEMORY_H

#include <stdlib.h>

#include "base/bytes.h"
#include "base/error.h"

constexpr size_t KIB = 1 << 10;
constexpr size_t MIB = 1 << 20;

/* Buffers and arenas keep this much after their contents, so that kernels may overrun. */
enum { MEMORY_SLACK = 64 };

[[gnu::returns_nonnull]] void *memory_resize(void *old, size_t count, size_t size);
[[gnu::returns_nonnull]] void *memory_zeroed(size_t count, size_t size);
[[gnu::returns_nonnull]] char *memory_string(struct bytes);
PRINTF_LIKE(1) [[gnu::returns_nonnull]] char *memory_printf(const char *format, ...);
/* For an array that only grows by one: doubles it whenever count is a power of two. */
[[gnu::returns_nonnull]] void *memory_room_for_one(void *array, size_t count, size_t size);

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
/* The place of a new last element. */
#define APPEND(array, count)                                                                       \
	(*((array) = memory_room_for_one(array, count, sizeof(*(array))), &(array)[(count)++]))

/* Bytes that the machine, the cgroup and the resource limits allow. */
uint64_t memory_allowed(void);

#endif
