/* SPDX-License-Identifier: MIT */
/* The bytes of a file or a pipe, with look-ahead. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/fault.h"

struct source {
	const char *name; /* for messages; NULL when it is not open */
	int fd;
	int64_t size;     /* in bytes; 0 for a pipe */
	int64_t position; /* of the next byte */
	int error;        /* the negative errno of a failed read, which also ends the bytes */

	const uint8_t *next; /* what source_peek() has made ready */
	size_t n_ready;
	uint8_t *buffer;
	unsigned capacity;
};

/* The path "-" is standard input. source_close() is due whether this succeeds or not. */
int source_open(struct source *source, const char *path, struct fault *fault);
void source_close(struct source *source);

/* Makes `count` bytes ready at `source->next`. Returns how many there are: fewer at the end. */
size_t source_peek(struct source *source, size_t count);

/* Whether `text` stands `offset` bytes ahead. */
bool source_has(struct source *source, size_t offset, const char *text);

/* Skips to the next place where these bytes stand. False, and at the end, if there is none. */
bool source_find(struct source *source, const uint8_t *bytes, size_t count);

/* Returns how many bytes it skipped: fewer than `count` at the end. */
int64_t source_skip(struct source *source, int64_t count);

/* Returns up to `count` bytes, and 0 only at the end. */
size_t source_read(struct source *source, uint8_t *bytes, size_t count);

/* Not for a pipe. Returns 0 or a negative errno. */
int source_seek(struct source *source, int64_t position);

/* Copies a pipe, of which nothing has been taken yet, to a nameless file in which one can seek. */
int source_spool(struct source *source, struct fault *fault);

/* "NAME is damaged: CAUSE", unless the real cause is a failed read. Returns a negative errno. */
int source_damaged(const struct source *source, const char *cause, struct fault *fault);
