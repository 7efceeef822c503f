#include "site.h"

#include "pattern.h"

static const char *const hosts[] = { "www.example.com", "shop.acme.example", "globex.example.net",
	"www.initech.example", "blog.example.org", "umbrella.example.net", "docs.acme.example",
	"store.hooli.example", "wonka.example.net", "news.tyrell.example", "www.soylent.example",
	"vandelay.example.net" };

struct model {
	const char *pattern;
	const char *content_type;
	double bytes;
	double work_ms;
};

static const struct model home = { "/", "text/html", 42000, 45 };

static const struct model pages[] = {
	{ "/products/%i", "text/html", 31000, 110 },
	{ "/blog/%s/", "text/html", 24000, 70 },
	{ "/category/%w?page=%n", "text/html", 48000, 190 },
	{ "/products/%i/reviews", "text/html", 19000, 140 },
	{ "/docs/%w/%s.html", "text/html", 14000, 25 },
	{ "/partners/acme/offers/%i", "text/html", 22000, 95 },
};

static const struct model searches[] = {
	{ "/search?q=%w", "text/html", 27000, 320 },
	{ "/search?q=%w+%w", "text/html", 21000, 380 },
	{ "/search?q=%w%%20%w&sort=price&page=%n", "text/html", 21000, 450 },
	{ "/search?q=\"%w+%w\"", "text/html", 9000, 400 },
};

static const struct model assets[] = {
	{ "/static/css/main.%x.css", "text/css", 38000, 3 },
	{ "/static/js/app.%x.js", "text/javascript", 160000, 3 },
	{ "/static/js/vendor.%x.js", "text/javascript", 290000, 3 },
	{ "/static/img/logo.svg", "image/svg+xml", 4100, 2 },
	{ "/static/fonts/%w-regular.woff2", "font/woff2", 23000, 2 },
	{ "/favicon.ico", "image/x-icon", 1400, 2 },
	{ "/static/js/%w.min.js?ver=%d.%d.%n", "text/javascript", 12000, 3 },
	{ "/static/img/icons/%w.png", "image/png", 1900, 2 },
};

static const struct model images[] = {
	{ "/media/%i/large.jpg", "image/jpeg", 110000, 14 },
	{ "/media/thumbs/%x%x", "image/webp", 12000, 30 },
	{ "/uploads/202%d/%s-768x512.jpg", "image/jpeg", 64000, 12 },
};

static const struct model endpoints[] = {
	{ "/api/v1/products/%i", "application/json", 1800, 22 },
	{ "/api/v1/orders/%i", "application/json", 950, 48 },
	{ "/api/v1/cart", "application/json", 420, 31 },
	{ "/api/v1/users/%u", "application/json", 610, 18 },
	{ "/api/v1/orders/%i/items/%n", "application/json", 330, 55 },
	{ "/api/v1/stock?sku=%i", "application/json", 96, 12 },
	{ "/api/v2/sessions/%x%x%x/events", "application/json", 54, 9 },
	{ "/api/v2/reports/%i/export", "text/csv", 480000, 1900 },
};

static const struct model probes[] = {
	{ "/wp-login.php", "text/html", 0, 4 },
	{ "/xmlrpc.php", "text/html", 0, 4 },
	{ "/.env", "text/html", 0, 2 },
	{ "/.git/config", "text/html", 0, 2 },
	{ "/%w.php", "text/html", 0, 4 },
	{ "/wp-content/plugins/%w-%w/readme.txt", "text/html", 0, 4 },
	{ "/index.php?page=../../../../%w%%00", "text/html", 0, 4 },
};

struct site
site_draw(uint64_t seed, struct random *random)
{
	uint32_t rank = random_rank(random, COUNT(hosts));

	return (struct site){
		.host = hosts[rank],
		.seed = random_keyed(seed, rank).state,
		.npages = 120000 / (rank + 1),
		.nassets = 12 - rank * 5 % 7,
	};
}

static const struct model *
choose_model(enum resource_kind kind, uint32_t number, struct random *facts)
{
	switch (kind) {
	case RESOURCE_PAGE:
		return number == 0 ? &home : &RANDOM_FAVOURITE(facts, pages);
	case RESOURCE_SEARCH:
		return &RANDOM_FAVOURITE(facts, searches);
	case RESOURCE_ASSET:
		return &assets[number % COUNT(assets)];
	case RESOURCE_IMAGE:
		return &RANDOM_FAVOURITE(facts, images);
	case RESOURCE_API:
		return &RANDOM_FAVOURITE(facts, endpoints);
	default:
		return &RANDOM_ANY(facts, probes);
	}
}

static uint32_t
choose_status(enum resource_kind kind, uint32_t number, struct random *facts)
{
	if (kind == RESOURCE_PROBE)
		return random_chance(facts, 0.2) ? 403 : 404;
	/* Popular things are kept in repair. */
	if (number < 100 || kind == RESOURCE_SEARCH)
		return 200;
	if (kind == RESOURCE_PAGE && random_chance(facts, 0.05))
		return 301;
	return random_chance(facts, 0.03) ? 404 : 200;
}

void
site_resource(
    const struct site *site, enum resource_kind kind, uint32_t number, struct resource *resource)
{
	struct random facts = random_keyed(site->seed, (uint64_t)kind << 32 | number);
	const struct model *model = choose_model(kind, number, &facts);

	resource->kind = kind;
	resource->status = choose_status(kind, number, &facts);
	resource->bytes = (uint32_t)random_around(&facts, model->bytes, 0.7);
	resource->work_ms = model->work_ms;
	resource->content_type = model->content_type;
	*put_pattern(resource->url, model->pattern, &facts) = '\0';
}
