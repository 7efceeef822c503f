/* How the server answers: status, size, cache result and duration. */
#ifndef LOGGEN_SERVER_H
#define LOGGEN_SERVER_H

#include "visit.h"

/* The visit's latest request, completed at end_us. Its strings are the visit's. */
struct request server_answer(const struct visit *, int64_t end_us, struct random *);

#endif
