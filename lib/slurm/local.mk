lib_libibcheck_la_SOURCES += \
	lib/slurm/cluster.c lib/slurm/cluster.h \
	lib/slurm/compat.h

lib_libcommand_la_SOURCES += \
	lib/slurm/release.c lib/slurm/release.h \
	lib/slurm/setup.c lib/slurm/setup.h \
	lib/slurm/site.c lib/slurm/site.h
