#include "client.h"

#include <stdio.h>

#include "pattern.h"
#include "text.h"

#define WEBKIT " AppleWebKit/537.36 (KHTML, like Gecko) "
#define APPLE " AppleWebKit/605.1.15 (KHTML, like Gecko) "
#define WINDOWS "Mozilla/5.0 (Windows NT 10.0; Win64; x64"
#define IPHONE "Mozilla/5.0 (iPhone; CPU iPhone OS 18_%d like Mac OS X)"

static const char *const browsers[] = {
	WINDOWS ")" WEBKIT "Chrome/%v.0.0.0 Safari/537.36",
	"Mozilla/5.0 (Linux; Android 10; K)" WEBKIT "Chrome/%v.0.0.0 Mobile Safari/537.36",
	IPHONE APPLE "Version/18.%d Mobile/15E148 Safari/604.1",
	"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)" WEBKIT "Chrome/%v.0.0.0 Safari/537.36",
	WINDOWS "; rv:140.0) Gecko/20100101 Firefox/%v.0",
	"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)" APPLE "Version/18.%d Safari/605.1.15",
	WINDOWS ")" WEBKIT "Chrome/%v.0.0.0 Safari/537.36 Edg/%v.0.0.0",
	"Mozilla/5.0 (Linux; Android 1%d; SM-%A%d%d5F Build/UP1A.2310%d5.007; wv)" WEBKIT
	"Version/4.0 Chrome/%v.0.7%d04.%n Mobile Safari/537.36",
	"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/%v.0",
	IPHONE APPLE "Mobile/15E148 SocialApp/%v.0.%n",
	"Mozilla/5.0 (iPad; CPU OS 17_%d like Mac OS X)" APPLE "Version/17.%d Safari/604.1",
};

static const char *const libraries[] = { "okhttp/4.1%d.0",
	"ShopApp/5.%n CFNetwork/3826.%d Darwin/24.%d.0", "python-requests/2.3%d.%d",
	"Go-http-client/2.0", "axios/1.%d.%d", "curl/8.%d.0", "Java/17.0.%n" };

static const char *const crawlers[] = {
	"Mozilla/5.0 (compatible; %wbot/2.%d; +http://www.%w.example/bot.html)",
	"Mozilla/5.0" WEBKIT
	"(compatible; %w-spider/1.%d; +https://%w.example/crawler) Chrome/%v.0",
	"%wbot/%d.%d (+https://%w.example/about)"
};

static const char *const scanners[] = { "", "Mozilla/5.0", "python-requests/2.2%d.0",
	WINDOWS ")" WEBKIT "Chrome/%v.0.4%d%d4.%n Safari/537.36",
	"\"Mozilla/5.0 (compatible; \"%w\" scanner)\"" };

static const char *const monitors[] = { "%w-uptime/1.%d (+https://status.example.net/)" };

static const struct population {
	double share; /* of visits */
	double newcomers; /* the share of those by clients never seen again */
	uint32_t regulars;
	const char *const *agents;
	uint32_t nagents;
} populations[] = {
	[CLIENT_BROWSER] = { 0.62, 0.80, 400000, browsers, COUNT(browsers) },
	[CLIENT_API] = { 0.13, 0.35, 20000, libraries, COUNT(libraries) },
	[CLIENT_CRAWLER] = { 0.05, 0, 60, crawlers, COUNT(crawlers) },
	[CLIENT_SCANNER] = { 0.05, 0.60, 2000, scanners, COUNT(scanners) },
	[CLIENT_MONITOR] = { 0.15, 0, 6, monitors, COUNT(monitors) },
};

static enum client_kind
draw_kind(struct random *random)
{
	double rest = random_unit(random);
	uint32_t kind = 0;

	while (kind + 1 < COUNT(populations) && rest >= populations[kind].share)
		rest -= populations[kind++].share;
	return (enum client_kind)kind;
}

static void
write_ipv6(struct client *client, struct random *facts)
{
	unsigned groups[6];

	groups[0] = 1 + random_rank(facts, 0xffff);
	for (uint32_t i = 1; i < COUNT(groups); i++)
		groups[i] = 1 + random_below(facts, 0xffff);
	(void)snprintf(client->ip, sizeof(client->ip), "2001:db8:%x:%x:%x:%x:%x:%x", groups[0],
	    groups[1], groups[2], groups[3], groups[4], groups[5]);
}

/* Addresses cluster in the /16 networks of providers, 240.0 to 254.255. */
static void
write_ipv4(struct client *client, struct random *facts, uint32_t last_byte)
{
	const uint32_t networks = 15 * 256;
	uint32_t network = random_rank(facts, networks) * 2477 % networks;
	char *at = client->ip;

	at = put_string(put_number(at, 240 + network / 256), ".");
	at = put_string(put_number(at, network % 256), ".");
	at = put_string(put_number(at, random_below(facts, 256)), ".");
	*put_number(at, last_byte) = '\0';
}

void
client_draw(struct client *client, uint64_t seed, struct random *random)
{
	enum client_kind kind = draw_kind(random);
	const struct population *population = &populations[kind];

	client->kind = kind;
	if (random_chance(random, population->newcomers))
		client->key = random_bits(random);
	else
		client->key = (uint64_t)kind << 32 | random_rank(random, population->regulars);

	struct random facts = random_keyed(seed, client->key);
	const char *agent = population->agents[random_rank(&facts, population->nagents)];
	bool is_modern = kind <= CLIENT_API && random_chance(&facts, 0.7);
	bool has_user = kind == CLIENT_API && random_chance(&facts, 0.15);

	*put_pattern(client->agent, agent, &facts) = '\0';
	*put_pattern(client->user, has_user ? "%w%n" : "", &facts) = '\0';
	client->protocol = is_modern ? "HTTP/2.0" : "HTTP/1.1";
	if (kind == CLIENT_SCANNER && random_chance(&facts, 0.3))
		client->protocol = "HTTP/1.0";
	if (is_modern && random_chance(&facts, 0.08))
		write_ipv6(client, &facts);
	else if (kind == CLIENT_CRAWLER) /* a crawler is a fleet of machines */
		write_ipv4(client, &facts, 1 + random_below(random, 48));
	else
		write_ipv4(client, &facts, 1 + random_below(&facts, 254));
}
