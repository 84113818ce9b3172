/* A record that loads gives a step clean text. */
#include "fuzz.h"
#include "state/record_file.h"
#include "steer/admission.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct record record = { 0 };
	struct error error;
	struct gate gate;

	if (format_parse(&record_file_format, text, size, &record, &error) == LOAD_OK) {
		gate_decide(&record, &(struct job_state){ 0 }, &(struct gate_step){ .mode = MODE_STRICT }, &gate);
		fuzz_require_clean(gate.refusal);
		fuzz_require_clean(code_verdict_name(record.severity));
		for (int variable = 0; variable < VAR_COUNT; variable++)
			if (record.variables.values[variable])
				fuzz_require_clean(record.variables.values[variable]);
	}
	record_clear(&record);
	free(text);
	return 0;
}
