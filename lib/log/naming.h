/* Giving the names in a line's layout their columns, each column once. */
#ifndef LOGCOL_LOG_NAMING_H
#define LOGCOL_LOG_NAMING_H

#include "log/cut.h"
#include "log/vocabulary.h"

/* What follows a pattern's end on a line becomes columns extra1, extra2 and so on. */
#define EXTRA_PREFIX "extra"

/* Leaves room in a column's name for escapes and a suffix. */
enum { MOST_NAME_BYTES = 240 };

/* What holds for all the fields of a format. */
struct dialect {
	const struct vocabulary *vocabulary;
	const struct notation *texts;
	const struct time_reading *time;
	enum vendor vendor;
	bool is_json;
};

/* A meaning that was tried on a value. A naming holds for any values that fare the same. */
struct trial {
	struct field field;
	bool suited;
	const struct trial *next;
};

struct name {
	struct bytes text;
	/* Of a variable that the vocabulary does not settle. Then the name is the column's. */
	enum kind kind;
	const struct time_reading *time; /* may be null, for the dialect's */
	/* JSON only. A value that does not suit the name's meaning leaves it its own name. */
	struct bytes value;
	bool is_array;

	/* What naming_assign finds, with the kind. */
	enum cut cut;
	struct field *fields; /* as many as the cut has */
	const struct trial *trials; /* may be null */
	const char *own; /* null if that is its column, or is some other's */
};

void naming_assign(struct arena *, const struct dialect *, struct name *, size_t count);
/* For a field whose notation does not accept just anything. */
bool naming_suits(const struct field *, struct bytes value);
/* For a column that holds whatever was logged. */
struct field naming_plain_field(const struct dialect *, const char *column);

#endif
