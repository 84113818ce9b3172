#include "model/record.h"

bool record_suits_strict(const struct record *record)
{
	return record->severity <= SEVERITY_INFO && record->usable;
}

const char *record_complaint(const struct record *record)
{
	return record->summary[0] ? record->summary : "no usable RDMA port, expected at least one";
}

void record_clear(struct record *record)
{
	variable_clear_all(&record->variables);
	*record = (struct record){ .severity = SEVERITY_UNKNOWN };
}
