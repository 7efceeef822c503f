/*
 * The text form of a value: tab, newline, carriage return and backslash are \t, \n, \r and \\,
 * and other control bytes and invalid UTF-8 are \xHH. Values are held in this form, so reading
 * and writing text is a plain copy; code that needs the bytes themselves unescapes.
 */
#ifndef LOGCOL_BASE_ESCAPE_H
#define LOGCOL_BASE_ESCAPE_H

#include "base/arena.h"

/* The most bytes that one byte can become. */
enum { ESCAPE_GROWTH = 4 };

#define BYTE_ORDER_MARK BYTES("\xef\xbb\xbf")

/* True if all is printable ASCII other than backslash, and so is its own text form. */
bool escape_is_needless(struct bytes);
/* The length of the valid UTF-8 character that starts a non-empty text, or 0. */
size_t utf8_character_size(struct bytes);
/* 0 to 15, or -1. */
int hex_digit_value(char);
/* The byte that two hex digits at the start of the text spell, or -1. */
int hex_byte_value(struct bytes);

/* Each returns the end of what it wrote. */
char *escape_hex_byte(char *to, char byte, bool upper_case);
/* Leaves backslashes and tabs alone, and escapes all else that a terminal might obey. */
char *escape_for_terminal(char *to, struct bytes text);

/* Each returns its argument where nothing changes, and otherwise a copy in the arena. */
struct bytes escape(struct arena *, struct bytes raw);
struct bytes unescape(struct arena *, struct bytes text);

#endif
