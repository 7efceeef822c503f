/* Who asks: addresses and agents. */
#ifndef LOGGEN_CLIENT_H
#define LOGGEN_CLIENT_H

#include "random.h"
#include "request.h"

enum client_kind { CLIENT_BROWSER, CLIENT_API, CLIENT_CRAWLER, CLIENT_SCANNER, CLIENT_MONITOR };

struct client {
	enum client_kind kind;
	uint64_t key; /* the same whenever this client returns */
	const char *protocol;
	char ip[40];
	char user[32];
	char agent[REQUEST_TEXT_BYTES];
};

/* Draws a newcomer or a regular from the population that the seed defines. */
void client_draw(struct client *, uint64_t seed, struct random *);

#endif
