/* Putting rows in order, and keeping the first few. Past its memory it spills to TMPDIR. */
#ifndef LOGCOL_QUERY_ORDER_H
#define LOGCOL_QUERY_ORDER_H

#include "input/source.h"
#include "output/sink.h"
#include "query/select.h"

struct order_key {
	const struct expr *expr;
	bool descending;
	bool is_time; /* also in blocks that have it as text from elsewhere */
};

/* Borrows all. */
struct order {
	size_t nkeys;
	const struct order_key *keys;
	bool limit_per_first; /* the limit holds within each value of the first key */
	uint64_t limit;
	bool has_ties; /* rows may have equal keys, and then keep their order */
	struct step reshape; /* if it has a run, changes the columns once the keys are made */
	size_t memory;
};

/* Takes in any number of sources, and then is one. Free it as a source. */
struct ordering;

struct ordering *ordering_new(struct order);
struct sink *ordering_sink(struct ordering *);
struct source *ordering_source(struct ordering *);

#endif
