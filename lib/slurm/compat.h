/* Where Slurm's releases differ, as configure found. Only code that calls libslurm includes it. */
#pragma once

#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include "autoconf.h"
#include "util/error.h"

static inline slurm_step_id_t compat_step(uint32_t job, uint32_t step)
{
#ifdef SLURM_STEP_ID_INITIALIZER
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;
#else
	slurm_step_id_t id = { .step_het_comp = NO_VAL };
#endif

	id.job_id = job;
	id.step_id = step;
	return id;
}

/* A resume marks a node as not responding, and forgets its boot time, until it has registered again. */
static inline bool compat_is_just_resumed(const node_info_t *node)
{
	return !node->boot_time && node->slurmd_start_time;
}

/* A job, as slurm_load_job(), slurm_requeue() and slurm_notify_job() take it. */
#ifdef SLURM_REQUEUE_TAKES_STEP_ID
#define COMPAT_JOB(id) compat_step(id, NO_VAL)
#else
#define COMPAT_JOB(id) (id)
#endif

#ifdef HAVE_JOB_DESC_MSG_T_STEP_ID
#define COMPAT_UPDATE_ID(update) ((update)->step_id.job_id)
#else
#define COMPAT_UPDATE_ID(update) ((update)->job_id)
#endif

#ifdef HAVE_SLURM_JOB_INFO_T_STEP_ID
#define COMPAT_INFO_ID(info) ((info)->step_id.job_id)
#else
#define COMPAT_INFO_ID(info) ((info)->job_id)
#endif

#ifdef HAVE_SLURM_CONF_T_PROLOG_TIMEOUT
#define COMPAT_PROLOG_TIMEOUT(conf) ((conf)->prolog_timeout)
#define COMPAT_PROLOG_TIMEOUT_KEY "PrologTimeout"
#else
#define COMPAT_PROLOG_TIMEOUT(conf) ((conf)->prolog_epilog_timeout)
#define COMPAT_PROLOG_TIMEOUT_KEY "PrologEpilogTimeout"
#endif

#ifdef HAVE_SLURM_CONF_T_PROLOG_CNT
#define COMPAT_SEVERAL_PROLOGS true
#define COMPAT_PROLOGS(conf) ((conf)->prolog)
#define COMPAT_PROLOG_COUNT(conf) ((conf)->prolog_cnt)
#define COMPAT_EPILOGS(conf) ((conf)->epilog)
#define COMPAT_EPILOG_COUNT(conf) ((conf)->epilog_cnt)
#else
#define COMPAT_SEVERAL_PROLOGS false
#define COMPAT_PROLOGS(conf) (&(conf)->prolog)
#define COMPAT_PROLOG_COUNT(conf) ((conf)->prolog ? 1U : 0U)
#define COMPAT_EPILOGS(conf) (&(conf)->epilog)
#define COMPAT_EPILOG_COUNT(conf) ((conf)->epilog ? 1U : 0U)
#endif

#ifdef HAVE_SLURM_CONF_T_HEALTH_CHECK_TIMEOUT
#define COMPAT_HEALTH_TIMEOUT(conf) ((conf)->health_check_timeout)
#else
#define COMPAT_HEALTH_TIMEOUT(conf) 0
#endif

/* Flags that an older release never sets. */
#ifndef PROLOG_FLAG_FORCE_REQUEUE_ON_FAIL
#define PROLOG_FLAG_FORCE_REQUEUE_ON_FAIL 0
#endif
#ifndef PROLOG_FLAG_RUN_IN_JOB
#define PROLOG_FLAG_RUN_IN_JOB 0
#endif
#ifndef HEALTH_CHECK_START_ONLY
#define HEALTH_CHECK_START_ONLY 0
#endif
#ifndef HEALTH_CHECK_REBOOT_ONLY
#define HEALTH_CHECK_REBOOT_ONLY 0
#endif

#if !HAVE_DECL_SLURM_FREE_CONF
#define slurm_free_conf slurm_free_ctl_conf
#endif

static inline int compat_complete_job(uint32_t job, uint32_t status)
{
#ifdef SLURM_COMPLETE_TAKES_STEP_ID
	slurm_step_id_t id = compat_step(job, NO_VAL);

	return slurm_complete_job(&id, status);
#else
	return slurm_complete_job(job, status);
#endif
}

static inline int compat_kill_step(uint32_t job, uint32_t step, uint16_t signal)
{
#if defined(SLURM_KILL_STEP_TAKES_STEP_ID)
	slurm_step_id_t id = compat_step(job, step);

	return slurm_kill_job_step(&id, signal, 0);
#elif defined(SLURM_KILL_STEP_TAKES_FLAGS)
	return slurm_kill_job_step(job, step, signal, 0);
#else
	return slurm_kill_job_step(job, step, signal);
#endif
}

/* Turns a libslurm call's result into ours. Some releases return the error's number, others leave it in errno. */
static inline int compat_result(int result, const char *action, struct error *error)
{
	if (result == SLURM_SUCCESS)
		return 0;
	errno = result > 0 ? result : errno;
	return error_set(error, "cannot %s: %s", action, errno ? slurm_strerror(errno) : "no answer");
}
