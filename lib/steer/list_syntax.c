#include "steer/list_syntax.h"

#include <string.h>

#include "util/text.h"

#define NCCL_MOST_NAMES 32 /* it ignores the rest */

/* An item is DEVICE or DEVICE:PORT, and NCCL's may have further fields. */
static bool item_covers(const char *item, const char *port, bool is_exact)
{
	size_t given = strcspn(item, ":,"), device = strcspn(port, ":");

	if (given > device || (is_exact && given < device) || memcmp(item, port, given) != 0)
		return false;
	item += given + (item[given] == ':');
	port += device + (port[device] == ':');
	given = strcspn(item, ":,");
	return given == 0 || (given == strlen(port) && memcmp(item, port, given) == 0);
}

/* PSM3 takes a pattern, of which only our own "!(a|b)" is understood here. It uses no port but a device's first. */
static bool psm3_admits(const char *pattern, const char *port)
{
	size_t device = strcspn(port, ":");

	for (const char *at = pattern ? text_after(pattern, "!(") : NULL; at && *at; at += strspn(at, "|)")) {
		size_t length = strcspn(at, "|)");

		if (length == device && memcmp(at, port, length) == 0)
			return false;
		at += length;
	}
	return strcmp(port + device, ":1") == 0;
}

bool list_syntax_admits(enum variable variable, const char *list, const char *port)
{
	bool is_nccl = variable == VAR_NCCL_HCA;

	if (variable == VAR_PSM3_NIC)
		return psm3_admits(list, port);
	if (!list || (is_nccl && !*list) ||
	    (variable == VAR_UCX_DEVICES && text_list_has(list, "all", strlen("all"))))
		return true;
	bool denies = variable == VAR_OPENIB_EXCLUDE || *list == '^';

	list += *list == '^';
	bool is_exact = !is_nccl || *list == '=';

	list += *list == '=';
	for (unsigned count = 0; *(list += strspn(list, ",")) && (!is_nccl || count < NCCL_MOST_NAMES); count++) {
		if (item_covers(list, port, is_exact))
			return !denies;
		list += strcspn(list, ",");
	}
	return denies;
}
