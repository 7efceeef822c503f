/* Sources side by side. Where their blocks do not line up, they are shared out in slices. */
#include <inttypes.h>

#include "input/input.h"
#include "input/text_block.h"

/* A part's block, held by the paste until it is used up, and by each block made from it. */
struct piece {
	struct paste *paste;
	struct block *block;
	struct lock loading; /* guards the block, whose columns are loaded by whoever is first */
	atomic_uint holders;
	struct piece *next_spare;
};

struct part {
	struct paste_part given;
	struct piece *piece; /* null between blocks */
	uint32_t used; /* rows of the piece */
	bool ended;
	struct schema columns; /* its own */
	size_t nplaces, *places; /* of each of those in the pasted schema */
};

struct paste {
	struct source source;
	size_t count;
	struct part *parts;
	uint64_t rows;
	const struct part *keeper; /* of the hidden columns and asides: the first that has any */
	struct lock lock; /* guards the spares, whose memory is warm */
	struct piece *spares;
};

struct slice {
	struct piece *piece;
	struct column *column;
	struct dictfile *dictionary;
};

static struct piece *
take_piece(struct paste *self)
{
	lock_take(&self->lock);
	struct piece *piece = self->spares;
	if (piece != nullptr)
		self->spares = piece->next_spare;
	lock_release(&self->lock);
	if (piece == nullptr) {
		piece = NEW(struct piece);
		piece->paste = self;
		piece->block = block_new();
		piece->loading = (struct lock)LOCK_FREE;
	}
	piece->holders = 1;
	return piece;
}

static void
release_piece(void *held)
{
	struct piece *piece = held;

	if (piece == nullptr || --piece->holders > 0)
		return;
	block_clear(piece->block);
	lock_take(&piece->paste->lock);
	piece->next_spare = piece->paste->spares;
	piece->paste->spares = piece;
	lock_release(&piece->paste->lock);
}

/* Positions are counted anew, and a name that is taken gets _2, _3 and so on. */
static size_t
add_name(struct paste *self, const struct part *part, struct schema_column column)
{
	struct schema *schema = &self->source.schema;
	const char *wished = part->given.name != nullptr ? part->given.name : column.name;
	char *name = column_position(wished) > 0 && part->given.name == nullptr
	    ? memory_printf("$%zu", schema->nvisible + 1)
	    : schema_unused_name(schema, wished);

	column.name = name;
	const size_t place = schema_add(schema, column);
	free(name);
	return place;
}

/* Null for a column that is not passed on. */
static const char *
pasted_name(struct paste *self, struct part *part, struct schema_column column)
{
	if (column.hidden && self->keeper == nullptr && strcmp(column.name, WIDTH_COLUMN) != 0)
		self->keeper = part;
	if (column.hidden && (self->keeper != part || strcmp(column.name, WIDTH_COLUMN) == 0))
		return nullptr;
	const size_t own = schema_add(&part->columns, column);
	if (own == part->nplaces)
		APPEND(part->places, part->nplaces) = add_name(self, part, column);
	return self->source.schema.columns[part->places[own]].name;
}

static bool
survey(struct source *source, enum survey depth, struct error *error)
{
	struct paste *self = (struct paste *)source;

	for (struct part *part = self->parts; part < self->parts + self->count; part++) {
		const struct schema *schema = &part->given.source->schema;

		if (!source_survey(part->given.source, depth, error))
			return false;
		for (size_t i = 0; i < schema->count; i++)
			pasted_name(self, part, schema->columns[i]);
	}
	return true;
}

static bool
may_gain(const struct source *source, const char *name)
{
	const struct paste *self = (const struct paste *)source;

	for (size_t i = 0; i < self->count; i++)
		if (source_may_gain(self->parts[i].given.source, name))
			return true;
	return false;
}

/* Until the part has rows or asides to give, or has ended. */
static bool
advance(struct paste *self, struct part *part, struct error *error)
{
	while (part->piece == nullptr && !part->ended) {
		struct piece *piece = take_piece(self);
		struct block *block = piece->block;
		enum flow flow = part->given.source->next(part->given.source, block, error);

		if (flow == FLOW_ON && block->fill != nullptr)
			flow = block->fill(block, error);
		if (flow == FLOW_ON && part->given.name != nullptr && block->ncolumns > 1)
			flow = flow_if(
			    fail(error, "%s: has several columns, among files that have one each",
				part->given.label));
		part->ended = flow != FLOW_ON;
		part->used = 0;
		if (flow == FLOW_ON && (block->rows > 0 || block->nasides > 0))
			part->piece = piece;
		else
			release_piece(piece);
		if (flow == FLOW_FAILED)
			return false;
	}
	return true;
}

static bool
load_slice(struct block *block, struct column *column, struct error *error)
{
	const struct slice *slice = column->encoded;

	lock_take(&slice->piece->loading);
	const bool good = block_load(slice->piece->block, slice->column, error);
	column->values = slice->column->values;
	lock_release(&slice->piece->loading);
	if (!good)
		return false;
	return slice->dictionary == nullptr ||
	    dictfile_decode(slice->dictionary, block, column, false, error);
}

