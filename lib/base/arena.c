#include "base/arena.h"

/* Under AddressSanitizer each piece is its own allocation, so that overruns show. */
#ifdef __SANITIZE_ADDRESS__
enum { SMALLEST_CHUNK = 0, LARGEST_SHARED_CHUNK = 0 };
#else
enum { SMALLEST_CHUNK = 2048, LARGEST_SHARED_CHUNK = 8 << 20 };
#endif

enum { SMALLEST_LENT = 32 << 10 };

struct arena_chunk {
	struct arena_chunk *next;
	size_t size;
	alignas(max_align_t) char data[];
};

static struct arena_chunk *
take_chunk(struct arena *arena, size_t size)
{
	struct arena_chunk **best = nullptr, *chunk;

	for (struct arena_chunk **link = &arena->spare; *link != nullptr; link = &(*link)->next)
		if ((*link)->size >= size && (best == nullptr || (*link)->size < (*best)->size))
			best = link;
	if (best != nullptr) {
		chunk = *best;
		*best = chunk->next;
		return chunk;
	}
	size += MIN(SMALLEST_CHUNK + arena->held / 4 + size / 8, LARGEST_SHARED_CHUNK);
	chunk = memory_resize(nullptr, 1, sizeof(*chunk) + size + MEMORY_SLACK);
	chunk->size = size;
	return chunk;
}

void
arena_lend(struct arena *arena, char *memory, size_t size)
{
	arena->lent = memory;
	arena->lent_size = LARGEST_SHARED_CHUNK > 0 ? size : 0;
}

[[gnu::noinline]] static void
make_room(struct arena *arena, size_t size)
{
	const size_t piece = MAX(size, SMALLEST_LENT);

	if (piece + MEMORY_SLACK <= arena->lent_size - arena->lent_used) {
		arena->next = arena->lent + arena->lent_used;
		arena->room = piece;
		arena->lent_used += piece + MEMORY_SLACK;
	} else {
		struct arena_chunk *chunk = take_chunk(arena, size);

		chunk->next = arena->used;
		arena->used = chunk;
		arena->next = chunk->data;
		arena->room = chunk->size;
	}
	arena->held += arena->room;
}

char *
arena_reserve(struct arena *arena, size_t size)
{
	if (size > arena->room || arena->next == nullptr)
		make_room(arena, size);
	return arena->next;
}

struct bytes
arena_keep(struct arena *arena, const char *end)
{
	const struct bytes kept = bytes_between(arena->next, end);

	arena->next += kept.size;
	arena->room -= kept.size;
	return kept;
}

void *
arena_alloc(struct arena *arena, size_t count, size_t size)
{
	char *start = arena_reserve(arena, count * size + alignof(max_align_t));

	start += -(uintptr_t)start % alignof(max_align_t);
	arena_keep(arena, start + count * size);
	return start;
}

void *
arena_zeroed(struct arena *arena, size_t count, size_t size)
{
	return memset(arena_alloc(arena, count, size), 0, count * size);
}

struct bytes
arena_copy(struct arena *arena, struct bytes text)
{
	return arena_keep(arena, mempcpy(arena_reserve(arena, text.size), text.data, text.size));
}

const char *
arena_string(struct arena *arena, struct bytes text)
{
	char *end = mempcpy(arena_reserve(arena, text.size + 1), text.data, text.size);

	*end = '\0';
	return arena_keep(arena, end + 1).data;
}

static void
free_chunks(struct arena_chunk *chunk)
{
	while (chunk != nullptr) {
		struct arena_chunk *next = chunk->next;

		free(chunk);
		chunk = next;
	}
}

void
arena_clear(struct arena *arena)
{
	/* What a whole round left unused goes, so the arena cannot creep. */
	free_chunks(arena->spare);
	if (LARGEST_SHARED_CHUNK > 0) {
		*arena = (struct arena){ .spare = arena->used };
	} else {
		free_chunks(arena->used);
		*arena = (struct arena){ 0 };
	}
}

void
arena_free(struct arena *arena)
{
	free_chunks(arena->spare);
	free_chunks(arena->used);
	*arena = (struct arena){ 0 };
}
