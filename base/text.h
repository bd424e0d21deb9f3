/* SPDX-License-Identifier: MIT */
/* Text that people typed, handled alike in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The length of the UTF-8 character at `text`; 0 for a control character or a broken one. */
size_t text_printable_length(const char *text);

/* Replaces each byte that is not part of a printable UTF-8 character with '?'. */
void text_clean(char *text);

/* As strcmp(), but for the case of ASCII letters. */
int text_compare(const char *a, const char *b);

/* Whether they are equal but for the case of ASCII letters. */
bool text_same(const char *a, const char *b);

/* How many slips of the hand turn one into the other, ignoring case. Large for long texts. */
unsigned text_distance(const char *a, const char *b);

/* The name in a list, which ends with NULL, that `typed` is probably a slip for; or NULL. */
const char *text_nearest(const char *typed, const char *const *names);

bool text_ends_with(const char *text, const char *end);

/* A stream that writes to memory. The struct must stay where it is until it is closed. */
struct text_buffer {
	FILE *stream;
	char *text;
	size_t length;
};

/* Returns the stream, or NULL without memory. */
FILE *text_open(struct text_buffer *buffer);

/* Returns all that was written, for the caller to free; NULL if memory ran out. */
char *text_close(struct text_buffer *buffer);
