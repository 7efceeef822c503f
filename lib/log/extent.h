/* How far each item of a pattern reaches in a line. */
#ifndef LOGCOL_LOG_EXTENT_H
#define LOGCOL_LOG_EXTENT_H

#include "log/match.h"

/* One try of one pattern. */
struct attempt {
	struct matcher *matcher;
	const char *at, *end;
	struct cutter cutter;
};

/* For any item but a padded or a loose one, and the end. */
const char *extent_end(const struct attempt *, const struct item *);
/* The line's end if there is none. */
const char *loose_closing_quote(const struct item *, const char *from, const char *end);
/* In log/match.c. From this item on. Gives null, or what was expected where it stopped. */
const char *match_pattern(struct attempt *, const struct item *);

static inline const char *
word_end(const struct attempt *try, const char *from)
{
	return matcher_next(try->matcher, &try->matcher->spaces, from, try->end);
}

static inline const char *
closing_quote(const struct attempt *try, const char *from)
{
	return matcher_closing_quote(try->matcher, from, try->end);
}

static inline const char *
list_end(const struct attempt *try, const char *end)
{
	while (end > try->at && try->end - end > 1 && end[0] == ' ') {
		if (end[-1] == ',' && end[1] != ' ')
			end = word_end(try, end + 1);
		else if (end[1] == ':' && try->end - end > 3 && end[2] == ' ')
			end = word_end(try, end + 3);
		else
			break;
	}
	return end;
}

/* True at " [" if a time follows, and no second one; a user's name may look like anything. */
static inline bool
is_at_time(const char *at, const char *end)
{
	const char *bracket = at + 2 + COMMON_TIME_BYTES;

	return end - at > 2 + COMMON_TIME_BYTES && at[1] == '[' && *bracket == ']' &&
	    (end - bracket < 3 || bracket[2] != '[');
}

static inline const char *
cell_end(const struct attempt *try, char separator)
{
	const char *end = word_end(try, try->at);

	if (separator != ',' && (end == try->end || *end == separator))
		return end;
	end = memchr(try->at, separator, (size_t)(try->end - try->at));
	return end != nullptr ? end : try->end;
}

static inline bool
comes_next(const struct attempt *try, struct bytes text)
{
	if (text.size > (size_t)(try->end - try->at))
		return false;
	if (text.size - 1 < 2)
		return try->at[0] == text.data[0] &&
		    try->at[text.size - 1] == text.data[text.size - 1];
	for (size_t i = 0; i < text.size; i++)
		if (try->at[i] != text.data[i])
			return false;
	return true;
}

#endif
