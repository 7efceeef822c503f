/* The names of CloudFront's fields, which its Parquet spells with underscores for punctuation. */
#ifndef LOGCOL_LOG_CLOUDFRONT_H
#define LOGCOL_LOG_CLOUDFRONT_H

#include "log/naming.h"

/* If these are the names of that Parquet, gives them the spelling of CloudFront's text. */
void cloudfront_respell(struct name *, size_t count);

#endif
