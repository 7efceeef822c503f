/* Allocation that succeeds or ends the process. Release with free. */
#ifndef LOGCOL_BASE_MEMORY_H
#define LOGCOL_BASE_MEMORY_H

#include <stdlib.h>

#include "base/bytes.h"
#include "base/error.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* Buffers and arenas keep this much after their contents, so that kernels may overrun. */
enum { MEMORY_SLACK = 64 };

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *memory_resize(void *old, size_t count, size_t size);
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL char *memory_string(struct bytes);
NEVER_NULL char *memory_printf(const char *format, ...) PRINTF_LIKE(1);
/* For an array that only grows by one: doubles it whenever count is a power of two. */
NEVER_NULL void *memory_room_for_one(void *array, size_t count, size_t size);

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
/* The place of a new last element. */
#define APPEND(array, count)                                                                       \
	(*((array) = memory_room_for_one(array, count, sizeof(*(array))), &(array)[(count)++]))

/* Bytes that the machine, the cgroup and the resource limits allow. */
uint64_t memory_allowed(void);

#endif
