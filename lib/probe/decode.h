/* Decodes the answers to MADs. Each is 64 bytes from another machine, and is not trusted. */
#pragma once

#include "model/port_query.h"

#define DESCRIPTION_SIZE 64

enum node_kind {
	NODE_ADAPTER,
	NODE_SWITCH,
	NODE_ROUTER,
	NODE_OTHER, /* as the adapter inside a switch that does its reductions */
};

struct node_info {
	uint64_t guid;
	enum node_kind kind;
	uint32_t model; /* as on the PCI bus; 0 for a maker whose models are not known */
	unsigned port_count;
	unsigned entry; /* the port by which the query came in */
	uint64_t entry_guid, system_guid;
	unsigned vendor_id, device_id;
};

/* A switch states these once, on its port 0. */
struct abilities {
	bool extended_speeds, xdr;
};

struct port_info {
	enum state state;
	struct rate rate;     /* all zero when DOWN */
	unsigned widths;      /* a mask of those that are enabled and supported */
	unsigned lid, sm_lid; /* 0 for none */
	unsigned lmc;
	bool is_sm;
};

struct node_info decode_node(uint8_t *answer);
bool decode_has_enhanced_port_0(uint8_t *answer);
struct abilities decode_abilities(uint8_t *answer);
struct port_info decode_port(uint8_t *answer, struct abilities abilities);
void decode_counters(uint8_t *answer, int64_t counters[COUNTER_COUNT]);

/* The lanes of the widest link in a mask of widths, or 0. */
unsigned decode_widest(unsigned mask);

/*
 * Makes a name of a node description, which may be NULL: clean text without a semicolon. For an empty description,
 * or the maker's default, it gives the GUID and returns false.
 */
bool decode_name(const uint8_t *answer, uint64_t guid, char name[LABEL_SIZE]);

/* Whether the description is that of the adapter inside a switch. */
bool decode_is_aggregation_node(const uint8_t *answer);
