/* A log format is a description, which log/match.c runs. */
#ifndef LOGCOL_LOG_FORMAT_H
#define LOGCOL_LOG_FORMAT_H

#include "log/naming.h"

/* How far an item reaches. */
enum extent {
	EXTENT_END, /* of the pattern; it has only fixed text */
	EXTENT_WORD, /* up to a space or a tab */
	EXTENT_PADDED, /* a word, perhaps after one more space */
	EXTENT_LIST, /* words joined by ", " or " : " */
	EXTENT_USER, /* up to " [", with spaces only where that cannot hide a prefix */
	EXTENT_COMMON_TIME,
	EXTENT_QUOTED, /* up to a quote that no backslash escapes */
	EXTENT_CELL, /* up to the separator */
	EXTENT_TIME,
	EXTENT_REQUEST, /* one without quotes: three words, or one */
	EXTENT_UNTIL, /* up to the fixed text that follows, or else the end of the line */
	EXTENT_LOOSE, /* as a cell; or if it is in quotes, up to the one after which the rest fits
		       */
	EXTENT_ADDRESSES, /* in quotes; if anything else is in them, the pattern ends before it */
	EXTENT_SYSLOG, /* a syslog header, up to the colon after its tag */
};

/* Fixed text, a field, and perhaps one more fixed byte. */
struct item {
	struct bytes before;
	const struct field *fields; /* as many as the cut has */
	bool (*accepts)(const struct field *, struct bytes); /* the notation's */
	struct bytes until; /* for that extent */
	enum extent extent;
	enum cut cut;
	char closer;
	char separator; /* for cells */
	bool is_one_word; /* a space ends it, even before its until */
	bool may_be_empty;
	bool is_optional; /* if its fixed text is not there, the pattern ends before it */
	bool may_be_absent; /* or it goes on with the next */
	bool may_be_cut_off; /* by the end of a long line, in place of its closer */
};

enum { MOST_EXTRA_FIELDS = 32, MOST_PATTERN_ITEMS = 250, MOST_PATTERNS = 12 };

enum format_family { FORMAT_PATTERNS, FORMAT_JSON, FORMAT_REGEX };

/* All of it is in one arena, and does not change once it is compiled. */
struct format {
	const char *name;
	enum format_family family;
	struct dialect dialect;

	size_t npatterns;
	const struct item *patterns[MOST_PATTERNS]; /* the first that fits a line is taken */
	const struct field *extras; /* null if nothing may follow a pattern */
	const struct field *day; /* null unless lines have only a clock, and #Date gives this */
	struct bytes header; /* W3C directives that give this format, less #Date; or empty */
	bool header_needs_date;

	const struct dict *wanted; /* for JSON, as in struct format_options */
	struct line_regex *regex;
};

/* A pattern as its author wrote it: fixed texts, and a name after each but the last. */
struct draft {
	size_t count;
	struct name names[MOST_PATTERN_ITEMS];
	struct item items[MOST_PATTERN_ITEMS + 1]; /* each with its fixed text, and any flags */
	bool is_pasted; /* so its words may be empty, or hold spaces where other text follows */

	/*
	 * Found in compiling: since the last fixed text but spaces, a field that may or that mostly
	 * does hold spaces was taken for a word. Words left over then show that it was more.
	 */
	bool may_have_slipped, has_likely_slipped;
};

/* The second borrows the name, and gives false if there are too many. */
void draft_add_text(struct draft *, struct arena *, struct bytes text);
[[nodiscard]] bool draft_add_name(struct draft *, struct name, struct error *);

/* Changes the draft. False, with a misuse error, if it cannot be told where a field ends. */
[[nodiscard]] bool format_add_pattern(
    struct format *, struct arena *, struct draft *, struct error *);
void format_allow_extras(struct format *, struct arena *);
/* Whether some line of the format could give this column. */
bool format_may_give(const struct format *, const char *column);

#endif
