/* Logs that AWS writes. They stamp the end of a request, and count headers in its sizes. */
#include "calendar.h"
#include "format.h"
#include "pattern.h"
#include "text.h"

#define ACCOUNT "us-east-1:123456789012"

static int64_t
end_us(const struct request *request)
{
	return request->start_us + (int64_t)request->duration_ms * 1000;
}

static uint64_t
client_port(const struct request *request)
{
	return 1024 + request->connection % 64000;
}

static uint64_t
received_bytes(const struct request *request)
{
	return 90 + request->connection % 200 + strlen(request->url) + strlen(request->referer) +
	    strlen(request->agent);
}

static uint64_t
sent_bytes(const struct request *request)
{
	return request->bytes + 280 + strlen(request->content_type) + strlen(request->host);
}

static bool
is_http2(const struct request *request)
{
	return strcmp(request->protocol, "HTTP/2.0") == 0;
}

/* The same for all requests to a host. */
static struct random
host_facts(const struct request *request)
{
	return random_keyed(strlen(request->host), (unsigned char)request->host[4]);
}

static char *
put_alb_time(char *at, int64_t time_us)
{
	at = put_string(put_iso_time(at, time_us, 'T'), ".");
	return put_string(put_digits(at, (uint64_t)time_us, 6), "Z");
}

/* Fields 4 to 12. A target of "-" did not answer. */
static char *
put_alb_exchange(char *at, const struct request *request, const char *target, const char *reply,
    struct random *ids)
{
	at = put_string(put_string(at, request->ip), ":");
	at = put_string(put_number(at, client_port(request)), " ");
	at = put_string(put_string(at, target), " ");
	if (reply[0] == '-') {
		at = put_string(at, "-1 -1 -1 ");
	} else {
		uint32_t queue_ms = request->duration_ms > 0 && random_chance(ids, 0.3) ? 1 : 0;

		at = put_string(put_seconds(at, queue_ms), " ");
		at = put_string(put_seconds(at, request->duration_ms - queue_ms), " 0.000 ");
	}
	at = put_string(put_number(at, request->status), " ");
	at = put_string(put_string(at, reply), " ");
	at = put_string(put_number(at, received_bytes(request)), " ");
	return put_number(at, sent_bytes(request));
}

static char *
put_alb(char *at, const struct request *request, struct random *ids)
{
	static const char *const targets[] = { "240.0.1.17:8080", "240.0.1.203:8080",
		"240.0.2.46:8080", "240.0.2.181:8080", "240.0.3.9:8080", "240.0.3.112:8080" };
	const char *target = request->status == 503 ? "-" : RANDOM_ANY(ids, targets);
	struct random host = host_facts(request);
	struct random connection = { request->connection };
	/* The duration is rounded to milliseconds; the two instants are not. */
	int64_t finish_us = end_us(request) + random_below(ids, 500);
	char reply[8] = "-";

	if (request->status < 502)
		*put_number(reply, request->status) = '\0';
	at = put_alb_time(put_string(at, is_http2(request) ? "h2 " : "https "), finish_us);
	at = put_string(at, " app/web/50dc6c495c0c9188 ");
	at = put_alb_exchange(at, request, target, reply, ids);
	at = put_string(put_string(at, " \""), request->method);
	at = put_string(put_string(at, " https://"), request->host);
	at = put_hex_escaped(put_string(at, ":443"), request->url, "\"\\", "\\x");
	at = put_string(put_string(at, " "), request->protocol);
	at =
	    put_hex_escaped(put_string(at, "\" \""), format_or_dash(request->agent), "\"\\", "\\x");
	at = put_string(at,
	    is_http2(request) ? "\" TLS_AES_128_GCM_SHA256 TLSv1.3"
			      : "\" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2");
	at = put_string(at, " arn:aws:elasticloadbalancing:" ACCOUNT ":targetgroup/web/");
	at = put_pattern(at, "%x%x \"Root=1-", &host);
	for (int shift = 28; shift >= 0; shift -= 4)
		*at++ = "0123456789abcdef"[(request->start_us / 1000000 >> shift) & 15];
	at = put_string(put_pattern(at, "-%x%x%x\" \"", ids), request->host);
	at = put_pattern(
	    put_string(at, "\" \"arn:aws:acm:" ACCOUNT), ":certificate/%u\" %d ", &host);
	at = put_string(put_alb_time(at, request->start_us), " \"forward\" \"-\" \"-\" \"");
	at = put_string(put_string(at, target), "\" \"");
	at = put_string(put_string(at, reply), "\" \"-\" \"-\" TID_");
	at = put_pattern(at, "%x%x%x%x \"-\" \"-\" \"-\" 240.0.0.1%d", &connection);
	return put_string(at, " \"-\" \"-\"\n");
}

