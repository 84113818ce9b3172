pkglibexec_PROGRAMS = prolog/prolog prolog/health prolog/worker

prolog_prolog_SOURCES = prolog/prolog.c
prolog_prolog_LDADD = lib/libcore.la lib/libbase.la

prolog_health_SOURCES = prolog/health.c
prolog_health_LDADD = lib/libbase.la

prolog_worker_SOURCES = prolog/worker.c
prolog_worker_LDADD = $(all_of_lib)

nodist_pkglibexec_SCRIPTS = prolog/keep-drain
