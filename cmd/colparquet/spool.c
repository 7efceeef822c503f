#include "spool.h"

#include "base/tempfile.h"
#include "block/rebuild.h"
#include "store/partition.h"

/* What a block has become. The drafts are in its output. */
struct drafted {
	struct evidence *evidence; /* by column */
	uint32_t count;
	struct spooled *groups;
};

/* Fresh memory costs more than encoding into it, so encoders pass from block to block. */
static struct encoder *
borrow_encoder(struct spool *self)
{
	lock_take(&self->lock);
	struct encoder *encoder =
	    self->nspare > 0 ? self->spare[--self->nspare] : NEW(struct encoder);
	lock_release(&self->lock);
	encoder->zone = self->zone;
	return encoder;
}

static void
return_encoder(struct spool *self, struct encoder *encoder)
{
	arena_clear(&encoder->arena);
	lock_take(&self->lock);
	self->spare[self->nspare++] = encoder;
	lock_release(&self->lock);
}

static bool
examine(struct spool *self, struct block *block, struct evidence *evidence, struct error *error)
{
	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];

		lock_take(&self->lock);
		const bool is_known = self->only_learns && strcmp(column->name, "time") != 0 &&
		    (column->type == TYPE_TEXT || table_has_text(self->table, column->name));
		lock_release(&self->lock);
		if (!is_known && !block_load(block, column, error))
			return false;
		evidence[i] = is_known ? (struct evidence){ .kinds = HAS_TEXT }
				       : evidence_of_column(&block->arena, column, self->zone);
	}
	return true;
}

/* The first second of each row's partition, as distinct values. */
static void
deal_by_time(const struct spool *self, struct block *block, struct values *partitions)
{
	const struct column *time = block_find(block, "time");
	const struct values times =
	    time != nullptr ? time->values : values_constant(&block->arena, BYTES(""), block->rows);
	int64_t *starts = ARENA_ARRAY(&block->arena, int64_t, times.count), start = 0, end = 0;
	struct clock clock = { .zone = self->zone };
	struct decimal instant;

	for (uint32_t code = 0; code < times.count; code++) {
		const int64_t seconds = value_instant(&times, code, &clock, &instant)
		    ? instant_seconds(instant)
		    : UNDATED_PARTITION;

		if (seconds < start || seconds >= end) {
			start = partition_at(self->period, seconds);
			end = partition_end(self->period, start);
		}
		starts[code] = start;
	}
	*partitions = (struct values){
		.form = FORM_NUMBER, .count = times.count, .numbers = starts, .codes = times.codes
	};
	values_make_distinct(&block->arena, partitions, block->rows);
}

static void
draft_group(struct encoder *encoder, struct buffer *out, const struct block *block,
    const struct evidence *evidence)
{
	for (size_t i = 0; i < block->ncolumns; i++) {
		wire_add_string(out, bytes_of(block->columns[i]->name));
		wire_add_u32(out, 0);
		const size_t start = out->size;
		if (block->rows < SMALL_GROUP_ROWS)
			chunk_save_rows(out, &block->columns[i]->values, block->rows);
		else
			chunk_draft(encoder, out, block->columns[i]->values, block->rows,
			    (evidence[i].kinds & HAS_TEXT) != 0);
		store_u32(out->data + start - 4, (uint32_t)(out->size - start));
		arena_clear(&encoder->arena);
	}
}

static void
draft_groups(struct spool *self, struct block *block, struct drafted *drafted)
{
	static const int64_t whole = 0;
	struct values partitions = { .count = 1, .numbers = &whole };
	const struct share *shares = nullptr;

	if (self->files != nullptr)
		partitions.numbers =
		    &self->file_partitions[dict_find(self->files, bytes_of(block->origin.file))];
	else if (self->is_partitioned)
		deal_by_time(self, block, &partitions);
	if (partitions.count > 1)
		shares = block_deal(block, partitions.codes, nullptr, partitions.count);
	struct encoder *encoder = borrow_encoder(self);
	struct block *part = block_new();
	drafted->count = partitions.count;
	drafted->groups = ARENA_ARRAY(&block->arena, struct spooled, partitions.count);
	for (uint32_t i = 0; i < partitions.count; i++) {
		const size_t start = block->output.size;

		if (!self->only_learns && shares != nullptr)
			block_take(part, block, &shares[i]);
		if (!self->only_learns)
			draft_group(encoder, &block->output, shares != nullptr ? part : block,
			    drafted->evidence);
		drafted->groups[i] =
		    (struct spooled){ partitions.numbers[i], start, block->output.size - start,
			    shares != nullptr ? shares[i].nrows : block->rows };
		block_clear(part);
	}
	block_free(part);
	return_encoder(self, encoder);
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	struct drafted *drafted = block->admitted = ARENA_ZEROS(&block->arena, struct drafted, 1);
	size_t visible = 0;

	for (size_t i = 0; i < block->ncolumns; i++)
		if (!block->columns[i]->hidden)
			block->columns[visible++] = block->columns[i];
	block->ncolumns = visible;
	block->nasides = 0;
	drafted->evidence = ARENA_ARRAY(&block->arena, struct evidence, visible);
	if (!examine(sink, block, drafted->evidence, error))
		return FLOW_FAILED;
	if (block->rows > 0)
		draft_groups(sink, block, drafted);
	return FLOW_ON;
}

static enum flow
keep(void *sink, struct block *block, struct error *error)
{
	struct spool *self = sink;
	const struct drafted *drafted = block->admitted;
	bool good = true;

	lock_take(&self->lock);
	for (size_t i = 0; good && i < block->ncolumns; i++)
		good = table_add(self->table, block->columns[i]->name, drafted->evidence[i], error);
	lock_release(&self->lock);
	for (uint32_t i = 0; i < drafted->count; i++) {
		APPEND(self->groups, self->count) = drafted->groups[i];
		self->groups[self->count - 1].offset += self->size;
	}
	if (!self->only_learns)
		outfile_write(self->scratch, buffer_bytes(&block->output));
	self->size += block->output.size;
	return flow_if(good);
}

static void
free_spool(struct sink *sink)
{
	struct spool *self = (struct spool *)sink;

	for (size_t i = 0; i < self->nspare; i++) {
		encoder_free(self->spare[i]);
		free(self->spare[i]);
	}
	free(self->spare);
	free(self->groups);
	outfile_abandon(self->scratch);
}

struct sink *
spool_start(struct spool *self)
{
	self->sink = (struct sink){ nullptr, prepare, keep, self->sink.commit, free_spool };
	self->lock = (struct lock)LOCK_FREE;
	self->spare = memory_zeroed(THREADS_MOST, sizeof(*self->spare));
	if (!self->only_learns)
		self->scratch = outfile_adopt(tempfile_scratch(), tempfile_directory());
	return &self->sink;
}
