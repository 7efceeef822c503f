#include "store/datafile.h"

#include "base/stats.h"
#include "base/tempfile.h"
#include "block/rebuild.h"
#include "store/partition.h"
#include "store/sweep.h"
#include "stream/encode.h"
#include "stream/stream.h"

/* The most that is merged at once: rows, bytes as stored, and bytes once decoded. */
enum { MERGE_ROWS = 2 * FULL_BLOCK_ROWS, MERGE_BYTES = 16 << 20, DECODED_BYTES = 24 << 20 };

struct writer {
	struct store *store;
	const struct pieces *pieces;
	int scratch;
	size_t claimed;
	struct new_file file;
};

/* Pieces that become one block, as a rule. */
struct job {
	const struct piece *first, *end;
	struct arena decoded;
	size_t nparts;
	struct block *parts, *merged;
	struct buffer output;
};

static void *
new_job(void)
{
	struct job *job = NEW(struct job);

	job->merged = block_new();
	return job;
}

static void
free_job(void *item)
{
	struct job *job = item;

	arena_free(&job->decoded);
	block_free(job->merged);
	buffer_free(&job->output);
	free(job->parts);
	free(job);
}

static enum flow
claim(void *context, void *item, struct error *error)
{
	struct writer *writer = context;
	struct job *job = item;

	if (writer->claimed == writer->pieces->count)
		return FLOW_END;
	const struct piece *first = &writer->pieces->list[writer->claimed++];
	uint64_t rows = first->rows, size = first->size;
	for (; first->kind != PIECE_COPIED && writer->claimed < writer->pieces->count;
	    writer->claimed++) {
		const struct piece *next = &writer->pieces->list[writer->claimed];

		rows += next->rows;
		size += next->size;
		if (next->partition != first->partition || next->kind == PIECE_COPIED ||
		    rows > MERGE_ROWS || size > MERGE_BYTES)
			break;
	}
	job->first = first;
	job->end = writer->pieces->list + writer->claimed;
	job->output.size = 0;
	return FLOW_ON;
}

static void
encode_parts(struct job *job, int level)
{
	for (size_t done = 0; done < job->nparts; block_clear(job->merged)) {
		done += block_concatenate(job->merged, job->parts + done, job->nparts - done);
		encode_packed(&job->output, job->merged, level);
	}
	job->nparts = 0;
	arena_clear(&job->decoded);
}

static bool
decode_parts(struct job *job, struct reader *reader, const struct piece *piece, struct error *error)
{
	struct stream stream = { .reader = reader, .offset = piece->offset, .unfinished = true };
	bool good = true;

	reader->position = piece->offset;
	stats.bytes_beyond += (int64_t)piece->size;
	while (good && stream.offset < piece->offset + piece->size) {
		/* The parts may be thousands, so they take turns with one arena. */
		struct block part = { .arena = job->decoded };

		good = stream_next(&stream, &part, true, error) == FLOW_ON &&
		    part.fill(&part, error) == FLOW_ON && block_load_all(&part, error);
		job->decoded = part.arena;
		APPEND(job->parts, job->nparts) = part;
	}
	return good;
}

static bool
read_piece(
    const struct writer *writer, struct job *job, const struct piece *piece, struct error *error)
{
	/* Threads share the scratch file, so this reader must neither move nor close it. */
	struct reader spooled = { .name = (char *)tempfile_directory(),
		.fd = writer->scratch,
		.seekable = true,
		.size = piece->offset + piece->size };
	struct reader *reader = piece->path != nullptr ? reader_open(piece->path, error) : &spooled;
	bool good = reader != nullptr;

	if (good && job->first + 1 == job->end && piece->kind != PIECE_ROUGH) {
		good = reader_read_at(reader, piece->offset,
		    buffer_reserve(&job->output, piece->size), piece->size, error);
		job->output.size = piece->size;
	} else if (good) {
		good = decode_parts(job, reader, piece, error);
	}
	if (reader != &spooled)
		reader_close(reader);
	buffer_free(&spooled.window);
	return good;
}

static enum flow
merge(void *context, void *item, struct error *error)
{
	const struct writer *writer = context;
	struct job *job = item;

	for (const struct piece *piece = job->first; piece < job->end; piece++) {
		if (!read_piece(writer, job, piece, error))
			return FLOW_FAILED;
		if (piece + 1 == job->end || job->decoded.held > DECODED_BYTES)
			encode_parts(job, writer->store->level);
	}
	return FLOW_ON;
}

static void
start_file(struct writer *writer, int64_t partition)
{
	char *directory = partition_directory(writer->store->manifest.period, partition);
	struct buffer marker = { 0 };

	writer->file = store_new_file(writer->store, directory, DATA_ENDING);
	member_add_start(&marker);
	new_file_write(&writer->file, buffer_bytes(&marker));
	buffer_free(&marker);
	free(directory);
}

static enum flow
write_job(void *context, void *item, struct error *error)
{
	struct writer *writer = context;
	struct store_file *facts = &writer->file.facts;
	struct job *job = item;

	if (writer->file.out == nullptr)
		start_file(writer, job->first->partition);
	for (const struct piece *piece = job->first; piece < job->end; piece++) {
		facts->rows += piece->rows;
		facts->range = range_union(facts->range, piece->range);
	}
	const bool is_last = job->end == writer->pieces->list + writer->pieces->count ||
	    job->end->partition != job->first->partition ||
	    facts->size + job->output.size >= DATA_FILE_FULL_BYTES;
	if (is_last)
		encode_end(&job->output, facts->rows, true);
	new_file_write(&writer->file, buffer_bytes(&job->output));
	if (is_last)
		store_finish_file(writer->store, &writer->file, &writer->store->manifest.data);
	return FLOW_ON;
}

bool
datafile_write(struct store *store, const struct pieces *pieces, int scratch, struct error *error)
{
	struct writer writer = { .store = store, .pieces = pieces, .scratch = scratch };
	const struct stage stages[] = { { merge, &writer, false }, { write_job, &writer, true } };
	const struct pipeline pipeline = { new_job, free_job, { claim, &writer, true }, stages,
		COUNT_OF(stages) };
	const bool good = pipeline_run(&pipeline, error);

	store_abandon_file(store, &writer.file);
	return good;
}
