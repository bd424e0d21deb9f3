/* SPDX-License-Identifier: MIT */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int too_large(const char *path, struct fault *fault)
{
	return fault_set(fault, -EFBIG, "%s is over the limit of 1 MiB", path);
}

static int require_regular(const char *path, const struct stat *status, struct fault *fault)
{
	if (S_ISREG(status->st_mode))
		return 0;
	if (S_ISDIR(status->st_mode))
		return fault_set(fault, -EISDIR, "%s is a folder", path);
	return fault_set(fault, -EINVAL, "%s is not a regular file", path);
}

static int read_open_file(int fd, const char *path, char **text, struct fault *fault)
{
	struct stat status;
	size_t length = 0;
	ssize_t got;

	if (fstat(fd, &status) < 0)
		return fault_cannot(fault, -errno, "read", path);
	int res = require_regular(path, &status, fault);
	if (res < 0)
		return res;
	if (status.st_size > FILE_MAX_BYTES)
		return too_large(path, fault);

	size_t size = (size_t)status.st_size;
	char *buffer = calloc(size + 1, 1);

	if (!buffer)
		return fault_cannot(fault, -ENOMEM, "read", path);
	while ((got = read(fd, buffer + length, size - length)) > 0)
		length += (size_t)got;
	if (got < 0) {
		res = fault_cannot(fault, -errno, "read", path);
		free(buffer);
		return res;
	}
	*text = buffer;
	return (int)length;
}

int file_read(const char *path, char **text, struct fault *fault)
{
	/* Opening a FIFO would otherwise wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int res;

	*text = NULL;
	if (fd < 0)
		return fault_cannot(fault, -errno, "read", path);
	res = read_open_file(fd, path, text, fault);
	close(fd);
	return res;
}

/* The name is hidden, and short, since the target's own may be as long as a name can be. */
static int open_temporary(struct draft *draft)
{
	const char *slash = strrchr(draft->target, '/');
	int folder_length = slash ? (int)(slash - draft->target) + 1 : 0;
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	draft->temporary = path_format("%.*s.velour-XXXXXX", folder_length, draft->target);
	if (!draft->temporary)
		return -ENOMEM;
	draft->fd = mkostemp(draft->temporary, O_CLOEXEC);
	if (draft->fd < 0)
		return -errno;
	/* This fails, harmlessly, on file systems that have no modes. */
	(void)fchmod(draft->fd, stat(draft->target, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask);
	return 0;
}

int draft_open(struct draft *draft, const char *path, struct fault *fault)
{
	struct stat old;
	int res;

	*draft = (struct draft){ .fd = -1 };
	if (stat(path, &old) == 0) {
		res = require_regular(path, &old, fault);
		if (res < 0)
			return res;
		/* A rename would take no notice that the file is write-protected. */
		if (access(path, W_OK) < 0)
			return fault_cannot(fault, -errno, "write", path);
	}
	draft->target = path_follow_links(path);
	res = draft->target ? open_temporary(draft) : -errno;
	if (res < 0) {
		draft_discard(draft);
		return fault_cannot(fault, res, "write", path);
	}
	return 0;
}

int draft_write(const struct draft *draft, const char *text, size_t length, struct fault *fault)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write(draft->fd, text + done, length - done);

		if (written < 0)
			return fault_cannot(fault, -errno, "write", draft->target);
		done += (size_t)written;
	}
	return 0;
}

void draft_discard(struct draft *draft)
{
	if (draft->temporary && draft->fd >= 0) {
		close(draft->fd);
		unlink(draft->temporary);
	}
	free(draft->temporary);
	free(draft->target);
	*draft = (struct draft){ .fd = -1 };
}

int draft_commit(struct draft *draft, struct fault *fault)
{
	int res = 0;

	/* The data must be on the disk before the name is, or a power cut leaves an empty file. */
	if (fsync(draft->fd) < 0 || rename(draft->temporary, draft->target) < 0) {
		res = fault_cannot(fault, -errno, "write", draft->target);
	} else {
		close(draft->fd);
		draft->fd = -1;
	}
	draft_discard(draft);
	return res;
}

/* Failures are left for the write to report. XDG asks for the mode 0700. */
static void make_folders_for(const char *path)
{
	char *copy = strdup(path);

	for (char *slash = copy; slash && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		(void)mkdir(copy, 0700);
		*slash = '/';
	}
	free(copy);
}

int file_write(const char *path, const char *text, size_t length, struct fault *fault)
{
	struct draft draft;
	int res;

	if (length > FILE_MAX_BYTES)
		return too_large(path, fault);
	make_folders_for(path);
	res = draft_open(&draft, path, fault);
	if (res == 0)
		res = draft_write(&draft, text, length, fault);
	if (res == 0)
		res = draft_commit(&draft, fault);
	draft_discard(&draft);
	return res;
}

int file_copy(const char *from, const char *to, struct fault *fault)
{
	int fd = open(from, O_RDONLY | O_CLOEXEC);
	char buffer[BUFSIZ];
	struct draft draft;

	if (fd < 0)
		return fault_cannot(fault, -errno, "read", from);
	make_folders_for(to);

	int res = draft_open(&draft, to, fault);

	for (ssize_t got; res == 0 && (got = read(fd, buffer, sizeof(buffer))) != 0;)
		res = got < 0 ? fault_cannot(fault, -errno, "read", from)
		              : draft_write(&draft, buffer, (size_t)got, fault);
	if (res == 0)
		res = draft_commit(&draft, fault);
	draft_discard(&draft);
	close(fd);
	return res;
}
