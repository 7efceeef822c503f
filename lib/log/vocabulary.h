/* What the names mean that logs give their fields: variables, JSON keys and W3C fields alike. */
#ifndef LOGCOL_LOG_VOCABULARY_H
#define LOGCOL_LOG_VOCABULARY_H

#include "base/dict.h"

/* What a field holds. The built-in formats give these letters. */
enum kind {
	KIND_UNSAID = 0,
	KIND_ANY = 'a',
	KIND_TEXT = 't',
	KIND_USER = 'u',
	KIND_AGENT = 'A',
	KIND_LIST = 'l', /* as of nginx's upstreams */
	KIND_SYSLOG = 'y', /* the header */
	KIND_HIT = 'H',
	KIND_ADDRESS = 'i',
	KIND_HOST = 'h', /* perhaps with a port */
	KIND_WITH_PORT = 'p',
	KIND_URL = 'U',
	KIND_STEM = 'S',
	KIND_QUERY = 'Q',
	KIND_MARKED_QUERY = 'q',
	KIND_REQUEST = 'r',
	KIND_ABSOLUTE_REQUEST = 'R',
	KIND_STATUS = 'c',
	KIND_SIZE = 'b',
	KIND_NUMBER = 'n', /* also seconds */
	KIND_MILLISECONDS = 'm',
	KIND_MICROSECONDS = 'x',
	KIND_NANOSECONDS = 'N',
	KIND_TIME_TAKEN = 'w', /* in the unit of the dialect */
	KIND_WITH_UNIT = 'W', /* as in 6.31ms */
	KIND_STAGE = 'g',
	KIND_TIME = 'T',
	KIND_COMMON_TIME = 'C',
	KIND_UTC_TIME = 'I',
	KIND_DATE = 'D',
	KIND_CLOCK = 'K',
	KIND_START = 'B',
	KIND_END = 'E',
};

#define CADDY_WITNESS "request.uri"

struct meaning {
	const char *column; /* null if the field keeps its own name */
	enum kind kind;
	uint32_t rank; /* of two names for one column, the lower gets it */
	const char
	    *witness; /* may be null; the meaning holds only in a log that has this name too */
};

/* Threads may share it. */
struct vocabulary {
	struct dict names;
	struct meaning *meanings;
};

void vocabulary_init(struct vocabulary *, struct arena *);
void vocabulary_free(struct vocabulary *);
/* Null if it has none. Case and punctuation do not count, unless the name implies a unit. */
const struct meaning *vocabulary_find(const struct vocabulary *, struct bytes name);

/* Who writes a W3C field of this name: anyone, or only one of these. */
enum vendor { VENDOR_NONE, VENDOR_W3C, VENDOR_CLOUDFRONT, VENDOR_IIS };

enum vendor vocabulary_vendor(struct bytes name);
/* Whether it is all of a name that CloudFront writes, and that other JSON is unlikely to have. */
bool vocabulary_is_cloudfront(struct bytes name);
/* Where a column stands among the common ones; the same for all others, and after them. */
size_t vocabulary_column_place(const char *column);

#endif
