/* Turning what was spooled into row groups, once the table is settled. */
#include "block/rebuild.h"
#include "spool.h"
#include "stream/reader.h"

/* The most that is joined: rows, bytes as spooled, and parts times columns. */
enum { JOINED_ROWS = BLOCK_ROWS / 2, JOINED_BYTES = 16 << 20, JOINED_PIECES = 1 << 18 };

struct unloading {
	const struct spool *spool;
	size_t next;
	void (*take)(void *context, const struct group *);
	void *context;
};

/* One row group, of one part or of several small ones. */
struct job {
	const struct spooled *parts;
	size_t nparts;
	struct arena saved;
	struct block *joined;
	struct encoder encoder;
	struct group group;
};

static void *
new_job(void)
{
	struct job *job = NEW(struct job);

	job->joined = block_new();
	return job;
}

static void
free_job(void *item)
{
	struct job *job = item;

	arena_free(&job->saved);
	block_free(job->joined);
	encoder_free(&job->encoder);
	free(job);
}

static enum flow
claim(void *context, void *item, struct error *error)
{
	struct unloading *self = context;
	const struct spool *spool = self->spool;
	struct job *job = item;

	if (self->next == spool->count)
		return FLOW_END;
	const struct spooled *first = job->parts = &spool->groups[self->next++];
	uint64_t size = first->size;
	job->group = (struct group){ first->partition, first->rows, nullptr };
	for (job->nparts = 1; self->next < spool->count; job->nparts++, self->next++) {
		const struct spooled *part = &spool->groups[self->next];

		size += part->size;
		if (MAX(first->rows, part->rows) >= SMALL_GROUP_ROWS ||
		    part->partition != first->partition ||
		    job->group.rows + part->rows > JOINED_ROWS || size > JOINED_BYTES ||
		    job->nparts * spool->table->columns.count >= JOINED_PIECES)
			break;
		job->group.rows += part->rows;
	}
	return FLOW_ON;
}

/* What was spooled of each column, and within that of each part; empty if it lacks the column. */
static struct bytes *
read_pieces(const struct spool *spool, struct job *job, struct error *error)
{
	const struct schema *columns = &spool->table->columns;
	const struct reader scratch = { .name = spool->scratch->name, .fd = spool->scratch->fd };
	struct bytes *pieces = ARENA_ARRAY(&job->saved, struct bytes, columns->count * job->nparts);

	for (size_t i = 0; i < columns->count * job->nparts; i++)
		pieces[i] = BYTES("");
	for (size_t i = 0; i < job->nparts; i++) {
		const struct spooled *part = &job->parts[i];
		char *saved = arena_alloc(&job->saved, part->size, 1);

		if (!reader_read_at(&scratch, part->offset, saved, part->size, error))
			return nullptr;
		for (struct wire wire = { .rest = { saved, part->size } }; wire.rest.size > 0;) {
			const uint32_t place = dict_find(&columns->names[0], wire_string(&wire));

			pieces[place * job->nparts + i] = wire_take(&wire, wire_u32(&wire));
		}
	}
	return pieces;
}

/* The draft of one column of all the parts. */
static struct bytes
join_rows(struct job *job, const struct bytes *pieces, const struct field *field)
{
	struct block *joined = job->joined;
	struct block *parts = ARENA_ZEROS(&joined->arena, struct block, job->nparts);
	struct column **columns = ARENA_ARRAY(&joined->arena, struct column *, job->nparts);
	struct buffer *draft = block_scratch(joined);

	for (size_t i = 0; i < job->nparts; i++) {
		parts[i].rows = job->parts[i].rows;
		if (pieces[i].size == 0)
			continue;
		columns[i] = column_new(joined, field->name, TYPE_TEXT);
		columns[i]->values = chunk_load_rows(&joined->arena, pieces[i], parts[i].rows);
		parts[i].columns = &columns[i];
		parts[i].ncolumns = 1;
	}
	block_concatenate(joined, parts, job->nparts);
	if (joined->ncolumns > 0)
		chunk_draft(&job->encoder, draft, joined->columns[0]->values, joined->rows,
		    field->type == FIELD_STRING);
	const struct bytes kept = arena_copy(&job->saved, buffer_bytes(draft));
	arena_clear(&job->encoder.arena);
	block_clear(joined);
	return kept;
}

static enum flow
finish(void *context, void *item, struct error *error)
{
	const struct spool *spool = ((const struct unloading *)context)->spool;
	const struct table *table = spool->table;
	struct job *job = item;
	struct bytes *pieces = read_pieces(spool, job, error);
	struct chunk *chunks = ARENA_ARRAY(&job->saved, struct chunk, table->columns.count);

	if (pieces == nullptr)
		return FLOW_FAILED;
	job->encoder.zone = spool->zone;
	for (size_t i = 0; job->parts->rows < SMALL_GROUP_ROWS && i < table->columns.count; i++)
		pieces[i * job->nparts] =
		    join_rows(job, &pieces[i * job->nparts], &table->fields[i]);
	for (size_t i = 0; i < table->columns.count; i++)
		chunks[i] = chunk_finish(
		    &job->encoder, pieces[i * job->nparts], job->group.rows, &table->fields[i]);
	job->group.chunks = chunks;
	return FLOW_ON;
}

static enum flow
hand_over(void *context, void *item, struct error *error)
{
	const struct unloading *self = context;
	struct job *job = item;

	self->take(self->context, &job->group);
	arena_clear(&job->encoder.arena);
	arena_clear(&job->saved);
	return FLOW_ON;
}

static int
compare_groups(const void *a, const void *b)
{
	const struct spooled *first = a, *second = b;

	if (first->partition != second->partition)
		return first->partition < second->partition ? -1 : 1;
	return (first->offset > second->offset) - (first->offset < second->offset);
}

void
spool_unload(struct spool *spool, void (*take)(void *, const struct group *), void *context)
{
	struct unloading self = { spool, 0, take, context };
	const struct stage stages[] = { { finish, &self, false }, { hand_over, &self, true } };
	const struct pipeline pipeline = { new_job, free_job, { claim, &self, true }, stages,
		COUNT_OF(stages) };
	struct error error;

	if (spool->count > 0)
		qsort(spool->groups, spool->count, sizeof(*spool->groups), compare_groups);
	if (!pipeline_run(&pipeline, &error))
		fatal_error(&error);
}
