/*
 * A block: some rows of named, typed columns. One thread works on it at a time, and all that it
 * holds lasts until it is cleared. Columns are decoded only when someone loads them.
 */
#ifndef LOGCOL_BLOCK_BLOCK_H
#define LOGCOL_BLOCK_BLOCK_H

#include "base/buffer.h"
#include "base/threads.h"
#include "block/column.h"

enum {
	BLOCK_ROWS = 1 << 18, /* no block has more */
	BLOCK_CELLS = 1 << 24, /* rows times columns, at which a parser closes a block early */
	BLOCK_MOST_COLUMNS = 4096, /* visible ones */
	COLUMN_NAME_MOST_BYTES = 1024,
};

/* Of text, and there only if it is asked for. */
#define WHOLE_LINE_COLUMN "$0"

/* The key of the row that --other adds. */
#define OTHER_KEY "__other__"

/* Hidden columns. */
#define HEADER_COLUMN ".header" /* the W3C directives of each row: see log/header.h */
#define PARTIAL_COLUMN ".partial" /* what a partial says of itself: see query/facts.h */
#define SHAPE_COLUMN ".shape" /* how to rebuild each row's line: see log/shape.h */
#define WEIGHT_COLUMN ".weight" /* how many rows each stands for, once it is condensed */
#define WIDTH_COLUMN ".width" /* how many fields each line of text had */

/* Streams hold these letters. */
enum aside_kind {
	ASIDE_REJECTED = 'r',
	ASIDE_COMMENT = 'c', /* or a blank line */
	/*
	 * No line at all: a byte order mark, or a hole of NULs. If empty, the row that it precedes
	 * keeps its lack of a newline; so a row that has been filtered or moved never runs into the
	 * next.
	 */
	ASIDE_FILLER = 'f',
};

/* A part of a log that is not a row. */
struct aside {
	uint32_t row; /* that it precedes; the number of rows if it follows them all */
	enum aside_kind kind;
	struct bytes text; /* as in the log, with its line end */
};

/* Where a block's rows came from, for messages. */
struct origin {
	const char *file; /* null if unknown */
	const char *unit; /* "line" or "row" */
	uint64_t before; /* how many of them precede the block */
};

struct block {
	uint32_t rows;
	size_t ncolumns;
	struct column **columns;
	size_t nasides;
	const struct aside *asides; /* in order */
	bool live; /* was sent early because its input had paused */
	bool is_condensed;
	uint64_t sequence; /* rises from block to block */
	struct origin origin;
	struct bytes signature; /* of these stored lines of a log and no others; or of size 0 */
	const uint32_t *selection; /* each row's place before any was dropped; null if none was */

	/* Work that the source left to be done in parallel. FLOW_AGAIN: it has more blocks to give.
	 */
	enum flow (*fill)(struct block *, struct error *);
	void *unfilled;
	struct buffer input; /* the source's, which may lend it to the arena */
	struct buffer spare; /* for block_scratch */
	void *admitted; /* the sink's */
	struct buffer output; /* the sink's */

	struct arena arena;
	struct block_cleanup *cleanups;
};

struct block *block_new(void);
/* Borrows the rows, and may select others. Load in it only what the block will not share. */
struct block *block_copy(const struct block *);
/* Makes view such a copy, in the memory that it has. */
void block_borrow(struct block *view, const struct block *);
void block_free(struct block *);
/* Drops the rows and the arena's contents, but not what the source needs to fill it again. */
void block_empty(struct block *);
/* Readies it for the next claim. */
void block_clear(struct block *);
/* An empty buffer, until the next call. */
struct buffer *block_scratch(struct block *);
/* Has block_clear call release(resource). */
void block_hold(struct block *, void (*release)(void *), void *resource);

/* A column with no values yet. block_add_column also appends it. The name is borrowed. */
struct column *column_new(struct block *, const char *name, enum column_type);
struct column *block_add_column(struct block *, const char *name, enum column_type);
void block_append(struct block *, struct column *);
/* Not yet loaded; null if absent. Where the Nth column has a real name, $N finds it too. */
struct column *block_find(const struct block *, const char *name);
struct column *block_find_hidden(const struct block *, const char *name);
[[nodiscard]] bool block_load(struct block *, struct column *, struct error *);
[[nodiscard]] bool block_load_all(struct block *, struct error *);
/* Finds and loads. A column that is absent is all missing. Null on error. */
struct column *block_column(struct block *, const char *name, struct error *);

/*
 * For a question that needs only this column, and not the order of its rows. If the stream has
 * counted its values, the block becomes one row for each, with its weight, and no other column.
 */
[[nodiscard]] bool block_condense(struct block *, const char *name, struct error *);
/* Keeps these rows, which it borrows, and drops the asides. It decodes nothing. */
void block_select(struct block *, const uint32_t *rows, uint32_t count);
/* first, first + 1 and so on, in the arena. */
const uint32_t *block_row_range(struct block *, uint32_t first, uint32_t count);

/* Puts before the error the file and line of the first row that has this value. */
void block_locate_value(const struct block *, const struct values *, uint32_t code, struct error *);

#endif
