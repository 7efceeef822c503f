/*
 * Writing text without printf, which would take most of the run. Each put_
 * function writes at `at`, adds no NUL, and returns the end. The caller
 * provides the room.
 */
#ifndef LOGGEN_TEXT_H
#define LOGGEN_TEXT_H

#include <stdint.h>
#include <string.h>

/* Inline, so that the length of a literal is known when compiling. */
static inline char *
put_string(char *at, const char *string)
{
	size_t length = strlen(string);

	return (char *)memcpy(at, string, length) + length;
}

char *put_number(char *at, uint64_t number);
/* The last `width` digits, padded with zeros. */
char *put_digits(char *at, uint64_t number, int width);
/* Seconds with three decimals. */
char *put_seconds(char *at, uint32_t milliseconds);
/* Each byte that is in `special` becomes prefix and two hex digits. */
char *put_hex_escaped(char *at, const char *string, const char *special, const char *prefix);
/* Each byte that is in `special` gets a backslash before it. */
char *put_backslashed(char *at, const char *string, const char *special);

#endif
