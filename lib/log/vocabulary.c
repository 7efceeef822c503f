#include "log/vocabulary.h"

enum { LONGEST_NAME = 48 };

/*
 * Earlier names win a column. Those of only small letters and digits match in any case and with
 * any punctuation; the others, and those behind "=", only as they stand.
 */
static const struct {
	const char *column;
	enum kind kind;
	const char *names, *witness;
} entries[] = {
	{ "time", KIND_TIME, "StartUTC StartLocal @timestamp timestamp(ms)", nullptr },
	{ "time", KIND_TIME, "time timestampms timestamp ts timeiso8601 timelocal =msec", nullptr },
	{ "time", KIND_TIME, "datetime eventtime", nullptr },
	{ "time", KIND_START, "edgestarttimestamp", nullptr },
	{ "time", KIND_DATE, "date", nullptr },
	{ nullptr, KIND_END, "edgeendtimestamp", nullptr },
	{ "ip", KIND_ADDRESS,
	    "ip clientip remoteaddr requestclientip requestremoteip requestremoteaddr cip "
	    "clienthost remoteip httprequestremoteip sourceip sourceaddress clientaddress "
	    "clientaddr remoteaddress ipaddress httpclientip networkclientip remotehost",
	    nullptr },
	{ "forwarded_for", KIND_LIST,
	    "forwardedfor httpxforwardedfor xforwardedfor xff csxforwardedfor "
	    "requestheadersxforwardedfor requestxforwardedfor",
	    nullptr },
	{ "user", KIND_USER, "user remoteuser csusername clientusername username authuser auth",
	    nullptr },
	/* Beside the first few, a plain host is the machine that wrote or shipped the line. */
	{ "host", KIND_HOST,
	    "xhostheader requesthost clientrequesthost urldomain destinationdomain vhost "
	    "virtualhost host httphost cshost authority servername",
	    nullptr },
	{ "method", KIND_TEXT,
	    "method requestmethod csmethod clientrequestmethod httprequestmethod "
	    "httprequestrequestmethod httpmethod verb",
	    nullptr },
	{ "protocol", KIND_TEXT,
	    "protocol serverprotocol csprotocolversion csversion requestproto requestprotocol "
	    "clientrequestprotocol httprequestprotocol proto",
	    nullptr },
	{ "url", KIND_URL,
	    "url requesturi clientrequesturi httprequestrequesturl urloriginal requesturl httpurl "
	    "csuri urlfull",
	    nullptr },
	{ "url", KIND_REQUEST, "request requestline", nullptr },
	{ "url", KIND_STEM, "csuristem uri urlpath requestpath clientrequestpath path", nullptr },
	{ nullptr, KIND_QUERY, "csuriquery urlquery args querystring query", nullptr },
	{ "status", KIND_STATUS,
	    "status statuscode scstatus downstreamstatus edgeresponsestatus httprequeststatus "
	    "httpresponsestatuscode responsestatus responsecode httpstatus httpstatuscode "
	    "respstatus response originalstatus",
	    nullptr },
	{ "bytes", KIND_SIZE,
	    "bytes bodybytessent scbytes downstreamcontentsize edgeresponsebytes "
	    "edgeresponsebodybytes httprequestresponsesize httpresponsebodybytes "
	    "httpresponsebytes bytessent responsesize responsebytes respbytes sentbytes",
	    nullptr },
	{ "bytes", KIND_SIZE, "=size", CADDY_WITNESS },
	{ "referer", KIND_TEXT,
	    "referer referrer httpreferer httpreferrer csreferer csreferrer requestheadersreferer "
	    "requestreferer clientrequestreferer httprequestreferer httprequestreferrer",
	    nullptr },
	{ "agent", KIND_AGENT,
	    "agent useragent httpuseragent csuseragent requestheadersuseragent requestuseragent "
	    "clientrequestuseragent httprequestuseragent useragentoriginal ua",
	    nullptr },
	{ "duration", KIND_NUMBER, "request_time httpRequest.latency", nullptr },
	{ "duration", KIND_NANOSECONDS, "event.duration durationns latencyns", nullptr },
	{ "duration", KIND_MICROSECONDS,
	    "durationus durationusec durationmicros latencyus responsetimeus requesttimeus "
	    "timetakenus",
	    nullptr },
	{ "duration", KIND_MILLISECONDS,
	    "durationms durationmsec durationmillis latencyms responsetimems requesttimems "
	    "timetakenms elapsedms",
	    nullptr },
	{ "duration", KIND_NUMBER, "duration_s durationsec durationseconds", nullptr },
	{ "duration", KIND_WITH_UNIT, "=duration", nullptr },
	{ "duration", KIND_NANOSECONDS, "Duration",
	    "DownstreamStatus RequestPath StartUTC ClientHost" },
	{ "duration", KIND_TIME_TAKEN, "time-taken", nullptr },
	{ "cache", KIND_TEXT,
	    "cache upstreamcachestatus xedgeresulttype cachecachestatus handling cachestatus "
	    "cacheresult xcache",
	    nullptr },
	{ "cache", KIND_HIT, "httprequestcachehit", nullptr },
	{ "country", KIND_TEXT,
	    "country ccountry clientcountry countrycode geoipcountrycode geoip2datacountrycode "
	    "sourcegeocountryisocode",
	    nullptr },
	{ nullptr, KIND_LIST,
	    "upstream_addr upstream_status upstream_response_time upstream_connect_time "
	    "upstream_header_time upstream_response_length upstream_bytes_received "
	    "upstream_bytes_sent upstream_queue_time proxy_add_x_forwarded_for",
	    nullptr },
};

