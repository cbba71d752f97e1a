// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/output.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "stat/metric-lines.h"

#define CLEAR_SCREEN "\033[H\033[2J"

struct error *stat_output_options__check_fd(const struct stat_output_options *options)
{
	int flags = options->fd ? fcntl(options->fd, F_GETFL) : O_WRONLY;

	if (flags < 0 || flags & O_PATH || (flags & O_ACCMODE) == O_RDONLY)
		return error__new("--log-fd: descriptor %d is not open for writing", options->fd);
	if (options->fd && options->append)
		lseek(options->fd, 0, SEEK_END);
	return NULL;
}

/* The reader of a pipe prints the counts. */
static bool is_silent(const struct stat_output_options *options)
{
	return options->quiet ||
	       (options->writer && options->writer->is_pipe && !options->path && !options->fd);
}

/* Emptying a file may wait for the disk, so that is not done as a command starts to be timed. */
static struct error *emit(struct stat_output *output, const struct buf *text)
{
	const struct stat_output_options *options = output->options;
	struct output_file *file = &output->file;

	if (is_silent(options))
		return NULL;
	if (options->fd)
		return file__write_all(options->fd, text->data, text->len, "the --log-fd");
	if (!file->path)
		return file__write_all(STDERR_FILENO, text->data, text->len, "standard error");
	TRY(output_file__start(file));
	TRY(file__write_all(file->fd, output->heading.data, output->heading.len, file->path));
	output->heading.len = 0;
	return file__write_all(file->fd, text->data, text->len, file->path);
}

struct error *stat_output__open(struct stat_output *output, const struct count_scope *scope)
{
	const struct stat_output_options *options = output->options;
	time_t now = time(NULL);
	char date[32];

	output->recording.writer = options->writer;
	TRY(options->writer ? stat_file_writer__check(scope->target) : NULL);
	if (options->layout.metric_only && !scope->metrics)
		metric_lines__warn_if_empty(scope->selection);
	if (!options->path || is_silent(options))
		return NULL;
	if (!options->layout.json)
		buf__printf(&output->heading, "# started on %s\n", ctime_r(&now, date));
	TRY(output_file__open(&output->file, options->path, 0666, options->append));
	return *scope->target->command ? NULL : emit(output, &(struct buf){});
}

struct error *stat_output__add_readings(struct stat_output *output, const struct count_scope *scope,
					const reading_vec *readings, u64 time, u64 interval_ms)
{
	struct stat_file_writer *file = &output->recording;

	if (!file->writer)
		return NULL;
	TRY(file->events.all.len ? NULL : stat_file_writer__begin(file, scope, interval_ms));
	return stat_file_writer__add_round(file, readings, time, interval_ms);
}

struct error *stat_output__print_interval(struct stat_output *output, const struct results *counts,
					  u64 time)
{
	const struct stat_output_options *options = output->options;
	AUTO_BUF struct buf text = {};

	if (options->clears_screen && !options->quiet &&
	    !(options->writer && options->writer->is_pipe))
		TRY(file__write_all(STDOUT_FILENO, CLEAR_SCREEN, strlen(CLEAR_SCREEN),
				    "standard output"));
	count_print__interval(&text, &options->layout, counts, output->intervals++, time);
	return emit(output, &text);
}

struct error *stat_output__print_totals(struct stat_output *output, const struct results *counts,
					const u64_vec *run_times)
{
	AUTO_BUF struct buf text = {};

	count_print__totals(&text, &output->options->layout, counts,
			    (struct count_summary){ .run_times = run_times,
						    .follows_intervals = output->intervals });
	return emit(output, &text);
}

struct error *stat_output__finish(struct stat_output *output)
{
	return output->recording.events.all.len ? writer__finish(output->recording.writer) : NULL;
}

void stat_output__close(struct stat_output *output)
{
	stat_file_writer__free(&output->recording);
	output_file__close(&output->file);
	buf__free(&output->heading);
}
