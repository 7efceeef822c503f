#include "pattern.h"

#include "text.h"

/* Rare words are made of syllables, so that the vocabulary has no end. */
static char *
put_word(char *at, struct random *random)
{
	static const char *const words[] = { "the", "new", "best", "for", "how", "guide", "black",
		"set", "home", "with", "pro", "review", "small", "kit", "winter", "steel", "garden",
		"light", "classic", "blue", "travel", "kitchen", "organic", "wireless", "table",
		"kids", "leather", "outdoor", "coffee", "storage", "cotton", "mini", "chair",
		"running", "glass", "summer", "wooden", "camera", "jacket", "portable", "lamp",
		"green", "office", "bottle", "vintage", "cable", "repair", "recipe", "budget",
		"large", "shoes", "electric", "paper", "release", "market", "water", "design",
		"price", "weekend", "history", "city", "school", "energy", "report", "bicycle",
		"ceramic", "blanket", "speaker", "mirror", "compact" };
	static const char *const syllables[] = { "an", "ber", "co", "del", "en", "fi", "gra", "ho",
		"in", "jun", "ka", "lo", "mar", "ne", "or", "pe", "qui", "ros", "sta", "ter", "ul",
		"vi", "wen", "xa", "yo", "zen", "tion", "ly", "ma", "ri", "son", "tu" };
	uint32_t rank = random_rank(random, 30000);

	if (rank < COUNT(words))
		return put_string(at, words[rank]);
	for (; rank > 0; rank /= COUNT(syllables))
		at = put_string(at, syllables[rank % COUNT(syllables)]);
	return at;
}

static char *
put_slug(char *at, struct random *random)
{
	for (uint32_t more = 1 + random_below(random, 4); more > 0; more--) {
		at = put_word(at, random);
		*at++ = '-';
	}
	return put_word(at, random);
}

static char *
put_hex(char *at, int width, struct random *random)
{
	uint64_t bits = random_bits(random);

	for (int i = 0; i < width; i++, bits >>= 4)
		*at++ = "0123456789abcdef"[bits & 15];
	return at;
}

static char *
put_base64(char *at, int width, struct random *random)
{
	static const char digits[] =
	    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	uint64_t bits = random_bits(random);

	for (int i = 0; i < width; i++, bits >>= 6)
		*at++ = digits[bits & 63];
	return at;
}

static char *
put_uuid(char *at, struct random *random)
{
	at = put_string(put_hex(at, 8, random), "-");
	at = put_string(put_hex(at, 4, random), "-4");
	at = put_string(put_hex(at, 3, random), "-");
	*at++ = "89ab"[random_below(random, 4)];
	at = put_string(put_hex(at, 3, random), "-");
	return put_hex(at, 12, random);
}

static char *
put_version(char *at, struct random *random)
{
	uint32_t age = random_rank(random, random_chance(random, 0.8) ? 3 : 60);

	return put_number(at, 143 - age);
}

static char *
put_placeholder(char *at, char letter, struct random *random)
{
	switch (letter) {
	case 'w':
		return put_word(at, random);
	case 's':
		return put_slug(at, random);
	case 'd':
		return put_number(at, random_below(random, 10));
	case 'n':
		return put_number(at, 1 + random_rank(random, 9999));
	case 'i':
		return put_number(at, 10000 + random_below(random, 9000000));
	case 'u':
		return put_uuid(at, random);
	case 'x':
		return put_hex(at, 8, random);
	case 'b':
		return put_base64(at, 10, random);
	case 'v':
		return put_version(at, random);
	case 'A':
		*at = (char)('A' + random_below(random, 26));
		return at + 1;
	default:
		*at = letter;
		return at + 1;
	}
}

char *
put_pattern(char *at, const char *pattern, struct random *random)
{
	for (; *pattern != '\0'; pattern++) {
		if (*pattern == '%')
			at = put_placeholder(at, *++pattern, random);
		else
			*at++ = *pattern;
	}
	return at;
}
