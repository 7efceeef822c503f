/* From the command line's inputs to a file or a tree. Every failure is fatal. */
#ifndef LOGCOL_COLPARQUET_EXPORT_H
#define LOGCOL_COLPARQUET_EXPORT_H

#include "cli/cli.h"
#include "tree.h"

/* To the output, which is left to be committed. */
void export_file(struct cli *);
/* Both only learn the table and the partitions if the tree has no path. */
void export_rows_to_tree(struct cli *, struct tree *);
/* The one input is a store, of which only the partitions that changed are read. */
void export_store_to_tree(struct cli *, struct tree *);
/* What each of them does first, and once. */
void export_request_columns(struct cli *);

#endif
