/* What the fuzz targets share. */
#ifndef LOGCOL_FUZZ_SUPPORT_H
#define LOGCOL_FUZZ_SUPPORT_H

#include "log/logs.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Copies the bytes. */
struct reader *fuzz_reader(struct bytes);
/* One log, with any number of rejected lines. Both must outlast the source. */
struct source *fuzz_log_source(struct catalog *, struct bytes *log, uint32_t block_lines);
/* Loads every column, and aborts unless it is as block/column.h promises. */
[[nodiscard]] bool fuzz_check_block(struct block *, struct error *);
/* Drains and frees the source, and appends the lines that logjoin would write. */
bool fuzz_join(struct source *, struct buffer *lines);

#endif
