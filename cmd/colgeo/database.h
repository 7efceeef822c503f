/* A MaxMind database. It lasts until the process ends, and threads may share it. */
#ifndef LOGCOL_COLGEO_DATABASE_H
#define LOGCOL_COLGEO_DATABASE_H

#include "base/arena.h"
#include "base/error.h"
#include "query/address.h"

/* Otherwise a record is its offset in the database. */
constexpr uint32_t NO_RECORD = UINT32_MAX;

struct database;

struct database *database_open(const char *path, struct error *);
/* What a database of its type is for, as --add would list it. */
const char *database_usual_fields(const struct database *);
/* A network or a masked address has a record only if one covers all of it. */
[[nodiscard]] bool database_find(
    const struct database *, struct address, uint32_t *record, struct error *);
/* The text form of what the keys lead to, which end with a null. Empty if there is nothing. */
[[nodiscard]] bool database_read(const struct database *, uint32_t record, const char *const *keys,
    struct arena *, struct bytes *, struct error *);

#endif
