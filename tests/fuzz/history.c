/* A history that loads can be judged by, and what is written of it loads again. */
#include "fuzz.h"
#include "node.h"
#include "state/history_file.h"

static void write_and_read_back(const struct history *history)
{
	struct history again = { 0 };
	struct error error;
	size_t length;
	char *text = format_render(&history_file_format, history, &length);

	fuzz_require(text && format_parse(&history_file_format, text, length, &again, &error) == LOAD_OK);
	fuzz_require(again.adapter_count == history->adapter_count);
	history_clear(&again);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct history history = { 0 };
	struct config config;
	struct error error;

	config_init(&config);
	if (format_parse(&history_file_format, text, size, &history, &error) == LOAD_OK) {
		write_and_read_back(&history);
		node_judge(&config, &history);
	}
	history_clear(&history);
	free(text);
	return 0;
}
