/* Apache's LogFormat. Each directive becomes the name that nginx has for it, if it has one. */
#include "log/template.h"
#include "log/time_pattern.h"

struct directive {
	struct bytes argument, letters;
	bool is_final; /* has ">" */
};

/* Letters, then perhaps an argument; and the name. */
static const char names[] =
    "a=remote_addr a:c=peer_addr A=server_addr b=bytes B=body_bytes_sent D=duration_us "
    "f=request_filename h=remote_host h:c=peer_host H=server_protocol k=keepalive_count l=ident "
    "L=log_id L:c=connection_log_id m=request_method p=server_port p:canonical=server_port "
    "p:local=server_port p:remote=remote_port P=pid P:pid=pid P:tid=tid P:hextid=hextid q=args "
    "r=request R=handler s=original_status T=duration_s T:s=duration_s T:ms=duration_ms "
    "T:us=duration_us u=remote_user U=uri v=server_name V=vhost X=connection_status "
    "I=request_length O=bytes_sent S=bytes_transferred F=flushed ^FB=first_byte_us "
    "^FU=upload_us";
/* For those whose argument names a header or the like: what goes before it. */
static const char prefixes[] =
    "i=http_ o=sent_http_ C=cookie_ e= n= x= c= ^ti=trailer_ ^to=sent_trailer_";

static struct directive
take_directive(struct bytes *text)
{
	struct directive directive = { .argument = BYTES("") };

	while (text->size > 0 && strchr("<>!,0123456789{", *text->data) != nullptr) {
		const char modifier = *text->data;

		*text = bytes_after(*text, 1);
		directive.is_final |= modifier == '>';
		if (modifier == '{')
			directive.argument = bytes_cut(text, '}');
	}
	directive.letters =
	    (struct bytes){ text->data, MIN(text->size, bytes_starts(*text, BYTES("^")) ? 3 : 1) };
	*text = bytes_after(*text, directive.letters.size);
	return directive;
}

static bool
look_up(const char *table, struct bytes letters, struct bytes argument, struct bytes *found)
{
	for (struct bytes rest = bytes_of(table); rest.size > 0;) {
		*found = bytes_cut(&rest, ' ');
		struct bytes key = bytes_cut(found, '=');

		if (bytes_equal(bytes_cut(&key, ':'), letters) && bytes_equal(key, argument))
			return true;
	}
	return false;
}

static bool
find_name(struct arena *arena, struct directive directive, struct bytes *name)
{
	if (bytes_is(directive.letters, "s") && directive.is_final) {
		*name = BYTES("status");
		return true;
	}
	if (look_up(names, directive.letters, directive.argument, name))
		return true;
	if (directive.argument.size == 0 || !look_up(prefixes, directive.letters, BYTES(""), name))
		return false;
	char *to = mempcpy(
	    arena_reserve(arena, name->size + directive.argument.size), name->data, name->size);
	for (size_t i = 0; i < directive.argument.size; i++) {
		const char byte = directive.argument.data[i];

		*to++ = (char)(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte == '-' ? '_' : byte);
	}
	*name = arena_keep(arena, to);
	return true;
}

static struct bytes
time_pattern_of(struct bytes argument)
{
	if (bytes_starts(argument, BYTES("begin")) || bytes_starts(argument, BYTES("end")))
		bytes_cut(&argument, ':');
	if (bytes_is(argument, "msec_frac") || bytes_is(argument, "usec_frac"))
		return BYTES("%f");
	if (bytes_is(argument, "msec") || bytes_is(argument, "usec"))
		return BYTES("%s%f");
	return bytes_is(argument, "sec") ? BYTES("%s") : argument;
}

/* Directives for a time that follow one another, as %{%F %T}t.%{msec_frac}t, make one pattern. */
static bool
add_time(struct draft *draft, struct arena *arena, struct zone zone, struct bytes pattern,
    struct bytes *text, struct error *error)
{
	struct time_reading *reading = ARENA_ZEROS(arena, struct time_reading, 1);
	char *start = arena_alloc(arena, pattern.size + text->size, 1);
	char *to = mempcpy(start, pattern.data, pattern.size);

	for (struct bytes rest = *text;; *text = rest) {
		const struct bytes between = bytes_cut(&rest, '%');
		const struct directive next = take_directive(&rest);

		pattern = time_pattern_of(next.argument);
		if (between.size > 1 || !bytes_is(next.letters, "t") || pattern.size == 0 ||
		    bytes_starts(pattern, BYTES("%s")))
			break;
		to = mempcpy(mempcpy(to, between.data, between.size), pattern.data, pattern.size);
	}
	reading->zone = zone;
	reading->pattern = time_pattern_compile(arena, bytes_between(start, to), error);
	return reading->pattern != nullptr &&
	    draft_add_name(draft, (struct name){ .text = BYTES("time"), .time = reading }, error);
}

static bool
add_directive(struct draft *draft, struct arena *arena, struct zone zone, struct bytes *text,
    struct error *error)
{
	const char *start = text->data;
	const struct directive directive = take_directive(text);
	struct name name = { .kind = bytes_is(directive.letters, "q") ? KIND_MARKED_QUERY
								      : KIND_UNSAID };

	if (bytes_is(directive.letters, "%")) {
		draft_add_text(draft, arena, directive.letters);
		return true;
	}
	if (!bytes_is(directive.letters, "t"))
		return find_name(arena, directive, &name.text)
		    ? draft_add_name(draft, name, error)
		    : fail_misuse(error,
			  "the format has %%%.*s, which is no directive of LogFormat",
			  BYTES_SHOWN(bytes_between(start, text->data)));
	if (time_pattern_of(directive.argument).size > 0)
		return add_time(
		    draft, arena, zone, time_pattern_of(directive.argument), text, error);
	return template_read_nginx(draft, arena, BYTES("[$time_local]"), error);
}

bool
template_read_apache(struct draft *draft, struct arena *arena, struct zone zone, struct bytes text,
    struct error *error)
{
	for (;;) {
		const bool has_more = bytes_has(text, '%');

		draft_add_text(draft, arena, bytes_cut(&text, '%'));
		if (!has_more)
			return true;
		if (!add_directive(draft, arena, zone, &text, error))
			return false;
	}
}
