/* Logs that web servers write. */
#include "calendar.h"
#include "format.h"
#include "pattern.h"
#include "text.h"

static const char *const cache_names[] = { [CACHE_HIT] = "HIT",
	[CACHE_MISS] = "MISS",
	[CACHE_EXPIRED] = "EXPIRED",
	[CACHE_BYPASS] = "BYPASS" };

/* Apache and JSON agree on how to escape printable ASCII. */
static char *
put_escaped(char *at, const char *value)
{
	return put_backslashed(at, value, "\"\\");
}

static char *
put_combined(char *at, const struct request *request, struct random *ids)
{
	(void)ids;
	at = put_string(put_string(at, request->ip), " - ");
	at = put_string(put_string(at, format_or_dash(request->user)), " [");
	at = put_string(put_apache_time(at, request->start_us), " +0000] \"");
	at = put_string(put_string(at, request->method), " ");
	at = put_string(put_escaped(at, request->url), " ");
	at = put_string(put_string(at, request->protocol), "\" ");
	at = put_string(put_number(at, request->status), " ");
	at = request->bytes > 0 ? put_number(at, request->bytes) : put_string(at, "-");
	at = put_string(at, " \"");
	at = put_string(put_escaped(at, format_or_dash(request->referer)), "\" \"");
	return put_string(put_escaped(at, format_or_dash(request->agent)), "\"\n");
}

/* No value holds a tab or a backslash, so none needs escaping. */
static char *
put_timed(char *at, const struct request *request, struct random *ids)
{
	(void)ids;
	at = put_string(put_iso_time(at, request->start_us, 'T'), "Z\t");
	at = put_string(put_string(at, request->ip), "\t");
	at = put_string(put_string(at, request->host), "\t");
	at = put_string(put_string(at, request->method), "\t");
	at = put_string(put_string(at, request->url), "\t");
	at = put_string(put_number(at, request->status), "\t");
	at = put_string(put_number(at, request->bytes), "\t");
	at = put_string(put_string(at, request->referer), "\t");
	at = put_string(put_string(at, request->agent), "\t");
	at = put_string(put_seconds(at, request->duration_ms), "\t");
	return put_string(put_string(at, cache_names[request->cache]), "\n");
}

/* The keys are nginx's variables, as in most home-made JSON logs. */
static char *
put_json(char *at, const struct request *request, struct random *ids)
{
	at = put_iso_time(put_string(at, "{\"time\":\""), request->start_us, 'T');
	at = put_digits(put_string(at, "."), (uint64_t)request->start_us / 1000, 3);
	at = put_pattern(put_string(at, "Z\",\"request_id\":\""), "%x%x%x%x", ids);
	at = put_string(put_string(at, "\",\"remote_addr\":\""), request->ip);
	at = put_string(put_string(at, "\",\"remote_user\":\""), request->user);
	at = put_string(put_string(at, "\",\"host\":\""), request->host);
	at = put_string(put_string(at, "\",\"request_method\":\""), request->method);
	at = put_escaped(put_string(at, "\",\"request_uri\":\""), request->url);
	at = put_string(put_string(at, "\",\"server_protocol\":\""), request->protocol);
	at = put_number(put_string(at, "\",\"status\":"), request->status);
	at = put_number(put_string(at, ",\"body_bytes_sent\":"), request->bytes);
	at = put_escaped(put_string(at, ",\"http_referer\":\""), request->referer);
	at = put_escaped(put_string(at, "\",\"http_user_agent\":\""), request->agent);
	at = put_seconds(put_string(at, "\",\"request_time\":"), request->duration_ms);
	at = put_string(
	    put_string(at, ",\"upstream_cache_status\":\""), cache_names[request->cache]);
	return put_string(at, "\"}\n");
}

const struct format format_combined = { "combined", "", put_combined };
const struct format format_timed = { "timed",
	"time\tip\thost\tmethod\turl\tstatus\tbytes\treferer\tagent\tduration\tcache\n",
	put_timed };
const struct format format_json = { "json", "", put_json };