static char *
put_cloudfront_field(char *at, const char *value)
{
	at = put_hex_escaped(at, format_or_dash(value), " <>\"#%{}|\\^~[]`'", "%");
	return put_string(at, "\t");
}

static char *
put_cloudfront(char *at, const struct request *request, struct random *ids)
{
	static const char *const edges[] = { "IAD89-C1", "FRA56-P5", "LHR61-P2", "SFO53-P1",
		"NRT57-P3", "AMS1-C1", "ORD58-P6", "CDG52-P4", "BOM78-P2", "GRU3-P1", "SIN2-P3",
		"SYD62-P2", "DFW57-P8", "MAD53-P1", "ARN56-P1", "JNB1-C1" };
	static const char *const results[] = { [CACHE_HIT] = "Hit\t",
		[CACHE_MISS] = "Miss\t",
		[CACHE_EXPIRED] = "RefreshHit\t",
		[CACHE_BYPASS] = "Miss\t" };
	const char *result = request->status >= 400 ? "Error\t" : results[request->cache];
	struct random connection = { request->connection };
	struct random host = host_facts(request);
	char path[REQUEST_TEXT_BYTES];

	*put_string(path, request->url) = '\0';

	char *query = path + strcspn(path, "?");

	if (*query == '?')
		*query++ = '\0';
	at = put_string(put_iso_time(at, end_us(request), '\t'), "\t");
	at = put_string(put_string(at, RANDOM_FAVOURITE(&connection, edges)), "\t");
	at = put_string(put_number(at, sent_bytes(request)), "\t");
	at = put_string(put_string(at, request->ip), "\t");
	at = put_pattern(put_string(at, request->method), "\td%x.cloudfront.example\t", &host);
	at = put_string(put_number(put_cloudfront_field(at, path), request->status), "\t");
	at = put_cloudfront_field(at, request->referer);
	at = put_cloudfront_field(at, request->agent);
	at = put_string(put_cloudfront_field(at, query), "-\t");
	at = put_pattern(put_string(at, result), "%b%b%b%b%b%A%d%A%A==\t", ids);
	at = put_string(put_string(at, request->host), "\thttps\t");
	at = put_string(put_number(at, received_bytes(request)), "\t");
	at = put_string(put_seconds(at, request->duration_ms), "\t-\t");
	at = put_string(at,
	    is_http2(request) ? "TLSv1.3\tTLS_AES_128_GCM_SHA256\t"
			      : "TLSv1.2\tECDHE-RSA-AES128-GCM-SHA256\t");
	at = put_string(put_string(put_string(at, result), request->protocol), "\t-\t-\t");
	at = put_string(put_number(at, client_port(request)), "\t");
	at =
	    put_seconds(at, request->duration_ms - random_below(ids, 1 + request->duration_ms / 4));
	at = put_string(put_string(put_string(at, "\t"), result), request->content_type);
	at = put_number(put_string(at, "\t"), request->bytes);
	if (request->status == 206)
		return put_string(put_number(put_string(at, "\t0\t"), request->bytes - 1), "\n");
	return put_string(at, "\t-\t-\n");
}

const struct format format_alb = { "alb", "", put_alb };
const struct format format_cloudfront = { "cloudfront",
	"#Version: 1.0\n"
	"#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status "
	"cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id "
	"x-host-header cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher "
	"x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields c-port "
	"time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len "
	"sc-range-start sc-range-end\n",
	put_cloudfront };
