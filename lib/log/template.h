/* The languages in which formats are written, each read into a draft. */
#ifndef LOGCOL_LOG_TEMPLATE_H
#define LOGCOL_LOG_TEMPLATE_H

#include "log/format.h"

/*
 * As nginx's log_format, with $name and ${name}. The built-in formats add ${name:LETTERS}, with a
 * kind and any of: ? the line may end before this or any later field, ! it may be absent, ~ it may
 * or may not be in quotes, _ another space may precede it, < a long line may be cut off inside
 * it, and @ it is there only if it holds addresses.
 */
[[nodiscard]] bool template_read_nginx(
    struct draft *, struct arena *, struct bytes, struct error *);
/* As Apache's LogFormat. The zone is for times that have none. */
[[nodiscard]] bool template_read_apache(
    struct draft *, struct arena *, struct zone, struct bytes, struct error *);

/* Either, bare or as a whole directive of a configuration file. */
[[nodiscard]] bool format_compile_pasted(
    struct format *, struct arena *, const char *, struct error *);

/* What the directives of a W3C log have said. */
struct w3c_header {
	uint32_t fields; /* as the catalog numbers them */
	bool has_software, is_iis, has_day;
};

/* Keeps a vendor that the dialect has been given. Gives no patterns if the names cannot be used. */
void format_compile_w3c(struct format *, struct arena *, struct bytes names, struct w3c_header);
const char *w3c_name(enum vendor);
const char *w3c_summary(enum vendor);

/* The formats of which a name is enough. Those before combined extend it. */
enum {
	BUILTIN_INGRESS,
	BUILTIN_TRAEFIK,
	BUILTIN_MAIN, /* only if it is forced: combined reads its lines */
	BUILTIN_COMBINED,
	BUILTIN_ALB,
	BUILTIN_ELB,
	BUILTIN_NLB,
	BUILTIN_S3,
	BUILTIN_HAPROXY,
	BUILTIN_JSON,
	BUILTIN_COUNT,
};

/* The format has its dialect's vocabulary and time already. */
void format_compile_builtin(struct format *, struct arena *, size_t builtin);
const char *builtin_name(size_t builtin);
const char *builtin_summary(size_t builtin);

#endif
