/*
 * Errors. Code that reads outside bytes fills a struct error and returns; failed allocation,
 * failed writes and misuse end the process.
 */
#ifndef LOGCOL_BASE_ERROR_H
#define LOGCOL_BASE_ERROR_H

#define PRINTF_LIKE(position) [[gnu::format(printf, position, (position) + 1)]]

enum { EXIT_MISUSE = 2 };

struct error {
	int status; /* to exit with */
	char text[2048];
};

PRINTF_LIKE(3) void error_format(struct error *, int status, const char *format, ...);
/* Puts the place, such as a file name, and a colon before the text. */
PRINTF_LIKE(2) void error_locate(struct error *, const char *format, ...);

static inline bool
error_is_set(void)
{
	return false;
}

/* Both give false, for use as "return fail(error, ...)". */
#define fail(error, ...) (error_format(error, 1, __VA_ARGS__), error_is_set())
#define fail_misuse(error, ...) (error_format(error, EXIT_MISUSE, __VA_ARGS__), error_is_set())

/* Prints one message on stderr after the program's name, with control bytes escaped. */
PRINTF_LIKE(1) void notice(const char *format, ...);

/* Safe from any thread: the first caller prints, temporary files go, and the process exits. */
[[noreturn]] void fatal_error(const struct error *);
PRINTF_LIKE(1) [[noreturn]] void fatal(const char *format, ...);
PRINTF_LIKE(1) [[noreturn]] void fatal_misuse(const char *format, ...);

#endif
