/* What sysfs cannot tell of a port: what MADs and a loopback message found. */
#pragma once

#include "model/snapshot.h"

/* The switch port at the other end of a cable. */
struct remote_port {
	char name[LABEL_SIZE]; /* has no semicolon, which separates the parts of a drain reason */
	unsigned port;	       /* 0 if it is not known */
	unsigned hosts;	       /* how many adapters that switch has; 0 if it is not known */
};

enum test_result {
	TEST_NOT_RUN,
	TEST_PASSED,
	TEST_FAILED,
};

/* All zero where nothing was asked. */
struct port_query {
	int error;     /* the errno for which the remote port could not be asked */
	bool answered; /* it answered just now, whether or not it is a switch */
	struct remote_port remote;
	unsigned enabled_lanes; /* the widest that both ends have enabled */
	bool has_counters;
	int64_t counters[COUNTER_COUNT]; /* the switch port's */
	enum test_result sm;		 /* whether the subnet manager answers */
	unsigned sm_lid;		 /* 0 if the port knows of none */
	enum test_result loopback;
	char loopback_trouble[LABEL_SIZE]; /* "cannot register memory (cause)" */
};
