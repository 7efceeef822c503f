/* Random text of a given shape. */
#ifndef LOGGEN_PATTERN_H
#define LOGGEN_PATTERN_H

#include "random.h"

/*
 * Writes the pattern as text.h does, with these replaced at random:
 *
 *	%w  a word		%s  words joined by hyphens
 *	%d  a digit		%n  a number below 10,000, mostly small
 *	%i  a database id	%u  a UUID
 *	%x  8 hex digits	%b  10 base64url characters
 *	%A  a capital		%%  a percent sign
 *	%v  a version of a browser, mostly recent
 */
char *put_pattern(char *at, const char *pattern, struct random *);

#endif
