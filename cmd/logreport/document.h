/* The HTML file: its markup, style and script, and the findings as data. */
#ifndef LOGCOL_LOGREPORT_DOCUMENT_H
#define LOGCOL_LOGREPORT_DOCUMENT_H

#include "findings.h"

/* Drops the oldest detail of the findings if the file would otherwise pass its size. */
void document_write(struct outfile *, struct findings *);

#endif
