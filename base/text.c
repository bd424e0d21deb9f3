/* SPDX-License-Identifier: MIT */
#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COMPARED_BYTES 64
#define MAX_SLIPS 2

size_t text_printable_length(const char *text)
{
	/* The least code point of each length; for two bytes, the first after the C1 controls. */
	static const uint32_t least[] = { 0, ' ', 0xa0, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t point = bytes[0] & (0x7fu >> length);

	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return bytes[0] >= ' ' && bytes[0] < 0x7f;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3fu);
	}

	/* sd-bus refuses both of these. */
	bool surrogate = point >= 0xd800 && point <= 0xdfff;
	bool noncharacter = (point >= 0xfdd0 && point <= 0xfdef) || (point & 0xfffe) == 0xfffe;

	return point < least[length] || point > 0x10ffff || surrogate || noncharacter ? 0 : length;
}

void text_clean(char *text)
{
	while (*text) {
		size_t length = text_printable_length(text);

		if (length == 0)
			*text++ = '?';
		text += length;
	}
}

/* tolower() would turn "GAIN" into something else in Turkish. */
static int fold(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

int text_compare(const char *a, const char *b)
{
	for (; *a && fold(*a) == fold(*b); a++)
		b++;
	return fold(*a) - fold(*b);
}

bool text_same(const char *a, const char *b)
{
	return text_compare(a, b) == 0;
}

static unsigned lesser(unsigned a, unsigned b)
{
	return a < b ? a : b;
}

/* Optimal string alignment: a slip adds, drops or changes a letter, or swaps two neighbours. */
unsigned text_distance(const char *a, const char *b)
{
	unsigned d[MAX_COMPARED_BYTES + 1][MAX_COMPARED_BYTES + 1];
	unsigned n = (unsigned)strnlen(a, MAX_COMPARED_BYTES);
	unsigned m = (unsigned)strnlen(b, MAX_COMPARED_BYTES);

	if (a[n] || b[m])
		return MAX_COMPARED_BYTES;
	for (unsigned i = 0; i <= n; i++) {
		for (unsigned j = 0; j <= m; j++) {
			if (i == 0 || j == 0) {
				d[i][j] = i + j;
				continue;
			}
			d[i][j] = lesser(lesser(d[i - 1][j], d[i][j - 1]) + 1,
			                 d[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				d[i][j] = lesser(d[i][j], d[i - 2][j - 2] + 1);
		}
	}
	return d[n][m];
}

const char *text_nearest(const char *typed, const char *const *names)
{
	const char *nearest = NULL;
	unsigned least = MAX_SLIPS + 1;

	for (; *names; names++) {
		unsigned distance = text_distance(typed, *names);

		if (distance < least && 2 * distance <= strlen(*names)) {
			least = distance;
			nearest = *names;
		}
	}
	return nearest;
}

bool text_ends_with(const char *text, const char *end)
{
	size_t length = strlen(text);

	return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

FILE *text_open(struct text_buffer *buffer)
{
	*buffer = (struct text_buffer){ 0 };
	return buffer->stream = open_memstream(&buffer->text, &buffer->length);
}

char *text_close(struct text_buffer *buffer)
{
	int failed = ferror(buffer->stream);

	if (fclose(buffer->stream) == 0 && !failed)
		return buffer->text;
	free(buffer->text);
	return NULL;
}
