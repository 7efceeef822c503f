/* Many questions, answered in one pass: each block goes to the grouping of every one. */
#ifndef LOGCOL_LOGREPORT_INQUIRY_H
#define LOGCOL_LOGREPORT_INQUIRY_H

#include "query/question.h"

/* A question in the words of colgroup's options. All but the aggregates may be null. */
struct inquiry {
	const char *where, *keys, *aggregates;
	const char *largest_first; /* a column of the answer; ties go by key */
	uint64_t limit;
};

struct inquiries;

/* They share the memory. Borrows the scope, and the texts of the list. */
struct inquiries *inquiries_new(
    const struct inquiry *list, size_t count, const struct scope *, size_t memory);
/* Takes blocks whose columns are loaded. */
struct sink *inquiries_sink(struct inquiries *);
/* Once for each, after the last block. Null on error. */
struct source *inquiries_answer(struct inquiries *, size_t index, struct error *);
void inquiries_free(struct inquiries *);

#endif
