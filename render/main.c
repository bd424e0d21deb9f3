/* SPDX-License-Identifier: MIT */
/* velour-render: a file in, a file out. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "render/plot.h"
#include "render/stream.h"

/* As in velourctl. */
#define EXIT_USAGE 1
#define EXIT_FAILED 3

#define ERASE_LINE "\r\033[K"

static volatile sig_atomic_t stop_signal;

static void on_signal(int number)
{
	stop_signal = number;
}

/* Dying at once would leave the unfinished files behind. */
static void catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
	const struct sigaction action = { .sa_handler = on_signal };

	for (size_t i = 0; i < N_ITEMS(numbers); i++)
		if (signal(numbers[i], SIG_IGN) != SIG_IGN) /* which is how nohup works */
			sigaction(numbers[i], &action, NULL);
	signal(SIGXFSZ, SIG_IGN);
}

/* A percentage, or seconds for a file of unknown length. */
static void show_progress(const struct input *input, long long *shown)
{
	sf_count_t length = input_length(input);
	long long now = length ? 100 * input->frames_read / length
	                       : input->frames_read / input->info.samplerate;

	if (now != *shown)
		fprintf(stderr, "\rRendering: %lld %s", now, length ? "%" : "s");
	*shown = now;
}

static int run(struct stream *stream, struct fault *fault)
{
	bool on_terminal = isatty(STDERR_FILENO);
	long long shown = -1;
	int res;

	do {
		res = stream_step(stream, fault);
		if (on_terminal)
			show_progress(&stream->input, &shown);
	} while (res > 0 && !stop_signal);
	if (on_terminal)
		fputs(ERASE_LINE, stderr);
	return stop_signal ? -EINTR : res;
}

/* Both files are opened before the work starts, and neither appears before both are written. */
static int render(const struct options *options, struct fault *fault)
{
	struct draft plot = { 0 };
	struct stream stream;
	int res = stream_open(&stream, options, fault);

	if (res == 0 && options->plot)
		res = draft_open(&plot, options->plot, fault);
	if (res == 0)
		res = run(&stream, fault);
	if (res == 0 && options->plot)
		res = plot_write(&plot, &stream.survey, options, fault);
	if (res == 0 && options->output)
		res = output_commit(&stream.output, fault);
	if (res == 0 && options->plot)
		res = draft_commit(&plot, fault);
	if (res == 0 && stream.output.n_clipped > 0)
		fprintf(stderr,
		        "velour-render: %zu samples were over full scale and are clipped; "
		        "--format float keeps them\n",
		        stream.output.n_clipped);
	draft_discard(&plot);
	stream_close(&stream);
	return res;
}

int main(int argc, char **argv)
{
	struct options options;
	struct fault fault;
	int res = options_parse(argc, argv, &options, &fault);
	int status = res < 0 ? EXIT_USAGE : EXIT_SUCCESS;

	if (res == 0) {
		catch_signals();
		status = render(&options, &fault) < 0 ? EXIT_FAILED : EXIT_SUCCESS;
	}
	if (stop_signal) {
		/* So that a shell's loop sees the interruption, and stops too. */
		signal(stop_signal, SIG_DFL);
		raise(stop_signal);
	} else if (status != EXIT_SUCCESS) {
		fprintf(stderr, "velour-render: %s\n", fault.text);
	}
	return status;
}
