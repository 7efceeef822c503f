/* linesum: print the number of lines on stdin, a hash of them in any order, and one in order. */
#define XXH_INLINE_ALL
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

int
main(void)
{
	static char buffer[1 << 20];
	uint64_t lines = 0, any_order = 0, in_order = 0;
	size_t held = 0;
	ssize_t got;

	while ((got = read(STDIN_FILENO, buffer + held, sizeof(buffer) - held)) > 0) {
		const char *line = buffer, *end = buffer + held + got, *newline;

		while ((newline = memchr(line, '\n', (size_t)(end - line))) != nullptr) {
			const uint64_t hash = XXH3_64bits(line, (size_t)(newline - line));

			lines++;
			any_order += hash;
			in_order += any_order;
			line = newline + 1;
		}
		held = (size_t)(end - line);
		memmove(buffer, line, held);
	}
	if (got < 0)
		err(1, "stdin");
	if (held > 0)
		errx(1, "line %" PRIu64 " is too long or has no end", lines + 1);
	/* Two empty answers would be equal, and prove nothing. */
	if (lines > 0)
		printf("%" PRIu64 "\t%" PRIx64 "\t%" PRIx64 "\n", lines, any_order, in_order);
	return 0;
}
