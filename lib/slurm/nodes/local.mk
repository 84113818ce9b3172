lib_libibcheck_la_SOURCES += \
	lib/slurm/nodes/nodes.c lib/slurm/nodes/nodes.h \
	lib/slurm/nodes/partitions.c lib/slurm/nodes/partitions.h
