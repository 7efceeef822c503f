/* The formats that have names. See log/template.h for the language, and enum kind for its letters.
 */
#include "log/template.h"

#define COMMON "$ip ${ident:t} $user [$time_local] \"$request\" $status $bytes"
#define BEFORE_FORWARDED COMMON " \"${referer:?}\" \"$agent\""
#define COMBINED BEFORE_FORWARDED " \"${forwarded_for:@}\""
#define AGENTS " \"$referer\" \"$agent\""
#define UPSTREAMS                                                                                  \
	" $upstream_addr $upstream_response_length $upstream_response_time $upstream_status"
#define TIMES(peer)                                                                                \
	" ${request_processing_time:g} ${" peer                                                    \
	"_processing_time:g} ${response_processing_time:g}"                                        \
	" $status ${" peer "_status_code:c} ${received_bytes:b} $bytes \"${url:R}\""

/* How lines of a format may start, besides plainly. */
enum { BEHIND_SYSLOG = 1, BEHIND_HOST = 2 };

static const struct {
	const char *name, *summary;
	const struct notation *texts;
	unsigned prefixes;
	const char *patterns; /* one a line */
} builtins[BUILTIN_COUNT] = {
	[BUILTIN_INGRESS] = { "ingress", "ingress-nginx for Kubernetes", &notation_backslash,
	    BEHIND_SYSLOG,
	    COMMON AGENTS
	    " ${request_length:n} $request_time [$proxy_upstream_name]"
	    " [$proxy_alternative_upstream_name]" UPSTREAMS " ${req_id:?}\n" COMMON AGENTS
	    " ${request_length:n} $request_time [$proxy_upstream_name]" UPSTREAMS " ${req_id:?}\n"
	    "$ip - [$the_real_ip] - $user [$time_local] \"$request\" $status $bytes" AGENTS
	    " ${request_length:n} $request_time [$proxy_upstream_name]" UPSTREAMS
	    " ${req_id:?}\n" COMBINED },
	[BUILTIN_TRAEFIK] = { "traefik", "Traefik's default, which is not JSON",
	    &notation_backslash, BEHIND_SYSLOG,
	    COMMON AGENTS
	    " ${request_count:n} ${router_name:~} ${service_url:~} $duration_ms\n" COMBINED },
	[BUILTIN_MAIN] = { "main", "nginx's main: combined and X-Forwarded-For",
	    &notation_backslash, BEHIND_SYSLOG | BEHIND_HOST,
	    BEFORE_FORWARDED " \"$forwarded_for\"" },
	[BUILTIN_COMBINED] = { "combined",
	    "Apache and nginx; also called common and vhost_combined", &notation_backslash,
	    BEHIND_SYSLOG | BEHIND_HOST, COMBINED },
	[BUILTIN_ALB] = { "alb", "AWS Application Load Balancer", &notation_backslash, 0,
	    "$type ${time:I} $elb ${ip:p} ${target_ip:p}" TIMES(
		"target") " \"$agent\" $ssl_cipher $ssl_protocol ${target_group_arn:?} "
			  "\"$trace_id\""
			  " \"$domain_name\" \"$chosen_cert_arn\" $matched_rule_priority "
			  "${request_creation_time:I}"
			  " \"$actions_executed\" \"$redirect_url\" \"$error_reason\" "
			  "\"$target_port_list\""
			  " \"$target_status_code_list\" \"$classification\" "
			  "\"$classification_reason\""
			  " $conn_trace_id \"$transformed_host\" \"$transformed_uri\" "
			  "\"$request_transform_status\""
			  " ${ip_address:a~} ${target_error_code:~} ${elb_error_code:~}" },
	[BUILTIN_ELB] = { "elb", "AWS Classic Load Balancer", &notation_backslash, 0,
	    "${time:I} $elb ${ip:p} ${backend_ip:p}" TIMES(
		"backend") " \"${agent:?}\" $ssl_cipher $ssl_protocol" },
	[BUILTIN_NLB] = { "nlb", "AWS Network Load Balancer", &notation_verbatim, 0,
	    "$type $version ${time:I} $elb $listener ${ip:p} ${destination_ip:p} $duration_ms"
	    " ${tls_handshake_time:n} ${received_bytes:b} $bytes $incoming_tls_alert "
	    "$chosen_cert_arn"
	    " $chosen_cert_serial $tls_cipher $tls_protocol_version $tls_named_group ${host:t}"
	    " ${alpn_fe_protocol:?} $alpn_be_protocol $alpn_client_preference_list"
	    " ${tls_connection_creation_time:I}" },
	[BUILTIN_S3] = { "s3", "AWS S3 server access logs", &notation_verbatim, 0,
	    "$bucket_owner $bucket [$time_local] $ip ${user:_} $request_id $operation $key "
	    "${request:~}"
	    " $status $error_code $bytes ${object_size:n} $duration_ms ${turn_around_time:n}"
	    " ${referer:~} ${agent:~} ${version_id:?} $host_id $signature_version $cipher_suite"
	    " $authentication_type $host $tls_version $access_point_arn $acl_required "
	    "$source_region" },
	[BUILTIN_HAPROXY] = { "haproxy", "HAProxy with option httplog or httpslog", &notation_hash,
	    BEHIND_SYSLOG,
	    "${ip:p} [${time:T}] $frontend_name $backend_name/${server_name:a} "
	    "${request_ms:n}/${queue_ms:n}"
	    "/${connect_ms:n}/${response_ms:n}/$duration_ms ${status:n} ${bytes:n}"
	    " $captured_request_cookie $captured_response_cookie $termination_state"
	    " $actconn/$feconn/$beconn/$srv_conn/$retries $srv_queue/$backend_queue"
	    " {${captured_request_headers:!}} {${captured_response_headers:!}} \"${url:R<}\"" },
	[BUILTIN_JSON] = { "json",
	    "JSON lines: Caddy, Traefik, Cloudflare, Google Cloud, ECS, CloudFront and more",
	    &notation_json, 0, "" },
};

