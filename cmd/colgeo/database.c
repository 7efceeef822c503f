#include "database.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <maxminddb.h>
#include <stdio.h>

#include "base/escape.h"
#include "base/listing.h"

enum { MOST_PLACES = 20, REAL_MOST_BYTES = DBL_MAX_10_EXP + MOST_PLACES + 4 };

struct database {
	MMDB_s mmdb;
};

struct database *
database_open(const char *path, struct error *error)
{
	struct database *self = NEW(struct database);
	const int status = MMDB_open(path, MMDB_MODE_MMAP, &self->mmdb);

	if (status == MMDB_SUCCESS)
		return self;
	if (status == MMDB_FILE_OPEN_ERROR)
		error_format(error, 1, "%s: %s", path, strerror(errno));
	else if (!path_is_file(path))
		error_format(error, 1, "%s: the database must be a regular file", path);
	else if (status == MMDB_INVALID_METADATA_ERROR || status == MMDB_IO_ERROR)
		error_format(
		    error, 1, "%s: is not a whole MaxMind database, an unpacked .mmdb file", path);
	else
		error_format(error, 1, "%s: %s", path, MMDB_strerror(status));
	free(self);
	return nullptr;
}

const char *
database_usual_fields(const struct database *self)
{
	const char *type = self->mmdb.metadata.database_type;

	if (strcasestr(type, "City") != nullptr || strcasestr(type, "Enterprise") != nullptr)
		return "country,city";
	if (strcasestr(type, "ASN") != nullptr || strcasestr(type, "ISP") != nullptr)
		return "asn,as_name";
	return "country";
}

static bool
fail_with(const struct database *self, int status, struct error *error)
{
	return fail(error, "%s: is damaged: %s", self->mmdb.filename, MMDB_strerror(status));
}

bool
database_find(
    const struct database *self, struct address address, uint32_t *record, struct error *error)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} where = { .v6 = { .sin6_family = AF_INET6 } };
	int status;

	if (address_is_v4(address))
		where.v4 = (struct sockaddr_in){ .sin_family = AF_INET,
			.sin_addr = { htonl((uint32_t)address.bits) } };
	else
		for (size_t i = 0; i < sizeof(where.v6.sin6_addr); i++)
			where.v6.sin6_addr.s6_addr[i] =
			    (uint8_t)(address.bits >> (ADDRESS_BITS - 8 - 8 * i));
	const MMDB_lookup_result_s found = MMDB_lookup_sockaddr(&self->mmdb, &where.any, &status);
	/* The netmask counts the bits of the database's own addresses: 32 of them, or 128. */
	const uint32_t prefix = (uint32_t)(found.netmask + ADDRESS_BITS - self->mmdb.depth);

	*record = status == MMDB_SUCCESS && found.found_entry && prefix <= address.prefix
	    ? found.entry.offset
	    : NO_RECORD;
	return status == MMDB_SUCCESS || status == MMDB_IPV6_LOOKUP_IN_IPV4_DATABASE_ERROR ||
	    fail_with(self, status, error);
}

/* With as few places as give the same number back, and no exponent. */
static struct bytes
spell_real(struct arena *arena, double real, bool is_single)
{
	char *to = arena_reserve(arena, REAL_MOST_BYTES);
	int size = 0;

	for (int places = 0; isfinite(real) && places <= MOST_PLACES; places++) {
		size = snprintf(to, REAL_MOST_BYTES, "%.*f", places, real);
		if ((is_single ? (double)strtof(to, nullptr) : strtod(to, nullptr)) == real)
			break;
	}
	return arena_keep(arena, to + size);
}

static struct bytes
spell_integer(struct arena *arena, int128 integer)
{
	return arena_keep(arena,
	    decimal_format(
		arena_reserve(arena, DECIMAL_MOST_BYTES), (struct decimal){ integer, 0 }, 0));
}

static bool
spell(struct arena *arena, const MMDB_entry_data_s *value, struct bytes *text)
{
	switch (value->type) {
	case MMDB_DATA_TYPE_UTF8_STRING:
		/* Readers of a value may look past its end, and so past that of the mapped file. */
		*text = escape(arena,
		    arena_copy(arena, (struct bytes){ value->utf8_string, value->data_size }));
		return true;
	case MMDB_DATA_TYPE_DOUBLE:
		*text = spell_real(arena, value->double_value, false);
		return true;
	case MMDB_DATA_TYPE_FLOAT:
		*text = spell_real(arena, value->float_value, true);
		return true;
	case MMDB_DATA_TYPE_BOOLEAN:
		*text = spell_integer(arena, value->boolean);
		return true;
	case MMDB_DATA_TYPE_UINT16:
		*text = spell_integer(arena, value->uint16);
		return true;
	case MMDB_DATA_TYPE_UINT32:
		*text = spell_integer(arena, value->uint32);
		return true;
	case MMDB_DATA_TYPE_INT32:
		*text = spell_integer(arena, value->int32);
		return true;
	case MMDB_DATA_TYPE_UINT64:
		*text = spell_integer(arena, value->uint64);
		return true;
	default:
		return false;
	}
}

bool
database_read(const struct database *self, uint32_t record, const char *const *keys,
    struct arena *arena, struct bytes *text, struct error *error)
{
	MMDB_entry_s entry = { &self->mmdb, record };
	MMDB_entry_data_s value;
	const int status = MMDB_aget_value(&entry, &value, keys);

	*text = BYTES("");
	if (status == MMDB_LOOKUP_PATH_DOES_NOT_MATCH_DATA_ERROR ||
	    status == MMDB_INVALID_LOOKUP_PATH_ERROR)
		return true;
	if (status != MMDB_SUCCESS)
		return fail_with(self, status, error);
	while (keys[1] != nullptr)
		keys++;
	return !value.has_data || spell(arena, &value, text) ||
	    fail_misuse(error, "%s: '%s' holds no single text or number; end the path at one",
		self->mmdb.filename, *keys);
}
