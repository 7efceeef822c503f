/* Small blocks for the tests of expressions. */
#ifndef LOGCOL_TESTS_SUPPORT_EXPR_H
#define LOGCOL_TESTS_SUPPORT_EXPR_H

#include "query/term.h"
#include "support.h"

/* The ways to hold a column, as bits. None may change a result. */
enum { HELD_AS_NUMBERS = 1, HELD_DISTINCT = 2, HELD_SUMMARIZED = 4, HELD_WAYS = 8 };

/* The cells stand between bars, and are borrowed. Sets the block's rows. */
struct column *sample_add(
    struct block *, const char *name, enum column_type, const char *cells, unsigned held);
/*
 * The expression's values between bars, or "exit N: " and the message. In the block's arena.
 * Also checks what block/column.h promises of a list of values.
 */
const char *sample_evaluate(struct block *, const char *expression, const struct scope *);

/* Each tries the expression on a column named x, held in every way. */
void expect_values(const struct scope *, enum column_type, const char *cells,
    const char *expression, const char *wanted);
void expect_failure(const struct scope *, enum column_type, const char *cells,
    const char *expression, int status, const char *words);

#endif