const char *
builtin_name(size_t builtin)
{
	return builtins[builtin].name;
}

const char *
builtin_summary(size_t builtin)
{
	return builtins[builtin].summary;
}

static void
add_pattern(struct format *format, struct arena *arena, struct draft *draft, unsigned prefixes,
    struct bytes pattern)
{
	struct error error;

	memset(draft->items, 0, (draft->count + 1) * sizeof(*draft->items));
	draft->count = 0;
	if (((prefixes & BEHIND_SYSLOG) != 0 &&
		!template_read_nginx(draft, arena, BYTES("${syslog:y}: "), &error)) ||
	    ((prefixes & BEHIND_HOST) != 0 &&
		!template_read_nginx(draft, arena, BYTES("${host:p} "), &error)) ||
	    !template_read_nginx(draft, arena, pattern, &error) ||
	    !format_add_pattern(format, arena, draft, &error))
		abort();
}

void
format_compile_builtin(struct format *format, struct arena *arena, size_t builtin)
{
	struct draft *draft = NEW(struct draft);
	static const unsigned prefixes[] = { 0, BEHIND_HOST, BEHIND_SYSLOG,
		BEHIND_SYSLOG | BEHIND_HOST };

	format->name = builtins[builtin].name;
	format->dialect.texts = builtins[builtin].texts;
	format->dialect.is_json = builtin == BUILTIN_JSON;
	format->family = builtin == BUILTIN_JSON ? FORMAT_JSON : FORMAT_PATTERNS;
	for (struct bytes rest = bytes_of(builtins[builtin].patterns); rest.size > 0;) {
		const struct bytes pattern = bytes_cut(&rest, '\n');

		for (size_t i = 0; i < COUNT_OF(prefixes); i++)
			if ((prefixes[i] & ~builtins[builtin].prefixes) == 0)
				add_pattern(format, arena, draft, prefixes[i], pattern);
	}
	format_allow_extras(format, arena);
	free(draft);
}
