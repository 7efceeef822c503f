#include "writer.h"

#include "format.h"
#include "thrift.h"

static int32_t
physical_type(const struct field *field)
{
	if (field->type == FIELD_STRING)
		return PHYSICAL_BYTES;
	return field_is_wide(field) ? PHYSICAL_FIXED : PHYSICAL_INT64;
}

static void
emit(struct writer *writer, struct bytes data)
{
	outfile_write(writer->file, data);
	writer->offset += data.size;
}

static void
add_statistics(struct thrift *thrift, const struct chunk *chunk)
{
	thrift_open(thrift, META_STATISTICS);
	thrift_add_i64(thrift, STATISTICS_NULLS, chunk->nulls);
	if (chunk->has_bounds) {
		thrift_add_binary(thrift, STATISTICS_GREATEST, chunk->greatest);
		thrift_add_binary(thrift, STATISTICS_LEAST, chunk->least);
		thrift_add_bool(thrift, STATISTICS_GREATEST_IS_EXACT, chunk->bounds_are_exact);
		thrift_add_bool(thrift, STATISTICS_LEAST_IS_EXACT, chunk->bounds_are_exact);
	}
	thrift_close(thrift);
}

static void
add_page_count(struct thrift *thrift, int32_t type, int32_t encoding)
{
	thrift_open(thrift, THRIFT_ELEMENT);
	thrift_add_i32(thrift, COUNTED_TYPE, type);
	thrift_add_i32(thrift, COUNTED_ENCODING, encoding);
	thrift_add_i32(thrift, COUNTED_PAGES, 1);
	thrift_close(thrift);
}

static void
add_chunk(struct thrift *thrift, const struct field *field, const struct chunk *chunk,
    uint32_t rows, uint64_t offset)
{
	const bool has_dictionary = chunk->indexes.stored.size > 0;

	thrift_open(thrift, THRIFT_ELEMENT);
	thrift_add_i64(thrift, CHUNK_OFFSET, 0);
	thrift_open(thrift, CHUNK_META);
	thrift_add_i32(thrift, META_TYPE, physical_type(field));
	thrift_add_list(thrift, META_ENCODINGS, THRIFT_I32, has_dictionary ? 3 : 2);
	thrift_add_i32(thrift, THRIFT_ELEMENT, ENCODING_PLAIN);
	thrift_add_i32(thrift, THRIFT_ELEMENT, ENCODING_RLE);
	if (has_dictionary)
		thrift_add_i32(thrift, THRIFT_ELEMENT, ENCODING_DICTIONARY);
	thrift_add_list(thrift, META_PATH, THRIFT_BINARY, 1);
	thrift_add_binary(thrift, THRIFT_ELEMENT, bytes_of(field->name));
	thrift_add_i32(thrift, META_CODEC, CODEC_ZSTD);
	thrift_add_i64(thrift, META_VALUES, rows);
	thrift_add_i64(thrift, META_RAW_SIZE, chunk->list.raw_size + chunk->indexes.raw_size);
	thrift_add_i64(thrift, META_SIZE, chunk->list.stored.size + chunk->indexes.stored.size);
	thrift_add_i64(
	    thrift, META_DATA_OFFSET, offset + (has_dictionary ? chunk->list.stored.size : 0));
	if (has_dictionary)
		thrift_add_i64(thrift, META_DICTIONARY_OFFSET, offset);
	add_statistics(thrift, chunk);
	/* Only these let a reader pass over a group by its dictionary. */
	if (has_dictionary) {
		thrift_add_list(thrift, META_PAGE_COUNTS, THRIFT_STRUCT, 2);
		add_page_count(thrift, PAGE_DICTIONARY, ENCODING_PLAIN);
		add_page_count(thrift, PAGE_DATA, ENCODING_DICTIONARY);
	}
	thrift_close(thrift);
	thrift_close(thrift);
}

void
writer_add(struct writer *writer, const struct group *group)
{
	const struct table *table = writer->table;
	struct thrift thrift = { .out = &writer->groups };
	uint64_t raw_size = 0;

	if (writer->offset == 0)
		emit(writer, PARQUET_MAGIC);
	const uint64_t start = writer->offset;
	thrift_open(&thrift, THRIFT_ELEMENT);
	thrift_add_list(&thrift, GROUP_CHUNKS, THRIFT_STRUCT, table->columns.count);
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct chunk *chunk = &group->chunks[i];

		add_chunk(&thrift, &table->fields[i], chunk, group->rows, writer->offset);
		emit(writer, chunk->list.stored);
		emit(writer, chunk->indexes.stored);
		raw_size += chunk->list.raw_size + chunk->indexes.raw_size;
	}
	thrift_add_i64(&thrift, GROUP_RAW_SIZE, raw_size);
	thrift_add_i64(&thrift, GROUP_ROWS, group->rows);
	thrift_add_i64(&thrift, GROUP_OFFSET, start);
	thrift_add_i64(&thrift, GROUP_SIZE, writer->offset - start);
	thrift_close(&thrift);
	writer->rows += group->rows;
	writer->ngroups++;
}

