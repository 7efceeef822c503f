#include "query/runs.h"

#include <errno.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/tempfile.h"
#include "base/wire.h"

enum { LEAST_BUFFER = 4 << 10, MOST_BUFFER = 256 << 10 };

struct cursor {
	struct record record;
	uint128 prefix; /* of the key, to spare most comparisons a call */
	struct bytes rest;
	struct buffer buffer;
	uint64_t offset, unread; /* in the scratch file */
};

struct merger {
	const struct scratch *scratch;
	size_t buffer_size, ncursors, nheap;
	struct cursor *cursors, **heap;
};

[[noreturn]] static void
give_up(void)
{
	fatal("%s: temporary file: %s", tempfile_directory(), strerror(errno));
}

static uint64_t
scratch_reserve(struct scratch *scratch, uint64_t size)
{
	lock_take(&scratch->lock);
	if (scratch->fd < 0)
		scratch->fd = tempfile_scratch();
	const uint64_t offset = scratch->size;
	scratch->size += size;
	lock_release(&scratch->lock);
	return offset;
}

static void
scratch_write(const struct scratch *scratch, uint64_t offset, struct bytes data)
{
	for (size_t done = 0; done < data.size;) {
		const ssize_t written =
		    pwrite(scratch->fd, data.data + done, data.size - done, (off_t)(offset + done));

		if (written < 0)
			give_up();
		done += (size_t)written;
	}
}

void
scratch_close(struct scratch *scratch)
{
	if (scratch->fd >= 0)
		close(scratch->fd);
	scratch->fd = -1;
}

char *
run_add_key(struct buffer *run, struct bytes key, size_t payload_size)
{
	char *to = buffer_reserve(run, (size_t)2 * VARINT_MOST_BYTES + key.size + payload_size);

	to = varint_put(mempcpy(varint_put(to, key.size), key.data, key.size), payload_size);
	buffer_keep(run, to + payload_size);
	return to;
}

void
run_add_record(struct buffer *run, struct record record)
{
	memcpy(run_add_key(run, record.key, record.payload.size), record.payload.data,
	    record.payload.size);
}

struct run
run_to_scratch(struct scratch *scratch, struct bytes records)
{
	const struct run run = { nullptr, scratch_reserve(scratch, records.size), records.size };

	scratch_write(scratch, run.offset, records);
	return run;
}

struct run
runs_to_one(struct runs *runs)
{
	struct merger *merger = merger_new(&SCRATCH_UNUSED, runs, 0);
	struct buffer all = { .capacity = (size_t)2 * VARINT_MOST_BYTES };

	for (size_t i = 0; i < runs->count; i++)
		all.capacity += runs->list[i].size;
	all.data = memory_resize(nullptr, all.capacity + MEMORY_SLACK, 1);
	for (; merger_peek(merger) != nullptr; merger_advance(merger))
		run_add_record(&all, *merger_peek(merger));
	merger_free(merger);
	runs_free(runs);
	return (struct run){ all.data, 0, all.size };
}

struct run
runs_to_scratch(struct scratch *scratch, struct runs *runs)
{
	struct merger *merger = merger_new(scratch, runs, 0);
	struct buffer pending = { 0 };
	struct run run = { 0 };
	uint64_t written = 0;

	for (size_t i = 0; i < runs->count; i++)
		run.size += runs->list[i].size;
	run.offset = scratch_reserve(scratch, run.size);
	while (merger_peek(merger) != nullptr) {
		run_add_record(&pending, *merger_peek(merger));
		merger_advance(merger);
		if (pending.size >= MOST_BUFFER || merger_peek(merger) == nullptr) {
			scratch_write(scratch, run.offset + written, buffer_bytes(&pending));
			written += pending.size;
			pending.size = 0;
		}
	}
	buffer_free(&pending);
	merger_free(merger);
	runs_free(runs);
	return run;
}

void
runs_free(struct runs *runs)
{
	for (size_t i = 0; i < runs->count; i++)
		free(runs->list[i].data);
	free(runs->list);
	*runs = (struct runs){ 0 };
}

