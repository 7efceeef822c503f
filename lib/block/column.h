/*
 * A column of a block: a list of values, and for each row the code of its value.
 *
 * A value is text (see base/escape.h), and the empty value is missing. Where every value prints
 * back exactly, the list may be held as numbers instead; that never changes a result.
 *
 * Every value is used by some row, and values stand in the order in which rows first use them.
 * So work on values is never wasted, and a bad value is always some row's.
 */
#ifndef LOGCOL_BLOCK_COLUMN_H
#define LOGCOL_BLOCK_COLUMN_H

#include "base/arena.h"
#include "base/instant.h"

constexpr int64_t NUMBER_MISSING = INT64_MIN;

enum { VALUE_MOST_BYTES = MAX(DECIMAL_MOST_BYTES, INSTANT_MOST_BYTES) };

/* What the values mean. Streams hold these numbers. */
enum column_type {
	TYPE_FOREIGN = 0, /* text from elsewhere: may hold numbers, times, and "-" for none */
	TYPE_TEXT = 1,
	TYPE_NUMBER = 2,
	TYPE_TIME = 3,
	TYPE_ID = 4, /* numbers that stand for lines of a dictionary */
	TYPE_COUNT,
};

/* How the values are held. Streams hold these numbers. */
enum column_form { FORM_TEXT = 0, FORM_NUMBER = 1, FORM_TIME = 2, FORM_COUNT };

/* What is known of a column without decoding it. It stays true when rows are dropped. */
struct summary {
	enum column_form form; /* FORM_TEXT if nothing is; else all values are such, or missing */
	bool has_missing;
	bool is_tight; /* until rows are dropped, some have the least and the greatest */
	struct decimal least, greatest;
};

/* Everything is borrowed, as a rule from the block's arena, and is never changed in place. */
struct values {
	enum column_form form;
	bool distinct; /* known to hold no value twice */
	uint8_t scale; /* of numbers: units per one, or per second, as a power of ten */
	uint8_t digits; /* trailing zeros are printed up to this many places */
	uint32_t count;
	const struct bytes *texts; /* for FORM_TEXT */
	const int64_t *numbers; /* for the others */
	const uint32_t *codes; /* null if row i has value i */
};

struct block;

struct column {
	const char *name;
	enum column_type type;
	enum column_type id_of; /* for TYPE_ID: the type of what the ids stand for */
	bool hidden; /* carried along for logjoin and the like, and not for users to name */
	struct summary summary;
	uint64_t stored_bytes; /* that it takes in its stream */
	struct values values; /* valid after block_load */

	/*
	 * Work that block_load has still to do: decode, and then keep only the selected rows,
	 * unless decode has done that too and has cleared the selection.
	 */
	bool (*decode)(struct block *, struct column *, struct error *);
	/* May be null. In place of decode: each value once, and how many rows have it. */
	bool (*decode_counts)(struct block *, struct column *, const int64_t **, struct error *);
	/* May be null. Drops the rows that usual describes, and makes the rest cheap to load. */
	bool (*keep_rare_rows)(struct block *, struct column *, struct error *);
	const struct summary *usual;
	void *encoded;
	const uint32_t *selection;
};

const char *column_type_name(enum column_type);
/* N for the name $N, and otherwise 0. */
size_t column_position(const char *name);

static inline uint32_t
values_code(const struct values *values, size_t row)
{
	return values->codes != nullptr ? values->codes[row] : (uint32_t)row;
}

static inline bool
value_is_missing(const struct values *values, uint32_t code)
{
	return values->form == FORM_TEXT ? values->texts[code].size == 0
					 : values->numbers[code] == NUMBER_MISSING;
}

/* A number or a time, in up to VALUE_MOST_BYTES. The last two are as for instant_format. */
char *form_write(char *to, enum column_form, struct decimal, int32_t digits, struct clock *);
/* The result may point into scratch. */
struct bytes value_text(const struct values *, uint32_t code, char scratch[VALUE_MOST_BYTES]);
/* False if the value is missing or is something else. The clock is for times with no offset. */
[[nodiscard]] bool value_number(const struct values *, uint32_t code, struct decimal *);
[[nodiscard]] bool value_instant(
    const struct values *, uint32_t code, struct clock *, struct decimal *);

/* Every value as text, by code. */
const struct bytes *values_texts(struct arena *, const struct values *);
/* Every row's code, also where codes is null. */
const uint32_t *values_codes(struct arena *, const struct values *, uint32_t rows);

struct values values_constant(struct arena *, struct bytes text, uint32_t rows);
/* One text for each value of another list, as a function gives them; shares its codes. */
struct values values_mapped(const struct values *, const struct bytes *texts);
/* The given rows, in any order, and only the values that they use. */
struct values values_take(
    struct arena *, const struct values *, const uint32_t *rows, uint32_t count);
/* Adds to counts, of which there are ncodes, how many rows have each code. */
void codes_count(
    struct arena *, const uint32_t *codes, size_t rows, size_t ncodes, uint64_t *counts);
/* Merges equal values. Afterwards codes is not null. */
void values_make_distinct(struct arena *, struct values *, uint32_t rows);

#endif
