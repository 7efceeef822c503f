/* All visits, interleaved in order of completion, as a server logs them. */
#ifndef LOGGEN_TRAFFIC_H
#define LOGGEN_TRAFFIC_H

#include "request.h"

struct traffic_plan {
	uint64_t seed;
	uint64_t rows;
	int64_t start_seconds;
	uint32_t days;
};

struct traffic;

/* Null without memory. Released with free. */
struct traffic *traffic_new(const struct traffic_plan *);
/* To be called once per planned row. The strings are valid until the next call. */
struct request traffic_next(struct traffic *);

#endif