static void
add_asides(struct block *block, const struct block *from, uint32_t first)
{
	const uint32_t end = first + block->rows;
	struct aside *asides = ARENA_ARRAY(&block->arena, struct aside, from->nasides);

	for (size_t i = 0; i < from->nasides; i++) {
		const uint32_t row = from->asides[i].row;

		asides[block->nasides] = from->asides[i];
		asides[block->nasides].row -= first;
		block->nasides += row >= first && (row < end || end == from->rows);
	}
	block->asides = asides;
}

/* rows is null where the block has all of the piece. */
static void
add_slice(struct block *block, const char *name, const struct part *part, struct column *theirs,
    const uint32_t *rows)
{
	struct dictfile *dictionary = part->given.dictionary;
	struct column *ours =
	    block_add_column(block, name, dictionary != nullptr ? theirs->id_of : theirs->type);

	ours->id_of = theirs->id_of;
	if (dictionary == nullptr)
		ours->summary = theirs->summary;
	ours->hidden = theirs->hidden;
	ours->stored_bytes = part->used == 0 ? theirs->stored_bytes : 0;
	/* Decoded as our own, it is spared the rows that a filter drops. */
	if (rows == nullptr && dictionary == nullptr && theirs->decode != nullptr &&
	    theirs->selection == nullptr) {
		ours->decode = theirs->decode;
		ours->decode_counts = theirs->decode_counts;
		ours->encoded = theirs->encoded;
		return;
	}
	struct slice *slice = ARENA_ARRAY(&block->arena, struct slice, 1);
	*slice = (struct slice){ part->piece, theirs, dictionary };
	ours->decode = load_slice;
	ours->encoded = slice;
	ours->selection = rows;
}

static bool
add_slices(struct paste *self, struct part *part, struct block *block, struct error *error)
{
	struct block *from = part->piece->block;
	const uint32_t *rows =
	    block->rows < from->rows ? block_row_range(block, part->used, block->rows) : nullptr;

	if (part + 1 < self->parts + self->count && part->given.source->is_text &&
	    from->ncolumns > 1 && part->given.name == nullptr &&
	    block_find(from,
		text_position_name(&block->arena, part->given.source->schema.nvisible)) != nullptr)
		return fail(error,
		    "%s: a line has more fields than the first, so they cannot line up with the "
		    "next input",
		    part->given.label);
	for (size_t i = 0; i < from->ncolumns; i++) {
		struct column *theirs = from->columns[i];
		const char *name = pasted_name(self, part,
		    (struct schema_column){ theirs->name, theirs->type, theirs->hidden });

		if (name != nullptr)
			add_slice(block, name, part, theirs, rows);
	}
	if (from->nasides > 0 && self->keeper == nullptr)
		self->keeper = part;
	if (self->keeper == part)
		add_asides(block, from, part->used);
	block->live |= from->live;
	part->piece->holders++;
	block_hold(block, release_piece, part->piece);
	part->used += block->rows;
	if (part->used == from->rows) {
		release_piece(part->piece);
		part->piece = nullptr;
	}
	return true;
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct paste *self = (struct paste *)source;
	const struct part *ended = nullptr, *shortest = nullptr;
	uint32_t rows = 0;

	for (struct part *part = self->parts; part < self->parts + self->count; part++) {
		if (!advance(self, part, error))
			return FLOW_FAILED;
		if (part->piece == nullptr) {
			ended = part;
		} else if (shortest == nullptr || part->piece->block->rows - part->used < rows) {
			shortest = part;
			rows = part->piece->block->rows - part->used;
		}
	}
	if (shortest == nullptr)
		return FLOW_END;
	if (ended != nullptr && rows > 0)
		return flow_if(fail(error, "%s has %" PRIu64 " rows, but %s has more",
		    ended->given.label, self->rows, shortest->given.label));
	source_lend(source, block);
	block->rows = rows;
	for (struct part *part = self->parts; part < self->parts + self->count; part++)
		if (part->piece != nullptr && (rows > 0 || part->piece->block->rows == 0) &&
		    !add_slices(self, part, block, error))
			return FLOW_FAILED;
	self->rows += rows;
	return FLOW_ON;
}

static void
free_source(struct source *source)
{
	struct paste *self = (struct paste *)source;

	for (struct part *part = self->parts; part < self->parts + self->count; part++) {
		release_piece(part->piece);
		source_free(part->given.source);
		if (part->given.dictionary != nullptr)
			dictfile_close(part->given.dictionary);
		schema_free(&part->columns);
		free(part->places);
	}
	while (self->spares != nullptr) {
		struct piece *piece = take_piece(self);

		block_free(piece->block);
		free(piece);
	}
	free(self->parts);
	free(self);
}

struct source *
paste_new(void)
{
	struct paste *self = NEW(struct paste);

	self->source = (struct source){
		.next = next, .survey = survey, .may_gain = may_gain, .free = free_source
	};
	self->lock = (struct lock)LOCK_FREE;
	return &self->source;
}

void
paste_add(struct source *source, struct paste_part given)
{
	struct paste *self = (struct paste *)source;

	APPEND(self->parts, self->count) = (struct part){ .given = given };
}
