/* SPDX-License-Identifier: MIT */
#include "render/write/mark.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define ATTRIBUTE "user.velour.render"

struct mark {
	char text[64];
};

static struct mark mark_of(const struct stat *status)
{
	struct mark mark;

	snprintf(mark.text, sizeof(mark.text), "%lld %lld.%09ld", (long long)status->st_size,
	         (long long)status->st_mtim.tv_sec, (long)status->st_mtim.tv_nsec);
	return mark;
}

void mark_set(int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return;

	struct mark mark = mark_of(&status);

	(void)fsetxattr(fd, ATTRIBUTE, mark.text, strlen(mark.text), 0);
}

int mark_check(const char *path, struct fault *fault)
{
	struct mark found = { "" };
	struct stat status;

	/* Whatever else is wrong with the path is reported when it is opened. */
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
		return 0;

	bool is_unknown = getxattr(path, ATTRIBUTE, found.text, sizeof(found.text) - 1) < 0 &&
	                  errno == ENOTSUP;

	if (strcmp(found.text, mark_of(&status).text) == 0)
		return 0;
	return fault_set(fault, -EEXIST, "%s exists, and %s; name another file, or add --force",
	                 path,
	                 is_unknown ? "its file system cannot tell whether velour-render wrote it"
	                 : found.text[0] ? "has changed since velour-render wrote it"
	                                 : "velour-render did not write it");
}
