/* Which rows meet a condition. Like a column, it is a list of answers and a code for each row. */
#ifndef LOGCOL_QUERY_FLAGS_H
#define LOGCOL_QUERY_FLAGS_H

#include "block/block.h"

/* The answers are its own, and are changed in place. */
struct flags {
	uint32_t count;
	uint8_t *set; /* each 0 or 1 */
	const uint32_t *codes; /* null if row i has answer i */
};

/* With the answers still to be given. */
struct flags flags_new(struct arena *, uint32_t count, const uint32_t *codes);
struct flags flags_constant(struct arena *, bool answer, uint32_t rows);
bool flags_has(const struct flags *, bool answer);
void flags_invert(struct flags *);
/* Gives each row an answer of its own. */
void flags_spread(struct arena *, struct flags *, uint32_t rows);
/* Either, or else both. While they share their codes, no row is touched. */
void flags_combine(struct arena *, struct flags *, struct flags other, bool either, uint32_t rows);
/* Both need an answer for each row. */
uint32_t flags_count(const struct flags *, bool answer);
const uint32_t *flags_rows(struct arena *, const struct flags *, bool answer);
/* Keeps the rows whose answer is true. */
void flags_select(struct block *, struct flags);

#endif
