#include "log/cloudfront.h"

#include <ctype.h>

/* These become common columns, so JSON that was made of our own columns has none of them. */
static const char telling[] = "c-ip c-country cs-method cs-uri-stem cs-uri-query "
			      "cs-protocol-version cs(Referer) cs(User-Agent) sc-status sc-bytes "
			      "x-host-header x-edge-result-type";
static const char others[] = "c-port cs-bytes cs-protocol cs(Host) cs(Cookie) sc-content-type "
			     "sc-content-len time-taken time-to-first-byte x-edge-location "
			     "x-edge-request-id x-edge-response-result-type "
			     "x-edge-detailed-result-type fle-status timestamp(ms) DistributionId";
/* Shippers spell the fields of IIS in the same way. */
static const char of_iis[] = "s-port s-sitename s-computername sc-substatus sc-win32-status";

static bool
spells(struct bytes name, struct bytes word)
{
	if (name.size != word.size - bytes_ends(word, BYTES(")")))
		return false;
	for (size_t i = 0; i < name.size; i++)
		if (tolower((uint8_t)name.data[i]) !=
		    (isalnum((uint8_t)word.data[i]) ? tolower(word.data[i]) : '_'))
			return false;
	return true;
}

/* Replaces the name with the word that it spells, if there is one. */
static bool
respell(struct bytes *name, const char *words)
{
	for (struct bytes rest = bytes_of(words); rest.size > 0;) {
		const struct bytes word = bytes_cut(&rest, ' ');

		if (spells(*name, word)) {
			*name = word;
			return true;
		}
	}
	return false;
}

void
cloudfront_respell(struct name *names, size_t count)
{
	size_t ntelling = 0, nothers = 0;

	for (size_t i = 0; i < count; i++) {
		struct bytes name = names[i].text;

		if (respell(&name, of_iis))
			return;
		ntelling += respell(&name, telling);
		nothers += respell(&name, others);
	}
	for (size_t i = 0; ntelling > 0 && ntelling + nothers > 1 && i < count; i++)
		if (!respell(&names[i].text, telling))
			respell(&names[i].text, others);
}
