/* Cutting one piece of a line, such as a request or an address with its port, into fields. */
#ifndef LOGCOL_LOG_CUT_H
#define LOGCOL_LOG_CUT_H

#include "log/digits.h"
#include "log/notation.h"

enum cut {
	CUT_NONE,
	CUT_MARK, /* a query, less its question mark */
	/* These have a second field, for the port. */
	CUT_HOST, /* an IPv6 address has a port only if it is in brackets */
	CUT_PORT, /* at the last colon */
	/* These have the fields below, as far as they can give them. */
	CUT_REQUEST,
	CUT_URL, /* which may be absolute */
	CUT_ABSOLUTE_REQUEST,
};

enum { OF_URL, OF_METHOD, OF_PROTOCOL, OF_SCHEME, OF_HOST, OF_PORT, MOST_CUT_FIELDS };

/* One that starts before the end of an earlier one is a value, but no piece of the line. */
struct span {
	struct bytes text;
	const struct field *field;
};

/* A signature holds two bits for each choice made on the way, below a leading 1; or is 0. */
enum { CHOICE_BITS = 2, SIGNATURE_BITS = 56 };

struct cutter {
	struct span *span; /* the next */
	uint64_t signature;
};

static inline size_t
cut_field_count(enum cut cut)
{
	return cut > CUT_REQUEST ? MOST_CUT_FIELDS
	    : cut == CUT_REQUEST ? OF_SCHEME
	    : cut >= CUT_HOST    ? 2
				 : 1;
}

static inline void
cutter_add(struct cutter *cutter, const struct field *field, const char *start, const char *end)
{
	*cutter->span++ = (struct span){ bytes_between(start, end), field };
}

static inline void
cutter_note(struct cutter *cutter, uint64_t choice)
{
	const bool fits = cutter->signature != 0 && cutter->signature >> SIGNATURE_BITS == 0;

	cutter->signature = fits ? cutter->signature << CHOICE_BITS | choice : 0;
}

/* True for most hosts that have neither a port nor brackets, and for no other. */
static inline bool
cut_is_bare_host(struct bytes text)
{
	if (text.size < 8)
		return false;
	const uint64_t end = load_u64(bytes_end(text) - 8);
	return (bytes_that_are(end, ':') | bytes_that_are(end, ']')) == 0 &&
	    other_than_digits(end) != 0;
}

/* For any cut but none. It takes and gives the cutter by value, which keeps that in registers. */
struct cutter cutter_cut(struct cutter, enum cut, const struct field *, struct bytes text);

/* For any cut. */
static inline void
cutter_take(struct cutter *cutter, enum cut cut, const struct field *fields, struct bytes text)
{
	if (cut == CUT_NONE)
		cutter_add(cutter, fields, text.data, bytes_end(text));
	else
		*cutter = cutter_cut(*cutter, cut, fields, text);
}

#endif
