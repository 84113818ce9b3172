#include "cli/init/remarks.h"

#include <string.h>

#include "cli/explain/advice.h"
#include "cli/init/forecast.h"
#include "util/macros.h"

#define MOST_DETAILS 2 /* in one remark */

struct description remarks_describe(const struct profile *node)
{
	struct description ports = { "" };
	struct rails need;

	for (unsigned at = 0; (need = profile_next_need(node, &at)).count > 0;) {
		bool has_layer = need.layer == LAYER_INFINIBAND || need.layer == LAYER_ETHERNET;

		text_append(ports.text, sizeof(ports.text), "%s", ports.text[0] ? " and " : "");
		if (need.name)
			text_append(ports.text, sizeof(ports.text), "%s%s", need.name,
				    need.excluded ? " (not for MPI)" : "");
		else
			text_append(ports.text, sizeof(ports.text), "%u %s port%s", need.count,
				    has_layer ? link_layer_name(need.layer) : "RDMA", need.count == 1 ? "" : "s");
		text_append(ports.text, sizeof(ports.text), " at %s",
			    need.mbps ? link_gbps(need.mbps).text : "a rate that a fault hides");
	}
	return ports.text[0] ? ports : (struct description){ "no RDMA port in use" };
}

static void remark_on_verdict(const struct norm *norm, const struct profile *node, char *remark)
{
	if (node->codes[0])
		text_format(remark, REMARK_SIZE, "verdict %s (%s); run \"ib-check explain\" there", node->verdict,
			    node->codes);
}

static void remark_on_ports(const struct norm *norm, const struct profile *node, char *remark)
{
	if (node->faulty || node->blind)
		return;
	if (forecast_fails(node))
		text_format(remark, REMARK_SIZE, "WILL FAIL, with %s; repair, or give other lines if that is meant",
			    remarks_describe(node).text);
	else if (node->better)
		text_format(remark, REMARK_SIZE, "less than the similar %s, which has %s; make sure that is meant",
			    node->better->name, remarks_describe(node->better).text);
}

static void remark_on_cards(const struct norm *norm, const struct profile *node, char *remark)
{
	if (node->boards[0] && strcmp(node->boards, norm->typical->boards) != 0)
		text_format(remark, REMARK_SIZE, "board %s%s%s", node->boards,
			    node->firmware[0] ? "; firmware " : "", node->firmware);
	else if (node->firmware[0] && strcmp(node->firmware, norm->typical->firmware) != 0)
		text_format(remark, REMARK_SIZE, "firmware %s", node->firmware);
}

static void remark_on_ethernet(const struct norm *norm, const struct profile *node, char *remark)
{
	if (node->has_ethernet && !norm->standard->blind && profile_names_layers(norm->standard))
		text_copy(remark, REMARK_SIZE,
			  "also Ethernet, which is not required; LinkLayer= steers jobs around it");
}

static void end_details(char *remark, unsigned count, const char *advice)
{
	if (count > MOST_DETAILS)
		text_append(remark, REMARK_SIZE, "; %u more port%s", count - MOST_DETAILS,
			    count == MOST_DETAILS + 1 ? " differs" : "s differ");
	if (count > 0)
		text_append(remark, REMARK_SIZE, "; %s", advice);
}

static void remark_on_mtu(const struct norm *norm, const struct profile *node, char *remark)
{
	unsigned count = 0;

	for_each_port_profile(port, node)
		if (port->usual_mtu && count++ < MOST_DETAILS)
			text_append(remark, REMARK_SIZE, "%sMTU %u on %s, where its peers have %u",
				    count > 1 ? "; " : "", port->mtu, port->name, port->usual_mtu);
	end_details(remark, count, "large messages may be lost");
}

static void remark_on_ipoib(const struct norm *norm, const struct profile *node, char *remark)
{
	unsigned count = 0;

	for_each_port_profile(port, node)
		if (port->has_unusual_ipoib && count++ < MOST_DETAILS)
			text_append(remark, REMARK_SIZE, "%sIPoIB is %s on %s, unlike on its peers",
				    count > 1 ? "; " : "", port->ipoib == IPOIB_UP ? "up" : "not up", port->name);
	end_details(remark, count, "NCCL and rdma_cm can hang between such nodes");
}

