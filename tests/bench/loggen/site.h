/* What is asked for: the customers' sites and the resources on them. */
#ifndef LOGGEN_SITE_H
#define LOGGEN_SITE_H

#include "random.h"
#include "request.h"

enum resource_kind {
	RESOURCE_PAGE,
	RESOURCE_SEARCH,
	RESOURCE_ASSET, /* shared by all pages of a site */
	RESOURCE_IMAGE,
	RESOURCE_API,
	RESOURCE_PROBE, /* what scanners hope to find */
};

struct resource {
	enum resource_kind kind;
	uint32_t status; /* when nothing goes wrong */
	uint32_t bytes;
	double work_ms; /* typical time to make it afresh */
	const char *content_type;
	char url[REQUEST_TEXT_BYTES];
};

struct site {
	const char *host;
	uint64_t seed;
	uint32_t npages;
	uint32_t nassets;
};

struct site site_draw(uint64_t seed, struct random *);
/* The same site, kind and number give the same resource. Page 0 is the home page. */
void site_resource(const struct site *, enum resource_kind, uint32_t number, struct resource *);

#endif
