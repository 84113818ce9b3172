/*
 * A job that pins a GID index. An entry moves when a port's address is removed and added again, and the job then
 * fails in a way that names neither the node nor the port.
 */
#include <inttypes.h>

#include "steer/job.h"
#include "steer/list_syntax.h"

#define MOST_NAMED 4

static const struct pin {
	enum variable index, ports;
	enum topic topic;
} pins[] = {
	{ VAR_NCCL_GID_INDEX, VAR_NCCL_HCA, TOPIC_NCCL_GID },
	{ VAR_UCX_GID_INDEX, VAR_UCX_DEVICES, TOPIC_UCX_GID },
};

struct empty_ports {
	int64_t index;
	unsigned count;
	char names[MOST_NAMED * (NAME_SIZE + 2)];
};

static const char *value_of(const struct record *record, const struct steer_job *job, enum variable variable)
{
	const char *theirs = combine_their_value(&job->user, job->site, variable);

	return theirs ? theirs : record->variables.values[variable];
}

/* Only the ports that the library will use count. "auto" and -1 pin nothing. */
static struct empty_ports find_empty(const struct record *record, const struct steer_job *job,
				     const struct pin *pin)
{
	const char *index =
		record->roce_count > 0 && job->mode != MODE_OFF ? value_of(record, job, pin->index) : NULL;
	struct empty_ports found = { .index = index ? text_number(index + strspn(index, " "), 0) : -1 };

	if (found.index < 0 || found.index >= RECORD_GIDS)
		return found;
	const char *list = value_of(record, job, pin->ports);

	for_each_in(port, record->roce, record->roce_count)
		if (port->empty_gids >> found.index & 1 && list_syntax_admits(pin->ports, list, port->name) &&
		    found.count++ < MOST_NAMED)
			text_append(found.names, sizeof(found.names), "%s%s", found.names[0] ? ", " : "",
				    port->name);
	return found;
}

unsigned gid_index_libraries(const struct record *record, const struct steer_job *job)
{
	unsigned libraries = 0;

	for_each_in(pin, pins, ARRAY_SIZE(pins))
		if (find_empty(record, job, pin).count > 0)
			libraries |= 1U << variable_table[pin->index].library;
	return libraries;
}

void gid_index_advise(const struct record *record, const struct steer_job *job, struct admission *admission)
{
	for_each_in(pin, pins, ARRAY_SIZE(pins)) {
		struct empty_ports found = find_empty(record, job, pin);
		struct phrase more = { "" };

		if (found.count > MOST_NAMED)
			text_format(more.text, sizeof(more.text), " and %u more", found.count - MOST_NAMED);
		if (found.count > 0)
			admission_add_line(admission, pin->topic,
					   "%s=%" PRId64
					   " names a GID entry that has no address on %s%s; unset it, so that each "
					   "port's own is found, or give an index that has one on every port",
					   variable_table[pin->index].name, found.index, found.names, more.text);
	}
}
