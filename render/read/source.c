/* SPDX-License-Identifier: MIT */
#include "render/read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define READ_BYTES ((size_t)1 << 16)

int source_open(struct source *source, const char *path, struct fault *fault)
{
	bool is_stdin = strcmp(path, "-") == 0;
	struct stat status;

	*source = (struct source){
		.name = is_stdin ? "standard input" : path,
		.fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
	};
	if (source->fd < 0 || fstat(source->fd, &status) < 0)
		return fault_cannot(fault, -errno, "read", source->name);
	if (isatty(source->fd))
		return fault_set(fault, -EINVAL, "cannot read %s: it is a terminal", source->name);
	if (S_ISREG(status.st_mode) && lseek(source->fd, 0, SEEK_CUR) == 0)
		source->size = status.st_size;
	return 0;
}

void source_close(struct source *source)
{
	if (source->name && source->fd >= 0)
		close(source->fd);
	av_free(source->buffer);
	*source = (struct source){ 0 };
}

/* Moves the ready bytes to the start of a buffer that holds at least `count`. */
static void make_room(struct source *source, size_t count)
{
	if (source->n_ready > 0)
		memmove(source->buffer, source->next, source->n_ready);

	uint8_t *buffer = av_fast_realloc(source->buffer, &source->capacity, count);

	if (buffer)
		source->buffer = buffer;
	else
		source->error = -ENOMEM;
	source->next = source->buffer;
}

size_t source_peek(struct source *source, size_t count)
{
	if (source->n_ready < count)
		make_room(source, count + READ_BYTES);
	while (source->n_ready < count && !source->error) {
		ssize_t got = read(source->fd, source->buffer + source->n_ready, READ_BYTES);

		if (got < 0)
			source->error = -errno;
		if (got <= 0)
			break;
		source->n_ready += (size_t)got;
	}
	return FFMIN(source->n_ready, count);
}

bool source_has(struct source *source, size_t offset, const char *text)
{
	size_t length = strlen(text);

	return source_peek(source, offset + length) == offset + length &&
	       memcmp(source->next + offset, text, length) == 0;
}

bool source_find(struct source *source, const uint8_t *bytes, size_t count)
{
	while (source_peek(source, count) == count) {
		const uint8_t *found = memmem(source->next, source->n_ready, bytes, count);

		source_skip(source,
		            found ? found - source->next : (int64_t)(source->n_ready - count + 1));
		if (found)
			return true;
	}
	return false;
}

size_t source_read(struct source *source, uint8_t *bytes, size_t count)
{
	if (source_peek(source, 1) == 0)
		return 0;
	count = FFMIN(count, source->n_ready);
	memcpy(bytes, source->next, count);
	return (size_t)source_skip(source, (int64_t)count);
}

int64_t source_skip(struct source *source, int64_t count)
{
	int64_t done = 0;

	while (done < count && source_peek(source, 1) > 0) {
		size_t step = (size_t)FFMIN(count - done, (int64_t)source->n_ready);

		source->next += step;
		source->n_ready -= step;
		done += (int64_t)step;
	}
	source->position += done;
	return done;
}

int source_seek(struct source *source, int64_t position)
{
	if (lseek(source->fd, position, SEEK_SET) < 0)
		return -errno;
	source->position = position;
	source->n_ready = 0;
	return 0;
}

static int copy_rest(struct source *source, int fd)
{
	while (source_peek(source, 1) > 0) {
		ssize_t written = write(fd, source->next, source->n_ready);

		if (written < 0)
			return -errno;
		source_skip(source, written);
	}
	return source->error;
}

int source_spool(struct source *source, struct fault *fault)
{
	/* Not /tmp, which is often memory. */
	const char *folder = getenv("TMPDIR") ?: "/var/tmp";
	char *path = path_format("%s/velour-XXXXXX", folder);
	int fd = path ? mkostemp(path, O_CLOEXEC) : -1;
	int res = fd < 0 || unlink(path) < 0 ? -errno : copy_rest(source, fd);

	free(path);
	close(source->fd);
	source->fd = fd;
	source->size = source->position;
	if (res < 0)
		return fault_set(fault, res, "cannot copy %s to %s: %s", source->name, folder,
		                 strerror(-res));
	return source_seek(source, 0);
}

int source_damaged(const struct source *source, const char *cause, struct fault *fault)
{
	if (source->error)
		return fault_cannot(fault, source->error, "read", source->name);
	return fault_set(fault, -EBADMSG, "%s is damaged: %s", source->name, cause);
}
