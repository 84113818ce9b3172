/* A record that loads gives a step clean text. */
#include "fuzz.h"
#include "state/record_file.h"
#include "steer/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct record record = { 0 };
	struct error error;
	struct admission admission;

	if (format_parse(&record_file_format, text, size, &record, &error) == LOAD_OK) {
		admission_decide(&record, &(struct job_state){ 0 }, &(struct admission_step){ .mode = MODE_STRICT },
				 &admission);
		fuzz_require_clean(admission.refusal);
		fuzz_require_clean(code_verdict_name(record.severity));
		for (int variable = 0; variable < VAR_COUNT; variable++)
			if (record.variables.values[variable])
				fuzz_require_clean(record.variables.values[variable]);
	}
	record_clear(&record);
	free(text);
	return 0;
}