/* At least doubles what is held, so a long record is read in linear time. */
static void
refill(const struct merger *merger, struct cursor *cursor)
{
	struct buffer *buffer = &cursor->buffer;
	const size_t size = MIN(MAX(merger->buffer_size, cursor->rest.size), cursor->unread);

	if (cursor->rest.size > 0)
		memmove(buffer->data, cursor->rest.data, cursor->rest.size);
	buffer->size = cursor->rest.size;
	const ssize_t got =
	    pread(merger->scratch->fd, buffer_reserve(buffer, size), size, (off_t)cursor->offset);
	if (got <= 0)
		give_up();
	buffer->size += (size_t)got;
	cursor->offset += (size_t)got;
	cursor->unread -= (size_t)got;
	cursor->rest = buffer_bytes(buffer);
}

/* One word would do for few keys: a count at the start of one takes six bytes. */
static inline uint128
prefix_of(struct bytes key)
{
	const uint128 prefix = (uint128)__builtin_bswap64(load_u64(key.data)) << 64 |
	    __builtin_bswap64(load_u64(key.data + 8));

	return key.size >= sizeof(prefix) ? prefix : prefix & ~(~(uint128)0 >> 8 * key.size);
}

static bool
advance_cursor(const struct merger *merger, struct cursor *cursor)
{
	for (;; refill(merger, cursor)) {
		struct wire wire = { .rest = cursor->rest };
		const struct bytes key = wire_string(&wire);

		cursor->record = (struct record){ key, wire_string(&wire) };
		if (!wire.bad) {
			cursor->prefix = prefix_of(key);
			cursor->rest = wire.rest;
			return true;
		}
		if (cursor->unread == 0)
			return false;
	}
}

static inline bool
is_before(const struct cursor *a, const struct cursor *b)
{
	return a->prefix != b->prefix ? a->prefix < b->prefix
				      : bytes_compare(a->record.key, b->record.key) < 0;
}

/* What is moved mostly belongs near the bottom, so it goes all the way down and then back up. */
static void
sift_down(struct merger *merger, size_t top)
{
	struct cursor **heap = merger->heap, *moved = heap[top];
	size_t at = top;

	for (size_t child; (child = 2 * at + 1) < merger->nheap; at = child) {
		child += child + 1 < merger->nheap && is_before(heap[child + 1], heap[child]);
		heap[at] = heap[child];
	}
	for (; at > top && is_before(moved, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = moved;
}

struct merger *
merger_new(const struct scratch *scratch, const struct runs *runs, size_t memory)
{
	struct merger *merger = NEW(struct merger);

	*merger = (struct merger){ .scratch = scratch,
		.buffer_size = MIN(MAX(memory / (runs->count + 1), LEAST_BUFFER), MOST_BUFFER),
		.ncursors = runs->count,
		.cursors = memory_zeroed(runs->count, sizeof(struct cursor)),
		.heap = memory_zeroed(runs->count, sizeof(struct cursor *)) };
	for (size_t i = 0; i < runs->count; i++) {
		const struct run *run = &runs->list[i];
		struct cursor *cursor = &merger->cursors[i];

		cursor->rest =
		    run->data != nullptr ? (struct bytes){ run->data, run->size } : BYTES("");
		cursor->offset = run->offset;
		cursor->unread = run->size - cursor->rest.size;
		if (advance_cursor(merger, cursor))
			merger->heap[merger->nheap++] = cursor;
	}
	for (size_t at = merger->nheap / 2; at-- > 0;)
		sift_down(merger, at);
	return merger;
}

const struct record *
merger_peek(const struct merger *merger)
{
	return merger->nheap > 0 ? &merger->heap[0]->record : nullptr;
}

void
merger_advance(struct merger *merger)
{
	if (!advance_cursor(merger, merger->heap[0]))
		merger->heap[0] = merger->heap[--merger->nheap];
	sift_down(merger, 0);
}

void
merger_free(struct merger *merger)
{
	if (merger == nullptr)
		return;
	for (size_t i = 0; i < merger->ncursors; i++)
		buffer_free(&merger->cursors[i].buffer);
	free(merger->cursors);
	free(merger->heap);
	free(merger);
}
