/* A source yields blocks in order: those of files, of a parsed log, or of an answer. */
#ifndef LOGCOL_INPUT_SOURCE_H
#define LOGCOL_INPUT_SOURCE_H

#include <stdatomic.h>

#include "block/schema.h"
#include "block/step.h"

/* The text that one block is cut from, when the block is to be stored. */
enum { LARGE_BLOCK_BYTES = 48 << 20 };

#define RAW_LOG_ADVICE "this looks like a raw log: pipe it through logsplit first"
#define INPUT_CHANGED "the input changed while it was being read; try again"

/* What is wanted of the inputs. It outlasts them, and may grow until the first block is taken. */
struct request {
	struct dict names; /* of the columns; borrowed, and NUL-terminated */
	bool all_columns;
	bool hidden; /* the hidden columns and the asides too */
	bool as_logged; /* only what logsplit wrote, and no file that was put beside it */
	/* If not null, blocks and files whose summaries fail it need not be read. */
	bool (*may_match)(const void *test, const struct block *);
	const void *test;

	bool header_in;
	char separator; /* of text; 0 for tab */
	bool large_blocks; /* they compress better; small ones stay in the cache */
	bool unsplit; /* no block may be filled twice */
};

bool request_wants(const struct request *, const char *name);

enum survey {
	SURVEY_FIRST, /* the first block of each input */
	SURVEY_HANDY, /* as far as can be seen without waiting */
	SURVEY_FAR, /* until the requested names are found, within reason */
};

struct source {
	/* Does the least that must be done in order, and leaves the rest to block->fill. */
	enum flow (*next)(struct source *, struct block *, struct error *);
	/* May be null. Adds to the schema by looking ahead. */
	bool (*survey)(struct source *, enum survey, struct error *);
	/* May be null, for never. Whether a column that no block has had yet could still come. */
	bool (*may_gain)(const struct source *, const char *name);
	void (*free)(struct source *);
	atomic_uint holders; /* besides its owner: blocks that need it after it has ended */

	/* Of its files as they were when opened, to tell whether two passes read the same. */
	uint64_t stamp;

	/* What surveys have found. */
	struct schema schema;
	bool is_text, is_packed, is_live;
	const char *advice; /* for a user who names a column that it lacks; may be null */

	/* What each block goes through once it is filled. */
	size_t nsteps;
	struct step *steps;
};

void source_add_step(struct source *, struct step);
[[nodiscard]] bool source_survey(struct source *, enum survey, struct error *);
bool source_may_gain(const struct source *, const char *name);
/* True if the schema has every name of the request. */
bool source_has_all(const struct source *, const struct request *);
/* Keeps the source until the block is cleared, also if it is freed before. */
void source_lend(struct source *, struct block *);
void source_free(struct source *);

#endif
