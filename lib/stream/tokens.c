#include "stream/tokens.h"

/* What a first byte says, as a table: token lengths mix too freely for branches. */
struct lead {
	uint32_t least;
	uint8_t size, shift;
};

#define FURTHER(byte) (((byte) >= LEAD_OF_TWO) + ((byte) >= LEAD_OF_THREE))
#define LEAST(byte)                                                                                \
	((byte) < LEAD_OF_TWO            ? (byte)                                                  \
		: (byte) < LEAD_OF_THREE ? LEAD_OF_TWO + ((byte)-LEAD_OF_TWO) * 256                \
					 : LEAST_OF_THREE + ((byte)-LEAD_OF_THREE) * 65536)

static void
fill_leads(struct lead leads[256])
{
	for (int byte = 0; byte < 256; byte++)
		leads[byte] = (struct lead){ (uint32_t)LEAST(byte), (uint8_t)FURTHER(byte),
			(uint8_t)(16 - 8 * FURTHER(byte)) };
}

/* Exactly one of narrow and wide is null, and known to be so where this is inlined. */
__attribute__((always_inline)) static inline bool
read_tokens(struct bytes data, uint32_t count, uint32_t *narrow, uint64_t *wide)
{
	const uint8_t *firsts = (const uint8_t *)data.data;
	struct lead leads[256];
	size_t at = count;

	fill_leads(leads);
	for (size_t i = 0; i < count && at <= data.size; i++) {
		const struct lead lead = leads[firsts[i]];
		uint64_t token =
		    lead.least + ((uint32_t)(firsts[at] << 8 | firsts[at + 1]) >> lead.shift);

		if (firsts[i] != LEAD_OF_VARINT) {
			at += lead.size;
		} else {
			struct wire wire = { bytes_after(data, at), wide == NULL };

			token = wire_varint(&wire);
			at = wire.bad ? SIZE_MAX : data.size - wire.rest.size;
		}
		if (wide != NULL)
			wide[i] = token;
		else
			narrow[i] = (uint32_t)token;
	}
	return at == data.size;
}

bool
tokens_read_narrow(struct bytes data, uint32_t count, uint32_t *tokens)
{
	return read_tokens(data, count, tokens, NULL);
}

bool
tokens_read_wide(struct bytes data, uint32_t count, uint64_t *tokens)
{
	if (tokens == NULL)
		__builtin_unreachable();
	return read_tokens(data, count, NULL, tokens);
}
