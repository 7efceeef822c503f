/* The aggregates that must see each distinct value of a group. */
#ifndef LOGCOL_QUERY_HOLISTIC_H
#define LOGCOL_QUERY_HOLISTIC_H

#include "query/aggregate.h"

/* 2^14 registers give a standard error of 0.8%. Partials depend on the number. */
enum { REGISTER_BITS = 14, REGISTERS = 1 << REGISTER_BITS, HIGHEST_RANK = 64 - REGISTER_BITS + 1 };

extern const struct aggregate_kind aggregate_distinct, aggregate_approx, aggregate_percentile;

/* Gives the sketch's register for a value, and the rank that the value would put there. */
uint32_t sketch_register(struct bytes value, uint64_t *rank);

#endif
