/* SPDX-License-Identifier: MIT */
/* velour-render: a file in, a file out. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "dsp/engine.h"
#include "render/learn.h"
#include "render/plot.h"
#include "render/stream.h"
#include "render/write/mark.h"

/* As in velourctl. */
#define EXIT_USAGE 1
#define EXIT_FAILED 3

#define ERASE_LINE "\r\033[K"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };

/* on_signal() reads these, so they change only while signals are held and no thread runs. */
static struct draft audio_draft, plot_draft;

/* Dies by the signal, so that a shell's loop stops too, but without the unfinished files. */
static void on_signal(int number)
{
	if (audio_draft.temporary)
		unlink(audio_draft.temporary);
	if (plot_draft.temporary)
		unlink(plot_draft.temporary);
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_signals(void)
{
	for (size_t i = 0; i < N_ITEMS(stop_signals); i++)
		if (signal(stop_signals[i], SIG_IGN) != SIG_IGN) /* which is how nohup works */
			signal(stop_signals[i], on_signal);
	signal(SIGXFSZ, SIG_IGN);
}

static void hold_signals(bool hold)
{
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < N_ITEMS(stop_signals); i++)
		sigaddset(&signals, stop_signals[i]);
	pthread_sigmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

/* A percentage, or seconds for a pipe. */
static void show_progress(const struct input *input, long long *shown)
{
	int percent = input_percent(input);
	long long now = percent >= 0 ? percent : input->frames_read / input->rate;

	if (now != *shown)
		fprintf(stderr, "\rRendering: %lld %s", now, percent >= 0 ? "%" : "s");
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
	} while (res > 0);
	if (on_terminal)
		fputs(ERASE_LINE, stderr);
	return res;
}

static int open_drafts(const struct options *options, struct fault *fault)
{
	int res = 0;

	hold_signals(true);
	if (options->output && strcmp(options->output, "-") != 0)
		res = draft_open(&audio_draft, options->output, fault);
	if (res == 0 && options->plot)
		res = draft_open(&plot_draft, options->plot, fault);
	hold_signals(false);
	return res;
}

static int commit(struct draft *draft, struct fault *fault)
{
	if (!draft->temporary)
		return 0;
	mark_set(draft->fd);
	return draft_commit(draft, fault);
}

/* Commits the drafts if `res` is 0, and removes them if not. */
static int end_drafts(int res, struct fault *fault)
{
	hold_signals(true);
	if (res == 0)
		res = commit(&audio_draft, fault);
	if (res == 0)
		res = commit(&plot_draft, fault);
	draft_discard(&audio_draft);
	draft_discard(&plot_draft);
	hold_signals(false);
	return res;
}

static int open_output(struct stream *stream, const struct options *options, struct fault *fault)
{
	bool is_file = audio_draft.temporary;

	return output_open(&stream->output, is_file ? audio_draft.fd : STDOUT_FILENO,
	                   is_file ? options->output : "standard output", options->format,
	                   &stream->input, fault);
}

/* Both files are opened before the work starts, and neither appears before both are written. */
static int render(const struct options *options, struct fault *fault)
{
	float resonances[VELOUR_N_CELLS];
	struct stream stream;
	int res = options->learn ? learn(options, resonances, fault) : 0;

	if (res < 0)
		return res;
	res = stream_open(&stream, options, fault);
	if (res == 0 && options->learn)
		velour_know_resonances(stream.engine, resonances);
	if (res == 0)
		res = open_drafts(options, fault);
	if (res == 0 && options->output)
		res = open_output(&stream, options, fault);
	if (res == 0)
		res = run(&stream, fault);
	if (res == 0 && options->plot)
		res = plot_write(&plot_draft, &stream.analysis, options, fault);
	if (res == 0 && options->output)
		res = output_finish(&stream.output, fault);
	stream_close(&stream);
	/* Another program may have put a file there in the meantime. */
	if (res == 0)
		res = options_check_targets(options, fault);
	res = end_drafts(res, fault);
	if (res == 0 && stream.output.encoder.n_clipped > 0)
		fprintf(stderr,
		        "velour-render: %zu samples were over full scale and are clipped; "
		        "--format float keeps them\n",
		        stream.output.encoder.n_clipped);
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
	if (status != EXIT_SUCCESS)
		fprintf(stderr, "velour-render: %s\n", fault.text);
	return status;
}
