#include "server.h"

#include <string.h>

#define INCIDENT_US (10 * 60 * INT64_C(1000000))

/* A site's backend is nearly always well, and now and then very ill for some minutes. */
static double
failure_rate(const struct site *site, int64_t now_us)
{
	struct random period = random_keyed(~site->seed, (uint64_t)(now_us / INCIDENT_US));

	return random_chance(&period, 0.012) ? 0.1 + 0.7 * random_unit(&period) : 0.0008;
}

static enum cache_result
choose_cache_result(const struct visit *visit, struct random *random)
{
	static const double hit_rates[] = { [RESOURCE_PAGE] = 0.55,
		[RESOURCE_SEARCH] = 0.1,
		[RESOURCE_ASSET] = 0.985,
		[RESOURCE_IMAGE] = 0.8,
		[RESOURCE_API] = 0,
		[RESOURCE_PROBE] = 0 };
	double hit_rate = hit_rates[visit->resource.kind];

	if (hit_rate == 0)
		return CACHE_BYPASS;
	if (random_chance(random, visit->client.kind == CLIENT_CRAWLER ? 0.1 : hit_rate))
		return CACHE_HIT;
	return random_chance(random, 0.15) ? CACHE_EXPIRED : CACHE_MISS;
}

static uint32_t
choose_status(
    const struct visit *visit, enum cache_result cache, int64_t now_us, struct random *random)
{
	static const uint32_t failures[] = { 502, 500, 503, 504 };
	static const uint32_t refusals[] = { 401, 429, 400, 403, 422, 409 };
	const struct resource *resource = &visit->resource;

	if (cache != CACHE_HIT && random_chance(random, failure_rate(&visit->site, now_us)))
		return RANDOM_FAVOURITE(random, failures);
	if (resource->status != 200)
		return resource->status;
	if (resource->kind == RESOURCE_API) {
		if (random_chance(random, 0.03))
			return RANDOM_FAVOURITE(random, refusals);
		if (strcmp(visit->method, "POST") == 0)
			return 201;
		return strcmp(visit->method, "DELETE") == 0 ? 204 : 200;
	}
	if (visit->is_conditional && random_chance(random, 0.9))
		return 304;
	if (resource->kind == RESOURCE_IMAGE && random_chance(random, 0.01))
		return 206;
	return resource->kind <= RESOURCE_SEARCH && random_chance(random, 0.01) ? 302 : 200;
}

static uint32_t
choose_bytes(const struct visit *visit, const struct request *request, struct random *random)
{
	uint32_t bytes = visit->resource.bytes;

	if (request->status == 204 || request->status == 304 ||
	    strcmp(request->method, "HEAD") == 0)
		return 0;
	if (request->status >= 300) {
		struct random error_page =
		    random_keyed(visit->site.seed, ~(uint64_t)request->status);

		return 150 + random_below(&error_page, 450);
	}
	if (request->status == 206)
		return 1 + random_below(random, bytes);
	/* What is made afresh holds tokens and dates, and compresses a little differently. */
	if (request->cache != CACHE_HIT && random_chance(random, 0.5))
		return bytes + random_below(random, 2 + bytes / 200);
	return bytes;
}

static uint32_t
choose_duration_ms(const struct visit *visit, const struct request *request, struct random *random)
{
	const double bytes_per_ms = 20000;
	double work_ms = request->cache == CACHE_HIT ? 1 : visit->resource.work_ms;

	if (request->status == 504)
		return 30000 + random_below(random, 12);
	if (random_chance(random, 0.01))
		work_ms *= 15;
	return (uint32_t)random_around(random, work_ms + request->bytes / bytes_per_ms, 0.7);
}

struct request
server_answer(const struct visit *visit, int64_t end_us, struct random *random)
{
	struct request request = {
		.connection = visit->connection,
		.ip = visit->client.ip,
		.user = visit->client.user,
		.referer = visit->referer,
		.agent = visit->client.agent,
		.host = visit->site.host,
		.method = visit->method,
		.url = visit->resource.url,
		.protocol = visit->client.protocol,
		.content_type = visit->resource.content_type,
	};

	request.cache = choose_cache_result(visit, random);
	request.status = choose_status(visit, request.cache, end_us, random);
	request.bytes = choose_bytes(visit, &request, random);
	request.duration_ms = choose_duration_ms(visit, &request, random);
	request.start_us = end_us - (int64_t)request.duration_ms * 1000;
	return request;
}