static void remark_on_subnets(const struct norm *norm, const struct profile *node, char *remark)
{
	unsigned count = 0;

	for_each_port_profile(port, node) {
		if ((!port->usual_port && !port->usual_subnet) || count++ >= MOST_DETAILS)
			continue;
		if (count == 1 && port->usual_port)
			text_copy(remark, REMARK_SIZE, "another order of subnets: ");
		text_append(remark, REMARK_SIZE, "%s%s is on subnet %s, ", count > 1 ? "; " : "", port->name,
			    port->subnet);
		if (port->usual_port)
			text_append(remark, REMARK_SIZE, "which its peers have on %s", port->usual_port);
		else
			text_append(remark, REMARK_SIZE, "where its peers have %s", port->usual_subnet);
	}
	end_details(remark, count, "check the cables and the addresses");
}

remarker *const remarks_all[] = {
	remark_on_verdict, remark_on_ports, remark_on_mtu,	remark_on_ipoib,
	remark_on_subnets, remark_on_cards, remark_on_ethernet, NULL,
};

/* The ports of a part; of those, the ones that count towards a line, if one is given. Returns their lowest rate. */
static int64_t list_ports(const struct profile *node, enum part part, const struct rails *line, char *names)
{
	int64_t least = INT64_MAX;
	bool good = true;

	for_each_port_profile(port, node) {
		if (port->part != part || (line && (port->layer != line->layer || port->mbps != line->mbps)))
			continue;
		good &= advice_is_plain(port->name) &&
			text_append(names, REMARK_SIZE, "%s%s", names[0] ? "," : "", port->name);
		least = MIN(least, port->mbps);
	}
	if (!good)
		names[0] = '\0';
	return least;
}

/* With no LinkLayer=, which would let jobs onto the other ports of that layer. */
static void write_named_line(const struct profile *node, enum part part, const struct rails *line, char *keys)
{
	char names[REMARK_SIZE] = "";
	int64_t mbps = list_ports(node, part, line, names);
	bool whole = names[0] && text_format(keys, REMARK_SIZE, "Ports=%s", names);

	if (whole && mbps > 0)
		whole = text_append(keys, REMARK_SIZE, " Rate=%g", (double)mbps / 1000);
	if (whole && part != PART_IWARP)
		whole = text_append(keys, REMARK_SIZE, " Exclude=%s", names);
	if (!whole)
		keys[0] = '\0';
}

/* Storage has fewer ports than the rails. A node that falls short is offered what its standard has. */
static void offer_fewest_rails(const struct norm *norm, const struct profile *node, char *keys)
{
	struct rails need, fewest = { 0 };
	unsigned most = 0;

	if (node->faulty || node->blind || forecast_fails(node))
		node = node->standard;
	for (unsigned at = 0; (need = profile_next_need(node, &at)).count > 0 && !need.name;) {
		most = MAX(most, need.count);
		if (!fewest.count || need.count <= fewest.count)
			fewest = need;
	}
	if (fewest.count < most && !node->faulty && !node->blind)
		write_named_line(node, PART_RAIL, &fewest, keys);
}

static void offer_ethernet(const struct norm *norm, const struct profile *node, char *keys)
{
	write_named_line(node, PART_ETHERNET, NULL, keys);
}

static void offer_excluded(const struct norm *norm, const struct profile *node, char *keys)
{
	write_named_line(node, PART_EXCLUDED, NULL, keys);
}

/* Beside other ports, an iWARP device is an onboard one that nobody asked for. */
static void offer_iwarp(const struct norm *norm, const struct profile *node, char *keys)
{
	if (node->standard->rails_count == 0)
		write_named_line(node, PART_IWARP, NULL, keys);
}

#define FOR_STORAGE "Required, but not for MPI: if these are for storage, "

const struct offer remarks_offers[] = {
	{ FOR_STORAGE "use this in place of the line that counts them", offer_fewest_rails },
	{ FOR_STORAGE "add this", offer_ethernet },
	{ "Required, but not for MPI: if the node is of no use without these excluded ports, add this",
	  offer_excluded },
	{ "iWARP ports count only by name: if jobs need these, add this", offer_iwarp },
	{ NULL, NULL },
};
