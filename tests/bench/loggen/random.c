#include "random.h"

#include <math.h>

struct random
random_keyed(uint64_t seed, uint64_t key)
{
	struct random random = { seed };

	random.state = random_bits(&random) ^ key;
	random.state = random_bits(&random);
	return random;
}

uint64_t
random_bits(struct random *random)
{
	uint64_t bits = random->state += 0x9e3779b97f4a7c15;

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return bits ^ (bits >> 31);
}

double
random_unit(struct random *random)
{
	return (double)(random_bits(random) >> 11) * 0x1p-53;
}

bool
random_chance(struct random *random, double probability)
{
	return random_unit(random) < probability;
}

uint32_t
random_below(struct random *random, uint32_t limit)
{
	return (uint32_t)(((random_bits(random) >> 32) * limit) >> 32);
}

uint32_t
random_rank(struct random *random, uint32_t limit)
{
	uint32_t rank = (uint32_t)exp(random_unit(random) * log(limit + 1.0)) - 1;

	return rank < limit ? rank : limit - 1;
}

double
random_around(struct random *random, double median, double sigma)
{
	uint64_t bits = random_bits(random);
	uint64_t sum = 0;

	/* The sum of four uniform numbers is normal enough, and has no wild tail. */
	for (int shift = 0; shift < 64; shift += 16)
		sum += (bits >> shift) & 0xffff;
	return median * exp(sigma * ((double)sum / 65536 - 2) * sqrt(3));
}
