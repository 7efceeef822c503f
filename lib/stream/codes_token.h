/* What the writer and the reader of codes share. */
#ifndef LOGCOL_STREAM_CODES_TOKEN_H
#define LOGCOL_STREAM_CODES_TOKEN_H

#include "stream/codes.h"

enum { TOKEN_NEW = 0, TOKEN_LATEST = 1, TOKEN_EARLIER = 2, TOKEN_FIRST_CODE = 3 };

/* Which way these go is close to random, so they are masks rather than branches. */
static inline uint32_t
pick(bool condition, uint32_t yes, uint32_t no)
{
	return no ^ ((yes ^ no) & -(uint32_t)condition);
}

#endif
