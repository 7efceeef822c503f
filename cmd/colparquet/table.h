/*
 * The one schema of an export. Each column gets the narrowest type that holds every value seen,
 * so no type is known before the last block.
 */
#ifndef LOGCOL_COLPARQUET_TABLE_H
#define LOGCOL_COLPARQUET_TABLE_H

#include "block/schema.h"

enum { MILLISECOND_DIGITS = 3, NARROW_DECIMAL_DIGITS = 18 };

/* A tree's record holds these bits. */
enum {
	HAS_TEXT = 1,
	HAS_NUMBER = 2,
	HAS_TIME = 4,
	HAS_HUGE = 8, /* a whole number past 64 bits */
	MEANS_NUMBER = 16, /* the column's own type, which decides if it has no values */
	MEANS_TIME = 32,
};

struct evidence {
	uint8_t kinds;
	uint8_t whole_digits, scale; /* the most before and after the point */
	char sample[40]; /* of text where numbers or times were meant; else empty */
};

/* Also readies a loaded column's values for export: numbers as such, and "-" as missing. */
struct evidence evidence_of_column(struct arena *, struct column *, struct zone);

enum field_type { FIELD_STRING, FIELD_BIGINT, FIELD_DECIMAL, FIELD_TIMESTAMP };

struct field {
	struct evidence evidence;
	/* Set by table_settle. */
	const char *name;
	enum field_type type;
	uint8_t precision, scale;
};

/* Held in 16 bytes, and not as a 64-bit integer. */
static inline bool
field_is_wide(const struct field *field)
{
	return field->type == FIELD_DECIMAL && field->precision > NARROW_DECIMAL_DIGITS;
}

/* Starts as all zeros. */
struct table {
	struct schema columns; /* the names that the inputs use */
	struct field *fields; /* by place in columns */
	struct schema names; /* holds those of the fields */
};

/* Gives false if that would be one column too many. */
[[nodiscard]] bool table_add(struct table *, const char *column, struct evidence, struct error *);
/* True if no value could make the column anything but a string. */
bool table_has_text(const struct table *, const char *column);
/* Chooses the types. For a tree, names are made fit for Athena, and differ from the keys. */
void table_settle(struct table *, const char *const *keys, size_t nkeys);
/* Appends a settled field's type, as Athena spells it. */
void field_format_type(const struct field *, struct buffer *);
void table_free(struct table *);

#endif
