/* A constant, read in every way that it can be, since a column's type is known only later. */
#ifndef LOGCOL_QUERY_LITERAL_H
#define LOGCOL_QUERY_LITERAL_H

#include "block/column.h"
#include "query/address.h"

/* What two things are compared as. */
enum domain { DOMAIN_BYTES, DOMAIN_NUMBER, DOMAIN_TIME, DOMAIN_ADDRESS, DOMAIN_COUNT };

enum literal_origin {
	LITERAL_BARE,
	LITERAL_QUOTED,
	LITERAL_GIVEN, /* a variable or a line of a file, where quotes cannot show what is meant */
};

struct literal {
	enum literal_origin origin;
	struct bytes written; /* less its quotes */
	struct bytes raw; /* with the escapes undone */
	enum domain spelled; /* what it looks like */
	bool is_duration; /* a number with a unit of time */
	bool fits[DOMAIN_COUNT];
	struct decimal keys[DOMAIN_COUNT]; /* where it fits, but not for bytes */
	struct address address;
};

/* Borrows the text. Times with no offset are read on the clock. */
struct literal literal_read(struct arena *, struct bytes, enum literal_origin, struct clock *);
/* What it is compared as with values of this type, whether or not it fits that. */
enum domain literal_domain(const struct literal *, enum column_type, bool is_ordering);
/* DOMAIN_BYTES where the type leaves it open. */
enum domain domain_of_type(enum column_type);
/* What orders a value in a domain other than bytes. False if it is missing or something else. */
[[nodiscard]] bool domain_key(
    enum domain, const struct values *, uint32_t code, struct clock *, struct decimal *);

/* True if summaries and numeric lists of this form hold the domain's keys. */
static inline bool
domain_has_form(enum domain domain, enum column_form form)
{
	return form != FORM_TEXT && domain == (form == FORM_TIME ? DOMAIN_TIME : DOMAIN_NUMBER);
}

#endif