static void
add_annotations(struct thrift *thrift, const struct field *field)
{
	if (field->type == FIELD_STRING) {
		thrift_add_i32(thrift, ELEMENT_CONVERTED, CONVERTED_UTF8);
		thrift_open(thrift, ELEMENT_LOGICAL);
		thrift_open(thrift, LOGICAL_STRING);
	} else if (field->type == FIELD_DECIMAL) {
		thrift_add_i32(thrift, ELEMENT_CONVERTED, CONVERTED_DECIMAL);
		thrift_add_i32(thrift, ELEMENT_SCALE, field->scale);
		thrift_add_i32(thrift, ELEMENT_PRECISION, field->precision);
		thrift_open(thrift, ELEMENT_LOGICAL);
		thrift_open(thrift, LOGICAL_DECIMAL);
		thrift_add_i32(thrift, DECIMAL_SCALE, field->scale);
		thrift_add_i32(thrift, DECIMAL_PRECISION, field->precision);
	} else {
		thrift_add_i32(thrift, ELEMENT_CONVERTED, CONVERTED_TIMESTAMP_MILLIS);
		thrift_open(thrift, ELEMENT_LOGICAL);
		thrift_open(thrift, LOGICAL_TIMESTAMP);
		thrift_add_bool(thrift, TIME_IS_UTC, true);
		thrift_open(thrift, TIME_UNIT);
		thrift_add_empty(thrift, UNIT_MILLIS);
		thrift_close(thrift);
	}
	thrift_close(thrift);
	thrift_close(thrift);
}

static void
add_schema(struct thrift *thrift, const struct table *table)
{
	thrift_add_list(thrift, FILE_SCHEMA, THRIFT_STRUCT, 1 + table->columns.count);
	thrift_open(thrift, THRIFT_ELEMENT);
	thrift_add_binary(thrift, ELEMENT_NAME, BYTES("schema"));
	thrift_add_i32(thrift, ELEMENT_CHILDREN, (int32_t)table->columns.count);
	thrift_close(thrift);
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct field *field = &table->fields[i];

		thrift_open(thrift, THRIFT_ELEMENT);
		thrift_add_i32(thrift, ELEMENT_TYPE, physical_type(field));
		if (field_is_wide(field))
			thrift_add_i32(thrift, ELEMENT_LENGTH, sizeof(int128));
		thrift_add_i32(thrift, ELEMENT_REPETITION, REPETITION_OPTIONAL);
		thrift_add_binary(thrift, ELEMENT_NAME, bytes_of(field->name));
		if (field->type != FIELD_BIGINT)
			add_annotations(thrift, field);
		thrift_close(thrift);
	}
}

void
writer_finish(struct writer *writer, const char *stamp)
{
	const size_t nfields = writer->table->columns.count;
	struct buffer footer = { 0 };
	struct thrift thrift = { .out = &footer };

	if (writer->offset == 0)
		emit(writer, PARQUET_MAGIC);
	thrift_open(&thrift, THRIFT_ELEMENT);
	thrift_add_i32(&thrift, FILE_VERSION, 1);
	add_schema(&thrift, writer->table);
	thrift_add_i64(&thrift, FILE_ROWS, writer->rows);
	thrift_add_list(&thrift, FILE_GROUPS, THRIFT_STRUCT, writer->ngroups);
	buffer_add(&footer, buffer_bytes(&writer->groups));
	if (stamp != nullptr) {
		thrift_add_list(&thrift, FILE_PAIRS, THRIFT_STRUCT, 1);
		thrift_open(&thrift, THRIFT_ELEMENT);
		thrift_add_binary(&thrift, PAIR_KEY, BYTES(STAMP_KEY));
		thrift_add_binary(&thrift, PAIR_VALUE, bytes_of(stamp));
		thrift_close(&thrift);
	}
	/* Java's readers trust the bounds of strings only from a writer that names itself so. */
	thrift_add_binary(&thrift, FILE_CREATOR, BYTES("logcol version " LOGCOL_VERSION));
	thrift_add_list(&thrift, FILE_ORDERS, THRIFT_STRUCT, nfields);
	for (size_t i = 0; i < nfields; i++) {
		thrift_open(&thrift, THRIFT_ELEMENT);
		thrift_add_empty(&thrift, ORDER_OF_TYPE);
		thrift_close(&thrift);
	}
	thrift_close(&thrift);
	if (footer.size > FOOTER_MOST_BYTES)
		fatal("%s: %zu row groups are too many for one footer", writer->file->name,
		    writer->ngroups);
	wire_add_u32(&footer, (uint32_t)footer.size);
	buffer_add(&footer, PARQUET_MAGIC);
	emit(writer, buffer_bytes(&footer));
	buffer_free(&footer);
	buffer_free(&writer->groups);
}
