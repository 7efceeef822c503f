/* One client's run of requests to one site. */
#ifndef LOGGEN_VISIT_H
#define LOGGEN_VISIT_H

#include "client.h"
#include "site.h"

struct visit {
	struct client client;
	struct site site;
	uint64_t connection;

	/* The latest request. */
	struct resource resource;
	const char *method;
	char referer[REQUEST_TEXT_BYTES + 64];
	bool is_conditional; /* the client holds a copy */

	uint32_t nrequests;
	uint32_t steps_left; /* pages for a browser, requests for the others */
	uint32_t page;
	uint32_t assets_left;
	uint32_t images_left;
};

void visit_begin(struct visit *, uint64_t seed, struct random *);
/* Moves on to the next request. Returns the seconds until the one after; below 0 if none. */
double visit_step(struct visit *, struct random *);

#endif
