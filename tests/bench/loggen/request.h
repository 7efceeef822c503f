/* One request and its answer, in no format yet. Strings are unescaped ASCII. */
#ifndef LOGGEN_REQUEST_H
#define LOGGEN_REQUEST_H

#include <stdint.h>

/* Room for any generated URL, referer or agent. */
#define REQUEST_TEXT_BYTES 384

enum cache_result { CACHE_HIT, CACHE_MISS, CACHE_EXPIRED, CACHE_BYPASS };

struct request {
	int64_t start_us; /* since the epoch */
	uint32_t duration_ms;
	uint32_t status;
	uint32_t bytes;
	enum cache_result cache;
	uint64_t connection; /* the same throughout a visit */
	const char *ip;
	const char *user; /* this, referer and agent may be empty */
	const char *referer;
	const char *agent;
	const char *host;
	const char *method;
	const char *url;
	const char *protocol;
	const char *content_type;
};

#endif
