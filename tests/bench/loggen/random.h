/*
 * Seeded random numbers (SplitMix64). A stream started from a key gives the
 * fixed facts of a page or a client, so millions of them need no table.
 */
#ifndef LOGGEN_RANDOM_H
#define LOGGEN_RANDOM_H

#include <stdint.h>

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

/* An element of an array: any alike, or the early ones more often. */
#define RANDOM_ANY(random, array) ((array)[random_below(random, COUNT(array))])
#define RANDOM_FAVOURITE(random, array) ((array)[random_rank(random, COUNT(array))])

/*
 * C leaves the order of operands open, so draw at most once per expression:
 * otherwise compilers disagree on the log that a seed gives.
 */
struct random {
	uint64_t state;
};

/* The same seed and key always give the same stream. */
struct random random_keyed(uint64_t seed, uint64_t key);
uint64_t random_bits(struct random *);
/* In [0, 1). */
double random_unit(struct random *);
bool random_chance(struct random *, double probability);
uint32_t random_below(struct random *, uint32_t limit);
/* Below limit, by Zipf's law: rank r comes up in proportion to 1 / (r + 1). */
uint32_t random_rank(struct random *, uint32_t limit);
/* Roughly log-normal; sigma is the deviation of the logarithm. */
double random_around(struct random *, double median, double sigma);

#endif