/* Exact names are held with their mark, apart from the others. */
static struct bytes
marked(char *to, struct bytes name)
{
	return bytes_between(to, mempcpy(mempcpy(to, "=", 1), name.data, name.size));
}

static struct bytes
simplified(char *to, struct bytes name)
{
	size_t size = 0;

	for (size_t i = 0; i < name.size; i++) {
		const char lower = (char)(name.data[i] | 0x20);

		if (is_digit(name.data[i]) || (lower >= 'a' && lower <= 'z'))
			to[size++] = lower;
		else if ((uint8_t)name.data[i] > '~')
			to[size++] = name.data[i];
	}
	return (struct bytes){ to, size };
}

void
vocabulary_init(struct vocabulary *vocabulary, struct arena *arena)
{
	char room[LONGEST_NAME + 1];
	size_t count = 0;

	*vocabulary = (struct vocabulary){ .names.copies = arena };
	for (size_t i = 0; i < COUNT_OF(entries); i++) {
		for (struct bytes rest = bytes_of(entries[i].names); rest.size > 0;) {
			const struct bytes name = bytes_cut(&rest, ' ');
			const bool is_ready =
			    *name.data == '=' || bytes_equal(name, simplified(room, name));
			const uint32_t id =
			    dict_intern(&vocabulary->names, is_ready ? name : marked(room, name));

			if (id == count)
				APPEND(vocabulary->meanings, count) =
				    (struct meaning){ entries[i].column, entries[i].kind, id,
					    entries[i].witness };
		}
	}
}

void
vocabulary_free(struct vocabulary *vocabulary)
{
	dict_free(&vocabulary->names);
	free(vocabulary->meanings);
}

const struct meaning *
vocabulary_find(const struct vocabulary *vocabulary, struct bytes name)
{
	char room[LONGEST_NAME + 1];

	if (name.size > LONGEST_NAME)
		return nullptr;
	uint32_t id = dict_find(&vocabulary->names, marked(room, name));
	if (id == DICT_ABSENT)
		id = dict_find(&vocabulary->names, simplified(room, name));
	return id != DICT_ABSENT ? &vocabulary->meanings[id] : nullptr;
}

/* The place of the first of the words that starts the name, or is all of it; else SIZE_MAX. */
static size_t
find_word(const char *words, struct bytes name, bool is_whole)
{
	size_t place = 0;

	for (struct bytes rest = bytes_of(words); rest.size > 0; place++) {
		const struct bytes word = bytes_cut(&rest, ' ');

		if (is_whole ? bytes_equal(name, word) : bytes_starts(name, word))
			return place;
	}
	return SIZE_MAX;
}

enum vendor
vocabulary_vendor(struct bytes name)
{
	if (find_word("x-edge- x-host-header DistributionId cs-protocol-version timestamp(ms) fle-",
		name, false) != SIZE_MAX)
		return VENDOR_CLOUDFRONT;
	if (find_word("s-sitename s-computername sc-substatus sc-win32-status", name, true) !=
	    SIZE_MAX)
		return VENDOR_IIS;
	return find_word("cs-uri cs-method cs( sc-status sc-bytes c-ip", name, false) != SIZE_MAX
	    ? VENDOR_W3C
	    : VENDOR_NONE;
}

bool
vocabulary_is_cloudfront(struct bytes name)
{
	return find_word("c-ip c-port c-country cs-method cs-uri-stem cs-uri-query cs-bytes "
			 "cs-protocol cs-protocol-version cs(Host) cs(Referer) cs(User-Agent) "
			 "cs(Cookie) sc-status sc-bytes sc-content-type sc-content-len time-taken "
			 "time-to-first-byte x-host-header x-edge-location x-edge-request-id "
			 "x-edge-result-type x-edge-response-result-type "
			 "x-edge-detailed-result-type fle-status timestamp(ms) DistributionId",
		   name, true) != SIZE_MAX;
}

size_t
vocabulary_column_place(const char *column)
{
	return find_word("time ip user host server_port method url protocol status bytes referer "
			 "agent forwarded_for duration cache country ident syslog",
	    bytes_of(column), true);
}
