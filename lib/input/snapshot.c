#include "input/snapshot.h"

#include <inttypes.h>

#include "base/listing.h"
#include "base/stats.h"
#include "input/input.h"
#include "stream/directory.h"
#include "stream/stream.h"

enum { SMALL_FILE_BYTES = 16 << 10, BUNDLE_FILES = 64 };

/* Small files cost more to open than to decode, so one thread claims and opens several. */
struct bundle {
	const struct snapshot *snapshot;
	size_t count, current;
	const struct store_file *files[BUNDLE_FILES];
	struct stream stream; /* of the current one; without a reader until that is open */
};

static bool
may_match(const struct snapshot *self, struct time_range range, bool has_missing)
{
	const int64_t nanoseconds = powers_of_ten[INSTANT_MOST_DIGITS];
	struct column *time = block_find(self->outline, "time");

	if (time != nullptr)
		time->summary = (struct summary){ FORM_TIME, has_missing,
			.least = { range.least, 0 },
			{ (int128)(range.greatest + 1) * nanoseconds - 1, INSTANT_MOST_DIGITS } };
	return self->request->may_match(self->request->test, self->outline);
}

static bool
is_wanted(const struct snapshot *self, const struct store_file *file)
{
	const struct time_range early = { 0, 0 }, late = { UINT32_MAX, UINT32_MAX };

	if (file->rows == 0 && !self->request->hidden)
		return false;
	if (self->request->may_match == nullptr || file->range.least == RANGE_UNKNOWN.least ||
	    !directory_uses_summaries())
		return true;
	if (range_is_dated(file->range))
		return may_match(self, file->range, false);
	/* No summary says "all missing", but any that allows missing values speaks for them too. */
	return may_match(self, early, true) && may_match(self, late, true);
}

const struct store_file *
snapshot_next_file(struct snapshot *self)
{
	const struct store_files *files = &self->manifest->data;

	while (self->next_file < files->count)
		if (is_wanted(self, &files->list[self->next_file++]))
			return &files->list[self->next_file - 1];
	return nullptr;
}

struct reader *
store_file_open(const char *store, const struct store_file *file, struct error *error)
{
	char *path = path_join(store, file->path);
	struct reader *reader = reader_open(path, error);

	if (reader != nullptr && reader->size != file->size) {
		error_format(error, 1, "%s: has %" PRIu64 " bytes, and the manifest says %" PRIu64,
		    path, reader->size, file->size);
		reader_close(reader);
		reader = nullptr;
	}
	free(path);
	return reader;
}

static void
free_bundle(void *bundle)
{
	reader_close(((struct bundle *)bundle)->stream.reader);
	free(bundle);
}

/* The last block that it gives is empty. */
static enum flow
fill_from_bundle(struct block *block, struct error *error)
{
	struct bundle *bundle = block->unfilled;
	const struct snapshot *snapshot = bundle->snapshot;
	struct stream *stream = &bundle->stream;

	for (; bundle->current < bundle->count; bundle->current++) {
		if (stream->reader == nullptr) {
			stream->reader =
			    store_file_open(snapshot->path, bundle->files[bundle->current], error);
			if (stream->reader == nullptr)
				return FLOW_FAILED;
			stats.files++;
		}
		enum flow flow = stream_next(stream, block, snapshot->request->hidden, error);
		if (flow == FLOW_ON && block->fill != nullptr)
			flow = block->fill(block, error);
		block->fill = fill_from_bundle;
		block->unfilled = bundle;
		if (flow != FLOW_END)
			return flow == FLOW_ON ? FLOW_AGAIN : flow;
		reader_close(stream->reader);
		*stream = (struct stream){ 0 };
	}
	block->origin = (struct origin){ 0 };
	block->signature.size = 0;
	return FLOW_ON;
}

/* Takes the small files that come next, if there are several. */
static bool
claim_bundle(struct snapshot *self, struct block *block)
{
	struct bundle bundle = { .snapshot = self };
	const size_t start = self->next_file;
	size_t end = start;

	for (const struct store_file *file; bundle.count < BUNDLE_FILES &&
	    (file = snapshot_next_file(self)) != nullptr && file->size <= SMALL_FILE_BYTES;
	    end = self->next_file)
		bundle.files[bundle.count++] = file;
	self->next_file = bundle.count > 1 ? end : start;
	if (bundle.count <= 1)
		return false;
	block->fill = fill_from_bundle;
	block->unfilled = memcpy(NEW(struct bundle), &bundle, sizeof(bundle));
	source_lend(&self->source, block);
	block_hold(block, free_bundle, block->unfilled);
	return true;
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct snapshot *self = (struct snapshot *)source;

	for (;;) {
		const enum flow flow = self->open_file != nullptr
		    ? self->open_file->next(self->open_file, block, error)
		    : FLOW_END;

		if (flow != FLOW_END)
			return flow;
		source_free(self->open_file);
		self->open_file = nullptr;
		if (!self->request->unsplit && claim_bundle(self, block))
			return FLOW_ON;
		const struct store_file *file = snapshot_next_file(self);
		if (file == nullptr)
			return FLOW_END;
		struct reader *reader = store_file_open(self->path, file, error);
		if (reader == nullptr)
			return FLOW_FAILED;
		self->open_file = input_stream(reader, false, self->request);
	}
}

static void
free_source(struct source *source)
{
	struct snapshot *self = (struct snapshot *)source;

	source_free(self->open_file);
	block_free(self->outline);
	free(self);
}

struct held_state {
	struct held_state *next;
	char *path;
	struct manifest manifest;
};

static const struct held_state *
hold_state(const char *path, struct error *error)
{
	static struct lock lock = LOCK_FREE;
	static struct held_state *all;

	lock_take(&lock);
	struct held_state *state = all;
	while (state != nullptr && strcmp(state->path, path) != 0)
		state = state->next;
	struct manifest manifest = { 0 };
	if (state == nullptr && manifest_read_and_hold(&manifest, path, error)) {
		state = NEW(struct held_state);
		*state = (struct held_state){ all, memory_string(bytes_of(path)), manifest };
		all = state;
	} else {
		manifest_free(&manifest);
	}
	lock_release(&lock);
	return state;
}

struct snapshot *
snapshot_open(const char *path, const struct request *request, struct error *error)
{
	const struct held_state *state = hold_state(path, error);

	if (state == nullptr)
		return nullptr;
	struct snapshot *self = NEW(struct snapshot);
	*self =
	    (struct snapshot){ .source = { .next = next, .free = free_source, .is_packed = true },
		    .request = request,
		    .path = state->path,
		    .manifest = &state->manifest,
		    .outline = block_new() };
	schema_add_schema(&self->source.schema, &self->manifest->schema);
	schema_to_block(&self->manifest->schema, self->outline);
	return self;
}

struct source *
input_store(const char *path, const struct request *request, struct error *error)
{
	struct snapshot *snapshot = snapshot_open(path, request, error);

	return snapshot != nullptr ? &snapshot->source : nullptr;
}
