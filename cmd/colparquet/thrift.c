#include "thrift.h"

enum { LONG_LIST = 15 };

static void
add_field(struct thrift *thrift, int field, enum thrift_type type)
{
	if (field == THRIFT_ELEMENT)
		return;
	buffer_add_byte(thrift->out, (field - thrift->last_fields[thrift->depth]) << 4 | (int)type);
	thrift->last_fields[thrift->depth] = field;
}

void
thrift_open(struct thrift *thrift, int field)
{
	add_field(thrift, field, THRIFT_STRUCT);
	thrift->last_fields[++thrift->depth] = 0;
}

void
thrift_close(struct thrift *thrift)
{
	buffer_add_byte(thrift->out, THRIFT_STOP);
	thrift->depth--;
}

void
thrift_add_empty(struct thrift *thrift, int field)
{
	thrift_open(thrift, field);
	thrift_close(thrift);
}

void
thrift_add_bool(struct thrift *thrift, int field, bool truth)
{
	add_field(thrift, field, truth ? THRIFT_TRUE : THRIFT_FALSE);
}

void
thrift_add_i32(struct thrift *thrift, int field, int32_t number)
{
	add_field(thrift, field, THRIFT_I32);
	wire_add_varint(thrift->out, zigzag(number));
}

void
thrift_add_i64(struct thrift *thrift, int field, uint64_t number)
{
	add_field(thrift, field, THRIFT_I64);
	wire_add_varint(thrift->out, zigzag((int64_t)number));
}

void
thrift_add_binary(struct thrift *thrift, int field, struct bytes text)
{
	add_field(thrift, field, THRIFT_BINARY);
	wire_add_string(thrift->out, text);
}

void
thrift_add_list(struct thrift *thrift, int field, enum thrift_type type, size_t count)
{
	add_field(thrift, field, THRIFT_LIST);
	buffer_add_byte(thrift->out, (int)MIN(count, LONG_LIST) << 4 | (int)type);
	if (count >= LONG_LIST)
		wire_add_varint(thrift->out, count);
}

/* An element takes at least a byte, so a count that passes is no more than the input can hold. */
static uint32_t
read_count(struct wire *wire)
{
	return wire_count(wire, (uint32_t)MIN(wire->rest.size, UINT32_MAX));
}

static uint32_t
read_list_header(struct wire *wire, int *type)
{
	const uint8_t header = wire_byte(wire);

	*type = header & 15;
	return header >> 4 == LONG_LIST ? read_count(wire) : header >> 4;
}

static void read_fields(struct wire *, struct record *, int depth);

/* Gives an integer's value, and passes over anything else. */
static int64_t
read_value(struct wire *wire, int type, int depth)
{
	int inner;

	wire->bad |= depth > THRIFT_MOST_DEPTH || type == THRIFT_STOP || type > THRIFT_STRUCT;
	if (wire->bad)
		return 0;
	if (type <= THRIFT_BYTE)
		return wire_byte(wire);
	if (type <= THRIFT_I64)
		return unzigzag(wire_varint(wire));
	if (type <= THRIFT_BINARY) {
		wire_take(wire, type == THRIFT_DOUBLE ? sizeof(double) : wire_varint(wire));
	} else if (type <= THRIFT_SET) {
		for (uint32_t left = read_list_header(wire, &inner); left > 0 && !wire->bad; left--)
			read_value(wire, inner, depth + 1);
	} else if (type == THRIFT_MAP) {
		uint32_t left = read_count(wire);

		for (inner = left > 0 ? wire_byte(wire) : 0; left > 0 && !wire->bad; left--) {
			read_value(wire, inner >> 4, depth + 1);
			read_value(wire, inner & 15, depth + 1);
		}
	} else {
		read_fields(wire, nullptr, depth + 1);
	}
	return 0;
}

static void
read_fields(struct wire *wire, struct record *record, int depth)
{
	uint64_t field = 0;

	for (uint8_t header; !wire->bad && (header = wire_byte(wire)) != THRIFT_STOP;) {
		const int type = header & 15;

		field = header >> 4 != 0 ? field + (header >> 4) : wire_varint(wire) / 2;
		struct wire start = *wire;
		const int64_t number = type == THRIFT_TRUE || type == THRIFT_FALSE
		    ? type == THRIFT_TRUE
		    : read_value(wire, type, depth);
		if (record == nullptr || field >= THRIFT_FIELDS)
			continue;
		record->present |= UINT32_C(1) << field;
		record->numbers[field] = number;
		record->spans[field] = type == THRIFT_BINARY
		    ? wire_string(&start)
		    : bytes_between(start.rest.data, wire->rest.data);
	}
}

void
thrift_read(struct wire *wire, struct record *record)
{
	*record = (struct record){ 0 };
	for (size_t i = 0; i < THRIFT_FIELDS; i++)
		record->spans[i] = BYTES("");
	read_fields(wire, record, 0);
}

void
thrift_read_field(const struct record *outer, int field, struct record *inner)
{
	thrift_read(&(struct wire){ .rest = outer->spans[field] }, inner);
}

struct wire
thrift_read_list(const struct record *record, int field, uint32_t *count)
{
	struct wire wire = { .rest = record->spans[field] };
	int type;

	*count = read_list_header(&wire, &type);
	return wire;
}
