/* The kind of device that a user agent claims to be. */
#include "query/function.h"

/* All in lower case. */
static const char *const bots[] = { "bot", "crawl", "spider", "slurp", "scan", "scrap", "fetch",
	"monitor", "checker", "probe", "preview", "headless", "phantomjs", "lighthouse", "pingdom",
	"uptime", "archiver", "feed", "externalhit", "externalagent", "mediapartners",
	"googleother", "google-", "http://", "https://", "curl/", "wget", "python", "java/",
	"go-http-client", "libwww", "httpclient", "guzzle", "axios/", "postman", "zgrab", "nmap",
	"nikto", "sqlmap", "apachebench", "route53", "amazon cloudfront", NULL };
static const char *const televisions[] = { "smart-tv", "smarttv", "android tv", "googletv",
	"appletv", "hbbtv", "crkey", "roku", "playstation", "xbox", "nintendo", NULL };
static const char *const tablets[] = { "ipad", "tablet;", "kindle", "silk/", "playbook", NULL };
static const char *const phones[] = { "mobi", "iphone", "ipod", "windows phone", "blackberry",
	"opera mini", "symbian", "midp", "dalvik/", NULL };
static const char *const desktops[] = { "windows", "macintosh", "x11", "cros ", "linux", NULL };

static bool
mentions(struct bytes agent, const char *word)
{
	return memmem(agent.data, agent.size, word, strlen(word)) != NULL;
}

static bool
mentions_any(struct bytes agent, const char *const *words)
{
	while (*words != NULL && !mentions(agent, *words))
		words++;
	return *words != NULL;
}

static const char *
classify(struct bytes agent)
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
	return arena_copy(arena, bytes_of(classify(map_lower(call, arena, raw))));
}
