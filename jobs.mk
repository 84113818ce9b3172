# To be folded into the local.mk files.
lib_libcore_la_SOURCES += lib/hooks/site_mode.c lib/hooks/site_mode.h
lib_libibcheck_la_SOURCES += \
	lib/slurm/job_info.c lib/slurm/job_info.h \
	lib/slurm/job_notes.c lib/slurm/job_notes.h \
	lib/hooks/job_output.c lib/hooks/job_output.h
