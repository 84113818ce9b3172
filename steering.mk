# To be folded into the local.mk files.
spank_spank_ib_check_la_SOURCES += spank/step_worker.c spank/step_worker.h
