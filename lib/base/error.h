/*
 * Errors. Code that reads outside bytes fills a struct error and returns; failed allocation,
 * failed writes and misuse end the process.
 */
#ifndef LOGCOL_BASE_ERROR_H
#define LOGCOL_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define MUST_USE __attribute__((warn_unused_result))

enum { EXIT_MISUSE = 2 };

struct error {
	int status; /* to exit with */
	char text[2048];
};

void error_format(struct error *, int status, const char *format, ...) PRINTF_LIKE(3);
/* Puts the place, such as a file name, and a colon before the text. */
void error_locate(struct error *, const char *format, ...) PRINTF_LIKE(2);

static inline bool
error_is_set(void)
{
	return false;
}

/* Both give false, for use as "return fail(error, ...)". */
#define fail(error, ...) (error_format(error, 1, __VA_ARGS__), error_is_set())
#define fail_misuse(error, ...) (error_format(error, EXIT_MISUSE, __VA_ARGS__), error_is_set())

/* Prints one message on stderr after the program's name, with control bytes escaped. */
void notice(const char *format, ...) PRINTF_LIKE(1);

/* Safe from any thread: the first caller prints, temporary files go, and the process exits. */
_Noreturn void fatal_error(const struct error *);
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fatal_misuse(const char *format, ...) PRINTF_LIKE(1);

#endif
