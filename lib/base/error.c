#include "base/error.h"

#include <bsd/stdlib.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/tempfile.h"

#define FORMAT_TEXT(error, format)                                                                 \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		vsnprintf((error)->text, sizeof((error)->text), format, arguments);                \
		va_end(arguments);                                                                 \
	} while (0)

void
error_format(struct error *error, int status, const char *format, ...)
{
	error->status = status;
	FORMAT_TEXT(error, format);
}

void
error_locate(struct error *error, const char *format, ...)
{
	const struct error cause = *error;
	struct error place;

	FORMAT_TEXT(&place, format);
	error_format(error, cause.status, "%s: %s", place.text, cause.text);
}

/* Allocates nothing, since it also reports that memory ran out. */
static void
print(const struct error *message)
{
	char safe[ESCAPE_GROWTH * sizeof(message->text) + 1];
	char *end = safe;

	for (struct bytes rest = bytes_of(message->text); rest.size > 0;) {
		end = escape_for_terminal(end, bytes_cut(&rest, '\n'));
		*end++ = '\n';
	}
	/* A progress line may be standing on the terminal. */
	fprintf(stderr, "%s%s: %.*s", isatty(STDERR_FILENO) ? "\r\033[K" : "", getprogname(),
	    (int)(end - safe), safe);
}

void
notice(const char *format, ...)
{
	struct error message;

	FORMAT_TEXT(&message, format);
	print(&message);
}

void
fatal_error(const struct error *error)
{
	static atomic_flag exiting = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&exiting))
		pause();
	print(error);
	tempfile_remove_all();
	_exit(error->status);
}

void
fatal(const char *format, ...)
{
	struct error error = { .status = 1 };

	FORMAT_TEXT(&error, format);
	fatal_error(&error);
}

void
fatal_misuse(const char *format, ...)
{
	struct error error = { .status = EXIT_MISUSE };

	FORMAT_TEXT(&error, format);
	fatal_error(&error);
}
