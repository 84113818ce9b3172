#include "step_hold.h"

#include <inttypes.h>
#include <string.h>

#include "option.h"
#include "step_info.h"
#include "step_worker.h"
#include "util/text.h"

bool step_hold_stops(spank_t spank, uint32_t job, struct mode mode, char said[WORKER_SAID_SIZE])
{
	struct phrase limit;
	struct error error;

	if (!option_hold() || !step_info_has_several_nodes(spank))
		return false;
	said[0] = '\0';
	text_format(limit.text, sizeof(limit.text), "%" PRId64, option_hold());
	if (step_worker_ask(job, WORKER_COMMAND(WORKER_HOLD, mode_name(mode), limit.text), said, &error) < 0)
		slurm_error("ib-check: did not wait for the other nodes' prologs, as %s", error.text);
	return strstr(said, WORKER_STOP);
}
