#include "cli/pingpong/traffic_options.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/pingpong/job_settings.h"

#define MOST_GBPS 100000

static void show_progress(const char *text)
{
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "\r\033[K%s", text ? text : "");
}

static void relay(const char *line)
{
	char clean[LINE_SIZE];

	text_clean(clean, sizeof(clean), line);
	show_progress(NULL);
	fprintf(stderr, "%s\n", clean);
}

void traffic_announce(const char *text)
{
	fprintf(stderr, "ib-check: %s\n", text);
}

int traffic_read_options(const struct arguments *arguments, struct pingpong_options *options, struct path *config,
			 struct error *error)
{
	const char *duration = arguments->options[OPTION_DURATION], *rate = arguments->options[OPTION_MIN_RATE];
	const char *file = arguments->options[OPTION_CONFIG], *rest = "";
	int64_t mbps = rate ? text_thousandths(rate, &rest) : 0;
	struct rc_settings settings;

	*options = (struct pingpong_options){
		.session = { .config = file ? realpath(file, config->text) : NULL,
			     .progress = show_progress,
			     .relay = relay },
		.rounds = { .quick = arguments->options[OPTION_QUICK],
			    .duration = duration ? text_duration(duration) : 0 },
	};
	if (duration && (options->rounds.duration < SECOND || options->rounds.duration > LONGEST_DURATION))
		return error_set(error, "--duration: expected a time from 1s to 1d, such as 5m");
	if (rate && (mbps <= 0 || mbps > MOST_GBPS * INT64_C(1000) || *rest))
		return error_set(error, "--min-rate: expected a number of Gb/s from 0.001 to %d, such as 350",
				 MOST_GBPS);
	if (options->rounds.quick && (duration || rate))
		return error_set(error, "--quick measures no rate, so it takes no --%s",
				 rate ? "min-rate" : "duration");
	options->min_bps = mbps * 1000000;
	return job_settings_import(true, error) < 0 ? -1 : job_settings_read(environ, &settings, error);
}
