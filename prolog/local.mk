pkglibexec_PROGRAMS = prolog/prolog prolog/health prolog/glance prolog/worker

prolog_prolog_SOURCES = prolog/prolog.c prolog/launcher.c prolog/launcher.h
prolog_prolog_LDADD = lib/libbase.la

prolog_health_SOURCES = prolog/health.c prolog/launcher.c prolog/launcher.h
prolog_health_LDADD = lib/libbase.la

prolog_glance_SOURCES = prolog/glance.c
prolog_glance_LDADD = lib/libcore.la lib/libbase.la

prolog_worker_SOURCES = prolog/worker.c
prolog_worker_LDADD = lib/libibcheck.la
