/* The kind of device that a user agent claims to be. */
#include "query/function.h"

/* All are in lower case, and at least three bytes long. */
static const char *const bots[] = { "bot", "crawl", "spider", "slurp", "scan", "scrap", "fetch",
	"monitor", "checker", "probe", "preview", "headless", "phantomjs", "lighthouse", "pingdom",
	"uptime", "archiver", "feed", "externalhit", "externalagent", "mediapartners",
	"googleother", "google-", "http://", "https://", "curl/", "wget", "python", "java/",
	"go-http-client", "libwww", "httpclient", "guzzle", "axios/", "postman", "zgrab", "nmap",
	"nikto", "sqlmap", "apachebench", "route53", "amazon cloudfront", nullptr };
static const char *const televisions[] = { "smart-tv", "smarttv", "android tv", "googletv",
	"appletv", "hbbtv", "crkey", "roku", "playstation", "xbox", "nintendo", nullptr };
static const char *const tablets[] = { "ipad", "tablet;", "kindle", "silk/", "playbook", nullptr };
static const char *const phones[] = { "mobi", "iphone", "ipod", "windows phone", "blackberry",
	"opera mini", "symbian", "midp", "dalvik/", nullptr };
static const char *const desktops[] = { "windows", "macintosh", "x11", "cros ", "linux", nullptr };

enum { TRIPLE_BITS = 12 };

/* Nearly every word is absent, and the triples of bytes that the agent has show it at once. */
struct agent {
	struct bytes text;
	uint8_t triples[(1 << TRIPLE_BITS) / 8];
};

static uint32_t
hash_triple(const char *start)
{
	const uint8_t *byte = (const uint8_t *)start;

	return (uint32_t)(byte[0] << 16 | byte[1] << 8 | byte[2]) * 0x9e3779b1U >>
	    (32 - TRIPLE_BITS);
}

static bool
mentions(const struct agent *agent, const char *word)
{
	const uint32_t hash = hash_triple(word);

	return (agent->triples[hash / 8] >> hash % 8 & 1) != 0 &&
	    memmem(agent->text.data, agent->text.size, word, strlen(word)) != nullptr;
}

static bool
mentions_any(const struct agent *agent, const char *const *words)
{
	while (*words != nullptr && !mentions(agent, *words))
		words++;
	return *words != nullptr;
}

static const char *
classify(const struct agent *agent)
{
	/* Cubot makes telephones. */
	if (mentions_any(agent, mentions(agent, "cubot") ? bots + 1 : bots))
		return "bot";
	if (mentions_any(agent, televisions))
		return "other";
	if (mentions_any(agent, tablets))
		return "tablet";
	if (mentions_any(agent, phones))
		return "mobile";
	/* Android's browsers say "Mobile" on a telephone, and nothing on a tablet. */
	if (mentions(agent, "android"))
		return mentions(agent, "mozilla/") ? "tablet" : "mobile";
	return mentions_any(agent, desktops) ? "desktop" : "other";
}

struct bytes
map_device(const struct expr *call, struct arena *arena, struct bytes raw)
{
	struct agent agent = { .text = map_lower(call, arena, raw) };

	for (size_t at = 0; at + 3 <= raw.size; at++) {
		const uint32_t hash = hash_triple(agent.text.data + at);

		agent.triples[hash / 8] |= (uint8_t)(1 << hash % 8);
	}
	return arena_copy(arena, bytes_of(classify(&agent)));
}
