/*
 * Rows of fields becoming the columns of a block. Fields are gathered as they were logged, so that
 * reading them, and finding how to write them back, is done once for each distinct one.
 */
#ifndef LOGCOL_LOG_GATHER_H
#define LOGCOL_LOG_GATHER_H

#include "base/dict.h"
#include "block/block.h"
#include "log/cut.h"
#include "log/lexicon.h"
#include "log/shape.h"

constexpr int GATHER_BATCH = 128;

/* The texts of one field, and each row's. A row that lacks the field has the empty text. */
struct raw_column {
	struct field field;
	uint32_t count;
	const struct bytes *texts; /* these two are set when the gathering is finished */
	uint32_t *codes; /* null if row i has text i */
	bool is_distinct;
	bool is_direct; /* the direct layout has it */
	size_t nlayouts;
	uint32_t *layouts; /* those whose lines it is a piece of */
	struct bytes usual_slot;
	const struct spelling *unusual; /* may be null; for the shape being written */

	struct lexicon distinct;
	struct bytes *listed; /* in place of that, for texts that seldom repeat but in runs */
	struct bytes batch[GATHER_BATCH]; /* the latest rows, not yet looked up */
};

/* A line less its fields. */
struct line_layout {
	size_t count;
	struct raw_column **columns; /* by span */
	struct bytes
	    *texts; /* before each span, or null if it is no piece of the line; and the last */
};

/* All of it is in the block's arena, or is freed by gather_finish. */
struct gather {
	struct block *block;
	uint32_t most_rows;
	uint32_t room; /* in the arrays by row */
	struct arena early; /* has those, until they get room for all */
	size_t ncolumns;
	struct raw_column **columns;
	struct dict fields, names; /* of the columns; several fields may share a name */

	struct dict layout_keys;
	struct line_layout *layouts;
	size_t layout_bytes;
	uint32_t *row_layouts;

	struct dict signatures;
	uint32_t *signature_layouts;
	struct signature {
		const void *pattern;
		uint64_t choices; /* 0 says nothing */
	} last;

	uint32_t direct_layout;
	struct bytes **direct; /* by span: its column's batch; and then a spare one */
	size_t ndirect;
	struct bytes spare_batch[GATHER_BATCH];

	struct buffer scratch;
};

void gather_begin(struct gather *, struct block *, uint32_t most_rows);
/*
 * The line is with its end, and must last until its batch is full, or gather_finish. Gives false,
 * and adds nothing, if the block would have too many cells, texts or columns; for an empty block,
 * the columns are to blame.
 */
[[nodiscard]] bool gather_row(
    struct gather *, struct bytes line, const struct span *, size_t nspans, struct signature);
/*
 * Lets the caller put the texts of rows that have the latest row's layout straight into the
 * batches, from the next row's place on. Other rows must be added in their turn.
 */
void gather_direct_latest(struct gather *);
/* Adds such rows, from that place. Gives how many there was room for. */
uint32_t gather_direct_rows(struct gather *, uint32_t place, uint32_t count);
/* Has the block get a column for the field, even if no row has it. */
void gather_expect(struct gather *, const struct field *);
/* Gives the block a column for each field that some row had, and the shapes. */
void gather_finish(struct gather *);

#endif
