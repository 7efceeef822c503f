#include "visit.h"

#include "pattern.h"
#include "text.h"

#define IMAGES_PER_PAGE 4

void
visit_begin(struct visit *visit, uint64_t seed, struct random *random)
{
	static const uint32_t most_steps[] = { [CLIENT_BROWSER] = 6,
		[CLIENT_API] = 80,
		[CLIENT_CRAWLER] = 70,
		[CLIENT_SCANNER] = 50,
		[CLIENT_MONITOR] = 1 };

	client_draw(&visit->client, seed, random);

	/* People and their programs keep to one site; robots roam. */
	struct random habit = random_keyed(~seed, visit->client.key);

	visit->site = site_draw(seed, visit->client.kind <= CLIENT_API ? &habit : random);
	visit->connection = random_bits(random);
	visit->referer[0] = '\0';
	visit->is_conditional = visit->client.kind <= CLIENT_CRAWLER && random_chance(random, 0.12);
	visit->nrequests = visit->assets_left = visit->images_left = 0;
	visit->steps_left = 1 + random_rank(random, most_steps[visit->client.kind]);
}

static void
ask_for(struct visit *visit, enum resource_kind kind, uint32_t number)
{
	site_resource(&visit->site, kind, number, &visit->resource);
}

/* Click ids make URLs, and then referers, that never come again. */
static void
arrive(struct visit *visit, struct random *random)
{
	static const char *const referers[] = { "https://www.search.example/", "", "",
		"https://social.example/", "https://find.example.org/search?q=%w+%w",
		"https://%w.example/%s" };
	static const char *const campaigns[] = { "utm_source=newsletter&utm_campaign=%w",
		"gclid=%b%b%b%b" };
	char *url = visit->resource.url;

	*put_pattern(visit->referer, RANDOM_FAVOURITE(random, referers), random) = '\0';
	if (random_chance(random, 0.06)) {
		char *at = put_string(url + strlen(url), strchr(url, '?') != nullptr ? "&" : "?");

		*put_pattern(at, RANDOM_ANY(random, campaigns), random) = '\0';
	}
	visit->assets_left = random_chance(random, 0.6) ? visit->site.nassets : 0;
}

static void
open_page(struct visit *visit, struct random *random)
{
	bool is_first = visit->nrequests == 0;

	visit->steps_left--;
	visit->images_left = 0;
	if (!is_first && random_chance(random, 0.1)) {
		ask_for(visit, RESOURCE_SEARCH, random_rank(random, 5000000));
		return;
	}
	visit->page = random_chance(random, 0.15) ? 0 : random_rank(random, visit->site.npages);
	ask_for(visit, RESOURCE_PAGE, visit->page);
	if (is_first)
		arrive(visit, random);
	if (visit->resource.status == 200)
		visit->images_left = visit->resource.bytes % IMAGES_PER_PAGE;
}

static double
browse(struct visit *visit, struct random *random)
{
	if (visit->nrequests > 0 && visit->resource.kind <= RESOURCE_SEARCH) {
		char *at = put_string(put_string(visit->referer, "https://"), visit->site.host);

		*put_string(at, visit->resource.url) = '\0';
	}
	if (visit->assets_left > 0) {
		uint32_t asset = visit->site.nassets - visit->assets_left--;

		/* Browsers hold some assets already, and so no two visits are alike. */
		if (visit->assets_left > 0 && random_chance(random, 0.15))
			visit->assets_left--;
		ask_for(visit, RESOURCE_ASSET, asset);
	} else if (visit->images_left > 0) {
		ask_for(
		    visit, RESOURCE_IMAGE, visit->page * IMAGES_PER_PAGE + visit->images_left--);
	} else {
		open_page(visit, random);
	}
	if (visit->assets_left + visit->images_left > 0)
		return random_around(random, 0.04, 1.2);
	return random_around(random, 25, 1.1);
}

static double
call_api(struct visit *visit, struct random *random)
{
	static const char *const writes[] = { "POST", "PUT", "PATCH", "DELETE" };

	visit->steps_left--;
	/* Otherwise it polls the same thing again. */
	if (visit->nrequests == 0 || random_chance(random, 0.6))
		ask_for(visit, RESOURCE_API, random_rank(random, 1000000));
	if (random_chance(random, 0.2))
		visit->method = RANDOM_FAVOURITE(random, writes);
	return random_around(random, 0.7, 1.4);
}

static double
crawl(struct visit *visit, struct random *random)
{
	visit->steps_left--;
	ask_for(visit, RESOURCE_PAGE, random_below(random, visit->site.npages));
	return random_around(random, 4, 0.8);
}

static double
scan(struct visit *visit, struct random *random)
{
	visit->steps_left--;
	ask_for(visit, RESOURCE_PROBE, random_rank(random, 5000));
	if (random_chance(random, 0.25))
		visit->method = "POST";
	return random_around(random, 0.2, 0.6);
}

static double
monitor(struct visit *visit, struct random *random)
{
	visit->steps_left--;
	ask_for(visit, RESOURCE_PAGE, 0);
	visit->method = "HEAD";
	return random_around(random, 60, 0.01);
}

double
visit_step(struct visit *visit, struct random *random)
{
	static double (*const behaviours[])(struct visit *, struct random *) = {
		[CLIENT_BROWSER] = browse,
		[CLIENT_API] = call_api,
		[CLIENT_CRAWLER] = crawl,
		[CLIENT_SCANNER] = scan,
		[CLIENT_MONITOR] = monitor,
	};

	visit->method = "GET";

	double pause_seconds = behaviours[visit->client.kind](visit, random);

	visit->nrequests++;
	return visit->steps_left + visit->assets_left + visit->images_left > 0 ? pause_seconds : -1;
}
