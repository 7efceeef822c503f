/*
 * Rows of fields becoming the columns of a block. Fields are gathered as they were logged, so that
 * reading them, and finding how to write them back, is done once for each distinct one.
 */
#ifndef LOGCOL_LOG_GATHER_H
#define LOGCOL_LOG_GATHER_H

#include "base/dict.h"
#include "block/block.h"
#include "log/match.h"

enum { GATHER_BATCH = 128 };

/* The distinct texts of one field, and each row's. */
struct raw_column {
	struct field field;
	struct dict texts;
	uint32_t *codes;
	struct bytes batch[GATHER_BATCH]; /* the latest rows, not yet looked up */
};

/* All of it is in the block's arena, or is freed by gather_finish. */
struct gather {
	struct block *block;
	uint32_t most_rows;
	size_t nfields;
	struct raw_column **columns; /* by field; null until a row has it */
	const struct field *fields;

	/* A layout is a line less its fields: pairs of a text and the field that follows it. */
	struct dict layouts;
	uint32_t *row_layouts;
	struct dict signatures;
	uint32_t *signature_layouts;
	uint64_t last_signature;
	struct buffer scratch;
};

void gather_begin(
    struct gather *, struct block *, const struct field *, size_t nfields, uint32_t most_rows);
/* The line is with its end, and must last until gather_finish. signature is as a matcher's. */
void gather_row(
    struct gather *, struct bytes line, const struct span *, size_t nspans, uint64_t signature);
/* Gives the block a column for each field that some row had, and the shapes. */
void gather_finish(struct gather *);

#endif
