/* Memory that is handed out in pieces and given back all at once. One thread at a time. */
#ifndef LOGCOL_BASE_ARENA_H
#define LOGCOL_BASE_ARENA_H

#include "base/memory.h"

struct arena_chunk;

/* Starts as all zeros. */
struct arena {
	char *next;
	size_t room;
	size_t held; /* bytes in the chunks in use */
	struct arena_chunk *used, *spare;
	char *lent; /* may be null */
	size_t lent_used, lent_size;
};

/* Aligned for any type, not cleared, and followed by MEMORY_SLACK readable bytes. */
[[gnu::returns_nonnull]] void *arena_alloc(struct arena *, size_t count, size_t size);
[[gnu::returns_nonnull]] void *arena_zeroed(struct arena *, size_t count, size_t size);
struct bytes arena_copy(struct arena *, struct bytes);
[[gnu::returns_nonnull]] const char *arena_string(struct arena *, struct bytes);

/* For text of unknown size: reserve the most, write, and keep what was written up to end. */
[[gnu::returns_nonnull]] char *arena_reserve(struct arena *, size_t size);
struct bytes arena_keep(struct arena *, const char *end);

/*
 * Until it is cleared, the arena uses this memory before any other. A later call may name more of
 * the same.
 */
void arena_lend(struct arena *, char *memory, size_t size);

/* Keeps the memory for reuse: fresh pages cost more than filling them. */
void arena_clear(struct arena *);
void arena_free(struct arena *);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define ARENA_ZEROS(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

#endif
