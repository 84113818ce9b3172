# IB_CHECK_SLURM: finds libslurm, and the ways in which its releases differ. lib/slurm/compat.h uses the results.

# _IB_CHECK_SLURM_TYPE(SYMBOL, FUNCTION, PARAMETERS): defines SYMBOL if FUNCTION takes exactly these parameters.
AC_DEFUN([_IB_CHECK_SLURM_TYPE], [
	AC_CACHE_CHECK([whether $2 takes ($3)], [ib_cv_$1], [
		AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
			#include <slurm/slurm.h>
			extern int $2($3);
		]])], [ib_cv_$1=yes], [ib_cv_$1=no])])
	AS_IF([test "$ib_cv_$1" = yes], [AC_DEFINE([$1], [1], [Defined if $2 takes ($3).])])
])

AC_DEFUN([IB_CHECK_SLURM], [
	ib_slurm_commands=/usr/bin
	AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed, if not in the usual places])],
		[AS_CASE([$withval], [yes|no], [], [
			ib_slurm_commands=$withval/bin
			CPPFLAGS="-isystem $withval/include $CPPFLAGS"
			for folder in "$withval/lib64" "$withval/lib"; do
				test -e "$folder/libslurm.so" && LDFLAGS="-L$folder -Wl,-rpath,$folder $LDFLAGS"
			done])])
	AC_DEFINE_UNQUOTED([SLURM_COMMANDS], ["$ib_slurm_commands"], [The folder that has srun.])

	ib_found=no
	AC_CHECK_DECL([PROLOG_FLAG_DEFER_BATCH], [AC_CHECK_LIB([slurm], [slurm_init], [ib_found=yes])], [],
		[[#include <slurm/spank.h>
		#include <slurm/slurm.h>]])
	AS_IF([test $ib_found = no], [IB_CHECK_MISSING([Slurm 22.05 or later], [libslurm-dev], [slurm-devel])])
	AC_SUBST([SLURM_LIBS], [-lslurm])

	_IB_CHECK_SLURM_TYPE([SLURM_REQUEUE_TAKES_STEP_ID], [slurm_requeue], [slurm_step_id_t, uint32_t])
	_IB_CHECK_SLURM_TYPE([SLURM_COMPLETE_TAKES_STEP_ID], [slurm_complete_job], [slurm_step_id_t *, uint32_t])
	_IB_CHECK_SLURM_TYPE([SLURM_KILL_STEP_TAKES_STEP_ID], [slurm_kill_job_step], [slurm_step_id_t *, uint16_t, uint16_t])
	_IB_CHECK_SLURM_TYPE([SLURM_KILL_STEP_TAKES_FLAGS], [slurm_kill_job_step], [uint32_t, uint32_t, uint16_t, uint16_t])
	AC_CHECK_MEMBERS([job_desc_msg_t.step_id, slurm_job_info_t.step_id, slurm_conf_t.prolog_timeout,
		update_node_msg_t.reason_uid], [], [], [[#include <slurm/slurm.h>]])
	AC_CHECK_MEMBERS([slurm_conf_t.prolog_cnt, slurm_conf_t.health_check_timeout], [], [], [[#include <slurm/slurm.h>]])
	AC_CHECK_DECLS([slurm_free_conf], [], [], [[#include <slurm/slurm.h>]])
])
