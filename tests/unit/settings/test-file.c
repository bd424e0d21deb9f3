/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/unit/settings/support.h"

static struct fault fault;

static void assert_path(char *path, const char *expected)
{
	assert_string_equal(path, expected);
	free(path);
}

static void folders_follow_the_xdg_rules(void **state)
{
	(void)state;
	setenv("HOME", "/home/a", 1);
	setenv("XDG_CONFIG_HOME", "/c", 1);
	setenv("XDG_STATE_HOME", "relative", 1);
	assert_path(path_in_config("x"), "/c/velour/x");
	assert_path(path_in_state("x"), "/home/a/.local/state/velour/x");
	setenv("XDG_CONFIG_HOME", "", 1);
	assert_path(path_in_config("x"), "/home/a/.config/velour/x");
}

static void a_write_keeps_links_and_the_mode(void **state)
{
	struct stat status;

	(void)state;
	put_file("dotfiles/real", "old");
	assert_int_equal(chmod("dotfiles/real", 0640), 0);
	assert_int_equal(symlink("real", "dotfiles/middle") | symlink("dotfiles/middle", "link"),
	                 0);
	put_file("link", "new");
	assert_file("dotfiles/real", "new");
	assert_true(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
	assert_true(stat("link", &status) == 0 && (status.st_mode & 0777) == 0640);

	assert_int_equal(symlink("dotfiles/yet-to-be", "dangling"), 0);
	put_file("dangling", "first");
	assert_file("dotfiles/yet-to-be", "first");

	assert_int_equal(symlink("loop", "loop"), 0);
	assert_int_equal(file_write("loop", "x", 1, &fault), -ELOOP);
}

static void a_full_disk_leaves_the_old_file(void **state)
{
	(void)state;
	put_file("file", "old");
	limit_file_size(4);
	int res = file_write("file", "much longer", 11, &fault);
	limit_file_size(0);

	assert_int_equal(res, -EFBIG);
	assert_contains(fault.text, "cannot write file");
	assert_file("file", "old");
	assert_int_equal(count_files("."), 1);
}

static void what_is_read_only_stays_as_it_is(void **state)
{
	(void)state;
	put_file("locked/file", "old");
	put_file("protected", "old");
	become_ordinary_user();
	assert_int_equal(chmod("locked", 0500) | chmod("protected", 0400), 0);
	assert_int_equal(file_write("locked/file", "new", 3, &fault), -EACCES);
	assert_int_equal(file_write("protected", "new", 3, &fault), -EACCES);
	assert_file("locked/file", "old");
	assert_file("protected", "old");
	assert_int_equal(chmod("locked", 0700), 0);
}

static void write_for_ever(char letters[FILE_MAX_BYTES])
{
	for (;;) {
		memset(letters, letters[0] == 'a' ? 'b' : 'a', FILE_MAX_BYTES);
		file_write("file", letters, FILE_MAX_BYTES, &fault);
	}
}

static void a_kill_during_a_write_leaves_a_whole_file(void **state)
{
	static char letters[FILE_MAX_BYTES];
	char *text;

	(void)state;
	memset(letters, 'a', sizeof(letters));
	assert_int_equal(file_write("file", letters, sizeof(letters), &fault), 0);
	for (unsigned round = 0; round < 40; round++) {
		pid_t child = fork();

		assert_true(child >= 0);
		if (child == 0)
			write_for_ever(letters);
		usleep(round * 250);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		assert_int_equal(file_read("file", &text, &fault), sizeof(letters));
		assert_int_equal(strspn(text, text[0] == 'a' ? "a" : "b"), sizeof(letters));
		free(text);
	}
}

static void only_regular_files_of_a_mebibyte_are_taken(void **state)
{
	char *text;

	(void)state;
	put_file("large", "");
	assert_int_equal(truncate("large", FILE_MAX_BYTES + 1), 0);
	assert_int_equal(file_read("large", &text, &fault), -EFBIG);
	assert_contains(fault.text, "1 MiB");
	assert_int_equal(mkfifo("fifo", 0600), 0);
	assert_int_equal(file_read("fifo", &text, &fault), -EINVAL);
	assert_int_equal(file_write("fifo", "x", 1, &fault), -EINVAL);
	assert_int_equal(file_read(".", &text, &fault), -EISDIR);
	assert_int_equal(file_read("absent", &text, &fault), -ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		home_test(folders_follow_the_xdg_rules),
		home_test(a_write_keeps_links_and_the_mode),
		home_test(a_full_disk_leaves_the_old_file),
		home_test(what_is_read_only_stays_as_it_is),
		home_test(a_kill_during_a_write_leaves_a_whole_file),
		home_test(only_regular_files_of_a_mebibyte_are_taken),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
