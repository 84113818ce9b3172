/* Imaginary nodes for the unit tests, built in memory. */
#pragma once

/* cmocka.h needs these four first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "config_text.h"
#include "rules/rules.h"
#include "steer/node.h"

#define CONNECTX_7 0x15b31021

struct node {
	struct snapshot snapshot;
	struct port_query queries[MAX_PORTS];
	struct history history;
	struct config config;
	struct verdict verdict;
	struct steering steering;
};

/* A cmocka test whose *state is a node with no adapter, the default config, and a day's uptime. */
#define NODE_TEST(function) cmocka_unit_test_setup_teardown(function, node_setup, node_teardown)
int node_setup(void **state);
int node_teardown(void **state);

/* Adds a ConnectX-7 in the next slot, with one healthy 4X NDR InfiniBand port, and returns that port. */
struct port *node_add(struct node *node);

/* Adds another such port to the last adapter. */
struct port *node_add_port(struct node *node);

struct adapter *node_adapter(struct node *node, const struct port *port);
void node_remove_last(struct node *node);

/* Replaces the config, which must be good. */
void node_configure(struct node *node, const char *text);

/*
 * Lets time pass, and runs the rules. Returns the verdict's name and then its reason up to
 * the port: "fail down mlx5_0:1".
 */
const char *node_check(struct node *node, int64_t later);

void node_reboot(struct node *node);

struct rate rate_of(unsigned lanes, enum speed speed);

/* A seeded generator, so that a property test fails the same way every time. */
void dice_seed(uint64_t seed);
unsigned dice_below(unsigned limit);
bool dice_one_in(unsigned odds);

#define assert_has(text, part) assert_has_at(text, part, __FILE__, __LINE__)
void assert_has_at(const char *text, const char *part, const char *file, int line);
