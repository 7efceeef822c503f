/* The gzip members that streams are made of. logcol-stream(5) has the layout. */
#ifndef LOGCOL_STREAM_MEMBER_H
#define LOGCOL_STREAM_MEMBER_H

#include "base/arena.h"
#include "base/buffer.h"

enum {
	STREAM_VERSION = 1,
	MEMBER_MAGIC_BYTES = 14, /* enough to tell one of ours */
	MEMBER_MOST_CONTENT = 1 << 30,
	LEVEL_QUICK = 1,
	LEVEL_FOR_PIPES = LEVEL_QUICK,
	LEVEL_FOR_FILES = 6,
	LEVEL_MOST = 12,
	LEVEL_LITERALS, /* not for users: Huffman codes, and no search for repeats */
};

enum member_kind {
	MEMBER_START = 'S',
	MEMBER_END = 'E',
	MEMBER_LINES = 'L',
	MEMBER_DIRECTORY = 'D',
	MEMBER_PART = 'P',
};

struct member {
	enum member_kind kind;
	uint32_t size; /* of all of it */
	size_t header_size;
	struct bytes note; /* what the kind keeps in the header */
};

/* Keeps its compressors from member to member. Starts as all zeros. One thread at a time. */
struct deflater {
	struct libdeflate_compressor *by_level[LEVEL_MOST + 1];
	struct z_stream_s *of_literals;
};

uint32_t checksum(struct bytes);

/* Appends a member, and gives the checksum of its content. */
uint32_t member_add(struct buffer *, enum member_kind, struct bytes note, struct bytes content,
    struct deflater *, int level);
void member_add_start(struct buffer *);
void deflater_free(struct deflater *);

/* The size of the header, if the first MEMBER_MAGIC_BYTES are those of a member of ours, or 0. */
size_t member_header_size(struct bytes start);
/* Errors give the cause alone: the caller knows the file and the offset. */
[[nodiscard]] bool member_parse(struct bytes start, struct member *, struct error *);
/* Takes exactly one member. */
[[nodiscard]] bool member_inflate(
    struct bytes whole, struct arena *, struct bytes *content, struct error *);
/* That of the content, for a member that has been inflated. */
uint32_t member_checksum(struct bytes whole);
[[nodiscard]] bool stream_check_version(unsigned version, struct error *);

#define UNFINISHED_STREAM                                                                          \
	"the stream has no end: it was cut short, or the program that wrote it failed"

#endif
