/* UTC dates from 1970 on, read and written. The put_ functions work as in text.h. */
#ifndef LOGGEN_CALENDAR_H
#define LOGGEN_CALENDAR_H

#include <stdint.h>

/* Takes exactly the form 2026-01-05T00:00:00Z. */
bool calendar_parse(const char *text, int64_t *seconds);
/* 2026-01-05, the separator, 00:00:00 */
char *put_iso_time(char *at, int64_t time_us, char separator);
/* 05/Jan/2026:00:00:00 */
char *put_apache_time(char *at, int64_t time_us);

#endif
