/* Any text is a config or gets a clean FILE:LINE message, and what is taken can be judged by. */
#include "../unit/config_text.h"
#include "fuzz.h"
#include "node.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct history history = { 0 };
	char *text = fuzz_text(data, size);
	struct config config;
	struct error error;

	if (config_from_text(&config, text, size, &error) < 0) {
		fuzz_require(text_after(error.text, "conf:") != NULL);
		fuzz_require_clean(error.text);
	}
	node_judge(&config, &history);
	history_clear(&history);
	config_free(&config);
	free(text);
	return 0;
}
