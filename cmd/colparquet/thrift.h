/* Thrift's compact protocol, in which Parquet spells its footer and the headers of its pages. */
#ifndef LOGCOL_COLPARQUET_THRIFT_H
#define LOGCOL_COLPARQUET_THRIFT_H

#include "base/wire.h"

enum thrift_type {
	THRIFT_STOP,
	THRIFT_TRUE,
	THRIFT_FALSE,
	THRIFT_BYTE,
	THRIFT_I16,
	THRIFT_I32,
	THRIFT_I64,
	THRIFT_DOUBLE,
	THRIFT_BINARY,
	THRIFT_LIST,
	THRIFT_SET,
	THRIFT_MAP,
	THRIFT_STRUCT,
};

enum { THRIFT_MOST_DEPTH = 16, THRIFT_FIELDS = 32 };
/* In place of a field's number: the next element of a list, or the outermost structure. */
enum { THRIFT_ELEMENT = 0 };

/* Set only the buffer. Within a structure, fields must rise in steps of at most 15. */
struct thrift {
	struct buffer *out;
	int depth, last_fields[THRIFT_MOST_DEPTH];
};

void thrift_open(struct thrift *, int field);
void thrift_close(struct thrift *);
void thrift_add_empty(struct thrift *, int field);
void thrift_add_bool(struct thrift *, int field, bool);
void thrift_add_i32(struct thrift *, int field, int32_t);
void thrift_add_i64(struct thrift *, int field, uint64_t);
void thrift_add_binary(struct thrift *, int field, struct bytes);
void thrift_add_list(struct thrift *, int field, enum thrift_type, size_t count);

/* One structure that was read, by the numbers of its fields. Absent ones are 0 and empty. */
struct record {
	uint32_t present; /* a bit for each field */
	int64_t numbers[THRIFT_FIELDS]; /* integers and truths */
	struct bytes spans[THRIFT_FIELDS]; /* strings; structures and lists, still to be read */
};

/* Consumes a structure. Damage makes the wire bad. */
void thrift_read(struct wire *, struct record *);
/* Both read what a field of a sound record holds. A list's elements follow on the wire. */
void thrift_read_field(const struct record *, int field, struct record *);
struct wire thrift_read_list(const struct record *, int field, uint32_t *count);

static inline bool
record_has(const struct record *record, int field)
{
	return (record->present >> field & 1) != 0;
}

/* The field that a union has, or 0. */
static inline int
record_choice(const struct record *record)
{
	return record->present != 0 ? __builtin_ctz(record->present) : 0;
}

#endif
