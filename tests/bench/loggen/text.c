#include "text.h"

char *
put_number(char *at, uint64_t number)
{
	int width = 1;

	for (uint64_t rest = number; rest >= 10; rest /= 10)
		width++;
	return put_digits(at, number, width);
}

char *
put_digits(char *at, uint64_t number, int width)
{
	for (int i = width - 1; i >= 0; i--, number /= 10)
		at[i] = (char)('0' + number % 10);
	return at + width;
}

char *
put_seconds(char *at, uint32_t milliseconds)
{
	at = put_number(at, milliseconds / 1000);
	*at++ = '.';
	return put_digits(at, milliseconds, 3);
}

/* Copies up to the first special byte, and leaves *string there. */
static char *
put_ordinary(char *at, const char **string, const char *special)
{
	size_t length = strcspn(*string, special);

	memcpy(at, *string, length);
	*string += length;
	return at + length;
}

char *
put_hex_escaped(char *at, const char *string, const char *special, const char *prefix)
{
	static const char digits[] = "0123456789ABCDEF";

	for (;;) {
		at = put_ordinary(at, &string, special);
		if (*string == '\0')
			return at;
		unsigned char byte = (unsigned char)*string++;

		at = put_string(at, prefix);
		*at++ = digits[byte >> 4];
		*at++ = digits[byte & 15];
	}
}

char *
put_backslashed(char *at, const char *string, const char *special)
{
	for (;;) {
		at = put_ordinary(at, &string, special);
		if (*string == '\0')
			return at;
		*at++ = '\\';
		*at++ = *string++;
	}
}
