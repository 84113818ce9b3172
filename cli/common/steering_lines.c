#include "cli/common/steering_lines.h"

#include "steer/list_syntax.h"
#include "util/macros.h"

static const struct {
	enum variable variable;
	const char *library;
} lists[] = {
	{ VAR_OPENIB_EXCLUDE, "openib" }, { VAR_UCX_DEVICES, "UCX" }, { VAR_NCCL_HCA, "NCCL" },
	{ VAR_NVSHMEM_HCA, "NVSHMEM" },	  { VAR_PSM3_NIC, "PSM3" },
};

#define ALL_LISTS ((1U << ARRAY_SIZE(lists)) - 1)

/* A bit for each list that keeps its library off the port. None can use a port that libibverbs does not list. */
static unsigned lists_against(const struct report *report, const struct port *port)
{
	unsigned against = 0;

	if (snapshot_adapter_of(report->snapshot, port)->verbs != VERBS_USABLE)
		return ALL_LISTS;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (!list_syntax_admits(lists[i].variable, report->record->variables.values[lists[i].variable],
					port->name))
			against |= 1U << i;
	return against;
}

/* "UCX is", or "openib, UCX and NCCL are". */
static struct phrase name_libraries(unsigned set)
{
	struct phrase names = { "" };
	unsigned left = set;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (!(left & 1U << i))
			continue;
		left &= ~(1U << i);
		text_append(names.text, sizeof(names.text), "%s%s",
			    !names.text[0] ? ""
			    : left	   ? ", "
					   : " and ",
			    lists[i].library);
	}
	text_append(names.text, sizeof(names.text), set & (set - 1) ? " are" : " is");
	return names;
}

/* One sentence for all the avoided ports that just these lists cover. */
static void print_ports(const struct report *report, unsigned against, FILE *out)
{
	struct phrase names = name_libraries(against);
	const char *subject = against == ALL_LISTS ? "Jobs are" : against ? names.text : "No library is";
	bool any = false;

	for (unsigned i = 0; i < report->snapshot->port_count; i++) {
		const struct port *port = &report->snapshot->ports[i];

		if (!report->steering->avoid[i] || lists_against(report, port) != against)
			continue;
		if (any)
			fprintf(out, ", %s", port->name);
		else
			fprintf(out, "  %s steered around %s", subject, port->name);
		any = true;
	}
	if (any && against && against != ALL_LISTS)
		fprintf(out, "; %s not", name_libraries(ALL_LISTS & ~against).text);
	if (any)
		fputs(".\n", out);
}

static bool sets_transport(const struct record *record)
{
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		if (variable_table[variable].purpose == PURPOSE_TRANSPORT && record->variables.values[variable])
			return true;
	return false;
}

void steering_lines_print(const struct report *report, FILE *out)
{
	for (unsigned left_in = 0; left_in <= ALL_LISTS; left_in++)
		print_ports(report, ALL_LISTS & ~left_in, out);
	if (sets_transport(report->record))
		fprintf(out, "  Jobs are steered to the %s transport.\n",
			config_transport_name(report->steering->transport));
}
