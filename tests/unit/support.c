#include "support.h"

/* SplitMix64. */
uint64_t
random_bits(void)
{
	static uint64_t state;
	const char *seed = state == 0 ? getenv("SEED") : nullptr;
	uint64_t bits = state +=
	    seed != nullptr ? strtoull(seed, nullptr, 10) + 1 : 0x9e3779b97f4a7c15U;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
	return bits ^ bits >> 31;
}

size_t
below(size_t limit)
{
	return (size_t)(random_bits() % limit);
}

int64_t
random_integer(void)
{
	const size_t shift = 1 + below(63);
	const int64_t magnitude = (int64_t)(random_bits() >> shift);

	return below(2) == 0 ? magnitude : -magnitude;
}

struct bytes
random_text(struct arena *arena, struct bytes alphabet, size_t most)
{
	char *to = arena_reserve(arena, most);

	for (size_t left = below(most + 1); left > 0; left--)
		*to++ = alphabet.data[below(alphabet.size)];
	return arena_keep(arena, to);
}

void
assert_bytes_equal(struct bytes a, struct bytes b)
{
	if (a.size != b.size || memcmp(a.data, b.data, a.size) != 0)
		fail_test("'%.*s' is not '%.*s'", BYTES_SHOWN(a), BYTES_SHOWN(b));
}
