#include "stream/stream.h"

#include <inttypes.h>

/* A member, or in an inflated stream a record. */
struct item {
	enum member_kind kind;
	size_t size;
	struct bytes body; /* the note or the record's body, in the block's arena */
};

static bool
locate(const struct stream *stream, struct error *error)
{
	error_locate(error, "%s: offset %" PRIu64, stream->reader->name, stream->offset);
	return false;
}

static bool
refuse(const struct stream *stream, const char *cause, struct error *error)
{
	error_format(error, 1, "%s", cause);
	return locate(stream, error);
}

static bool
is_past_the_file(const struct stream *stream, uint64_t size)
{
	return stream->reader->seekable && stream->offset + size > stream->reader->size;
}

static bool
peek_exactly(const struct stream *stream, size_t size, struct bytes *seen, struct error *error)
{
	if (is_past_the_file(stream, size))
		return refuse(stream, UNFINISHED_STREAM, error);
	if (!reader_peek(stream->reader, stream->offset, size, seen, error))
		return false;
	if (seen->size < size)
		return refuse(stream, UNFINISHED_STREAM, error);
	seen->size = size;
	return true;
}

static bool
read_record(
    const struct stream *stream, struct arena *arena, struct item *item, struct error *error)
{
	struct bytes seen;

	if (!peek_exactly(stream, RECORD_HEADER_BYTES, &seen, error))
		return false;
	item->size = record_size(seen);
	return peek_exactly(stream, item->size, &seen, error) &&
	    (record_parse(arena_copy(arena, seen), &item->kind, &item->body, error) ||
		locate(stream, error));
}

static bool
read_member(
    const struct stream *stream, struct arena *arena, struct item *item, struct error *error)
{
	struct member member;
	struct bytes seen, content;

	if (!reader_peek(stream->reader, stream->offset, MEMBER_MAGIC_BYTES, &seen, error) ||
	    !reader_peek(stream->reader, stream->offset,
		MAX(member_header_size(seen), MEMBER_MAGIC_BYTES), &seen, error))
		return false;
	if (!member_parse(seen, &member, error))
		return locate(stream, error);
	*item = (struct item){ member.kind, member.size, arena_copy(arena, member.note) };
	if (member.kind == MEMBER_LINES)
		return true;
	if (!peek_exactly(stream, member.size, &seen, error))
		return false;
	return (member_inflate(seen, arena, &content, error) &&
		   (member.kind != MEMBER_DIRECTORY ||
		       record_parse(content, &item->kind, &item->body, error))) ||
	    locate(stream, error);
}

static bool
pass_marker(struct stream *stream, const struct item *item, struct error *error)
{
	struct wire wire = { .rest = item->body };

	if (item->kind == MEMBER_START && stream->unfinished)
		return refuse(stream, UNFINISHED_STREAM, error);
	if (item->kind == MEMBER_END &&
	    (wire_varint(&wire) != stream->rows_since_start || wire.bad))
		return refuse(
		    stream, "the stream is damaged: its end counts other rows than it has", error);
	stream->unfinished = item->kind == MEMBER_START;
	stream->rows_since_start = 0;
	stream->offset += item->size;
	return true;
}

static bool
pass_block(struct stream *stream, const struct item *item, struct block *block,
    struct stored_block *stored, struct error *error)
{
	const bool lines = item->kind == MEMBER_LINES && !stream->inflated;

	if (!lines && item->kind != MEMBER_DIRECTORY)
		return refuse(stream, "the stream is damaged: a member is out of place", error);
	*stored = (struct stored_block){ .reader = stream->reader,
		.offset = stream->offset + (lines ? 0 : item->size),
		.size = lines ? item->size : 0,
		.inflated = stream->inflated };
	if (!(lines ? decode_lines_note : decode_directory)(stored, block, item->body, error))
		return locate(stream, error);
	stream->offset = stored->offset;
	if (is_past_the_file(stream, stored->size))
		return refuse(stream, UNFINISHED_STREAM, error);
	block->origin = (struct origin){ stream->reader->name, "row", stream->rows };
	/* A directory has the checksum of every part. */
	if (block_find_hidden(block, SHAPE_COLUMN) != nullptr)
		block->signature = item->body;
	stream->offset += stored->size;
	stream->unfinished = true;
	stream->rows_since_start += block->rows;
	stream->rows += block->rows;
	return true;
}

enum flow
stream_describe(
    struct stream *stream, struct block *block, struct stored_block **stored, struct error *error)
{
	struct bytes next;
	struct item item;

	for (;;) {
		if (!reader_peek(stream->reader, stream->offset, 1, &next, error))
			return FLOW_FAILED;
		if (next.size == 0 && !stream->unfinished)
			return FLOW_END;
		if (!(stream->inflated ? read_record : read_member)(
			stream, &block->arena, &item, error))
			return FLOW_FAILED;
		/* Inflating loses the start markers, which hold nothing. */
		if (!stream->unfinished && !stream->inflated && item.kind != MEMBER_START)
			return flow_if(
			    refuse(stream, "the stream is damaged: it has no start", error));
		if (item.kind != MEMBER_START && item.kind != MEMBER_END)
			break;
		if (!pass_marker(stream, &item, error))
			return FLOW_FAILED;
	}
	*stored = ARENA_ARRAY(&block->arena, struct stored_block, 1);
	return flow_if(pass_block(stream, &item, block, *stored, error));
}

static enum flow
fill_asides(struct block *block, struct error *error)
{
	return flow_if(decode_asides(block->unfilled, block, error));
}

enum flow
stream_next(struct stream *stream, struct block *block, bool with_asides, struct error *error)
{
	struct stored_block *stored = nullptr;
	const enum flow flow = stream_describe(stream, block, &stored, error);

	if (flow == FLOW_ON && !stream->reader->seekable) {
		const struct stream at_bytes = { .reader = stream->reader,
			.offset = stored->offset };
		struct bytes seen;

		if (!peek_exactly(&at_bytes, stored->size, &seen, error))
			return FLOW_FAILED;
		stored->data = arena_copy(&block->arena, seen).data;
	}
	if (flow != FLOW_FAILED)
		reader_consume_to(stream->reader, stream->offset);
	if (flow == FLOW_ON) {
		block->fill = with_asides ? fill_asides : nullptr;
		block->unfilled = stored;
	}
	return flow;
}
