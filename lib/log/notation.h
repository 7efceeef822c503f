/*
 * How logs spell values. A notation reads a field into a value; a style writes a value back. The
 * parser tries the notation's styles until one gives the field again, and logjoin calls that same
 * style, so the round trip holds by construction.
 */
#ifndef LOGCOL_LOG_NOTATION_H
#define LOGCOL_LOG_NOTATION_H

#include "block/column.h"

/* What a field is to its column. */
enum part {
	PART_WHOLE,
	PART_STEM, /* with a query, makes a URL */
	PART_QUERY,
	PART_DATE, /* with a clock, makes a time */
	PART_CLOCK,
	/* These are whole, and give the duration besides. */
	PART_STAGE, /* one of three that add up to it */
	PART_START,
	PART_END,
};

/* What a log leaves open about its times. */
struct time_reading {
	const char *pattern; /* see log/time_pattern.h; if null, any usual spelling */
	struct zone zone;
	const char *date, *clock; /* the pattern's halves; each null for the usual ones */
};

extern const struct time_reading time_in_utc;

/* One place in a line, and what becomes of the text there. */
struct field {
	const char *column;
	const struct notation *notation;
	const struct time_reading *time; /* for notation_time */
	enum column_type type;
	enum part part;
	bool is_copy; /* of a text that other fields write back */
};

/* A field as it was logged, and the value that it was read as. */
struct sample {
	const struct field *field;
	struct bytes text;
	const struct values *values;
	uint32_t code;
	bool is_plain;
};

/* Shapes hold the names, so a style never changes once it is released. */
struct style {
	const char *name;
	/* Goes by the value as it prints, whatever form it is held in. */
	struct bytes (*write)(
	    struct arena *, const struct values *, uint32_t code, struct bytes argument);
	/* May be null. The argument most likely to give the text back, such as a zone's offset. */
	struct bytes (*suit)(struct arena *, const struct sample *);
	/* May be null. True only if write would give the text back, which it spares trying. */
	bool (*is_sure)(const struct sample *, struct bytes argument);
};

struct notation {
	const char *expected; /* for the reason of a rejection */
	/*
	 * Any of these may read MEMORY_SLACK bytes past the text.
	 * Null if anything will do. Only what it accepts, or the empty text, is ever read.
	 */
	bool (*accepts)(const struct field *, struct bytes text);

	/* One of these two. A text is plain if the first style gives it back with no argument. */
	struct bytes (*read_text)(struct arena *, struct bytes text, bool *is_plain);
	struct decimal (*read_number)(const struct field *, struct bytes text, bool *is_plain);

	const struct style *styles[6]; /* the likeliest first; null ends them */
	bool is_plain_in_all; /* a plain text is given back by every style */
	bool accepts_counts; /* any few digits */
	uint8_t places; /* of a measure: 3 if it is logged in thousandths */
};

/* Texts, in which "-" is nothing. Backslash escapes are those of Apache and nginx. */
extern const struct notation notation_backslash, notation_user, notation_verbatim, notation_json;
/* CloudFront's %22, HAProxy's #22 and the W3C's "". */
extern const struct notation notation_percent, notation_percent_agent, notation_hash,
    notation_doubled;
/* true and false, as HIT and MISS. */
extern const struct notation notation_hit;
/* Digits, or "-": for a status that is nothing, and for a size it is 0. */
extern const struct notation notation_status, notation_size;
/* Measures, in which -1 is nothing. A unit may follow, and overrules the notation's. */
extern const struct notation notation_seconds, notation_milliseconds, notation_microseconds,
    notation_nanoseconds;
/* A measure that must have its unit. */
extern const struct notation notation_with_unit;
/* The first is only 05/Mar/2024:10:00:00 +0000. */
extern const struct notation notation_common_time, notation_time;

extern const struct style style_raw, style_bare, style_apache, style_nginx, style_json,
    style_percent, style_hash, style_doubled, style_size, style_scaled, style_common_time,
    style_time;

enum { COMMON_TIME_BYTES = 26 };

/* How much of the text's start is a time for notation_time, which may hold spaces; or 0. */
size_t notation_time_size(const struct field *, struct bytes text);
/* What a field that is a date would hold on that day. */
struct bytes notation_date(struct arena *, const struct field *, int64_t midnight);
/* The instant at which a clock in the zone shows this reading. */
struct decimal time_in_zone(struct decimal reading, struct zone);
/* A number or an instant, with the places that it prints with. False if it is neither. */
[[nodiscard]] bool value_as_printed(const struct values *, uint32_t code, struct decimal *);

/* For notations of texts. undo writes at most as much as it reads, and gives the end. */
struct bytes text_read(struct arena *, struct bytes text, char lead,
    char *(*undo)(char *to, struct bytes text), bool *is_plain);
/* The bytes of a value, which are none if it is missing. */
struct bytes text_of_value(struct arena *, const struct values *, uint32_t code);
char *text_undo_backslashes(char *to, struct bytes text);
char *text_undo_json(char *to, struct bytes text);

#endif
