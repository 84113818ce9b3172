#include "login.h"

int login_read_since(const struct arguments *arguments, int64_t *span)
{
	const char *since = arguments->options[OPTION_SINCE];

	*span = since ? text_duration(since) : 7 * DAY;
	if (*span < SECOND)
		return command_fail("--since: expected a length of time, such as 12h or 30d, not \"%s\"", since);
	return 0;
}

int login_read_config(const struct arguments *arguments, struct config_file *file)
{
	struct error error;

	if (config_file_read(file, arguments->options[OPTION_CONFIG], &error) == 0)
		return 0;
	command_fail("%s", error.text);
	return arguments->options[OPTION_CONFIG] && !file->text ? EXIT_MISUSE : 0;
}
