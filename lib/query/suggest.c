#include "query/suggest.h"

#include <ctype.h>

#include "base/bytes.h"

enum { LONGEST = 64 };

static bool
same_letter(char a, char b)
{
	return tolower((uint8_t)a) == tolower((uint8_t)b);
}

/* Swapping two neighbours is one edit, as it is one slip of the fingers. */
static size_t
distance(struct bytes a, struct bytes b)
{
	size_t edits[3][LONGEST + 1] = { 0 };

	for (size_t j = 0; j <= b.size; j++)
		edits[0][j] = j;
	for (size_t i = 1; i <= a.size; i++) {
		size_t *row = edits[i % 3];
		const size_t *above = edits[(i + 2) % 3], *two_above = edits[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b.size; j++) {
			const size_t replaced =
			    above[j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);

			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, replaced);
			if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
			    same_letter(a.data[i - 2], b.data[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return edits[a.size % 3][b.size];
}

const char *
suggest_nearest(const char *word, const char *const *names, size_t count)
{
	const struct bytes given = bytes_of(word);
	size_t too_far = (given.size + 1) / 3 + 1;
	const char *nearest = nullptr;

	for (size_t i = 0; i < count && given.size <= LONGEST; i++) {
		const struct bytes name = bytes_of(names[i]);
		const size_t edits = name.size <= LONGEST ? distance(given, name) : SIZE_MAX;

		if (edits < too_far) {
			too_far = edits;
			nearest = names[i];
		}
	}
	return nearest;
}
