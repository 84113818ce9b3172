/* The config's keys: their names and defaults, and the values that they give one node. */
#pragma once

#include "model/code.h"
#include "model/link.h"

#define CONFIG_MAX_EXPECTATIONS 1024
#define CONFIG_MAX_FLAPS 20 /* a port's history must have room for as many losses */

/* Names of devices or ports, as snapshot_name_covers() takes them. */
struct names {
	unsigned count;
	char **items;
};

/* One Ports= line gives an expectation for its count, or one for each of its names. */
struct expectation {
	char *name; /* NULL for a count */
	unsigned count;
	int64_t least_mbps;
	enum layer layer; /* LAYER_UNREAD for any */
};

enum steer_target {
	STEER_OPENIB = 1 << 0,
	STEER_UCX = 1 << 1,
	STEER_NCCL = 1 << 2,
	STEER_NVSHMEM = 1 << 3,
	STEER_PSM3 = 1 << 4,
	STEER_ALL = (1 << 5) - 1,
};

enum transport {
	TRANSPORT_AUTO,
	TRANSPORT_NONE,
	TRANSPORT_PSM,
	TRANSPORT_PSM2,
	TRANSPORT_COUNT,
};

/* MaxDrained= */
struct max_drained {
	char *nodes;	 /* the hostlist that it applies to; NULL for the whole cluster */
	unsigned share;	 /* of those nodes, in thousandths of a percent */
	unsigned least;	 /* MaxDrained is the larger of the two */
	bool is_default; /* it leaves each partition a node, and exempts nodes that have lost their fabric */
};

/* The limits for `flap` and `errors`. A count fails when it is reached, and the rate when it is exceeded. */
struct link_limits {
	unsigned flaps_per_hour, flaps_per_day;
	unsigned errors_per_hour; /* of each kind but symbol errors; receive errors may be 100 times as many */
	double bit_error_rate;	  /* from symbol errors; HDR and later links warn at a hundredth of it */
};

struct config {
	unsigned expectation_count;
	struct expectation *expectations;
	enum layer layer; /* from a LinkLayer= that stands without Ports= */
	struct names exclude, ignore;
	struct names firmware; /* the oldest good version of each series */
	unsigned steer;	       /* enum steer_target bits */
	enum transport transport;
	struct {
		bool moved; /* Fail=, Warn=, Note= or Off= names it */
		enum severity to;
	} codes[CODE_COUNT];
	bool verify[CODE_COUNT]; /* drains that only `verify` or an admin lifts */
	struct link_limits limits;
	bool observe;
	bool mads;	    /* Mads=: switches and the subnet manager may be queried */
	bool publish;	    /* Publish=: the node keeps a note in its Comment */
	bool admin_comment; /* AdminComment=: we may add remarks to a job's AdminComment */
	struct max_drained max_drained;
	int64_t timeout, boot_wait, resume_after;
	char *metrics; /* NULL for none */
};

/* Sets the defaults. */
void config_init(struct config *config);
void config_free(struct config *config);

extern const char *const config_transport_names[TRANSPORT_COUNT];

enum key {
	KEY_NODE_NAME,
	KEY_PORTS,
	KEY_RATE,
	KEY_LINK_LAYER,
	KEY_EXCLUDE,
	KEY_IGNORE,
	KEY_STEER,
	KEY_TRANSPORT,
	KEY_FAIL,
	KEY_WARN,
	KEY_NOTE,
	KEY_OFF,
	KEY_FLAPS_PER_HOUR,
	KEY_FLAPS_PER_DAY,
	KEY_ERRORS_PER_HOUR,
	KEY_BIT_ERROR_RATE,
	KEY_ACTION,
	KEY_MAX_DRAINED,
	KEY_TIMEOUT,
	KEY_BOOT_WAIT,
	KEY_RESUME_AFTER,
	KEY_VERIFY,
	KEY_METRICS,
	KEY_MADS,
	KEY_PUBLISH,
	KEY_ADMIN_COMMENT,
	KEY_FIRMWARE,
	KEY_COUNT,
};

/* One line of the file while it is read. Its keys are read in the order above, whatever order they stand in. */
struct config_line {
	struct config *config;
	const char *nodes;	    /* its NodeName=, or NULL */
	unsigned first_expectation; /* those from here on are this line's */
	unsigned moved_codes;	    /* a bit for each code that the line gives a severity */
};

struct key_info {
	const char *name;
	const char *usage;    /* what a good value looks like, as it follows "expected" in a message */
	const char *fallback; /* the default, as the manual gives it */
};

extern const struct key_info keys_table[KEY_COUNT];

/* Returns the key of that name in any letter case, or -1 with an error that lists the keys. */
int keys_find(const char *name, struct error *error);

/* Sets the line's config from a value. Returns -1 for a bad one, with no error where `usage` says it all. */
int keys_read(struct config_line *line, enum key key, const char *value, struct error *error);
