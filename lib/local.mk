BUILT_SOURCES = lib/util/paths.h
CLEANFILES += lib/util/paths.h
EXTRA_DIST += lib/util/paths.h.in

lib/util/paths.h: lib/util/paths.h.in Makefile
	$(substitute)

# What needs libc alone. The plugin and the launchers take their own copy of it.
noinst_LTLIBRARIES = lib/libbase.la
lib_libbase_la_SOURCES = \
	lib/util/child.c lib/util/child.h \
	lib/util/clock.c lib/util/clock.h \
	lib/util/error.c lib/util/error.h \
	lib/util/file.c lib/util/file.h \
	lib/util/log.c lib/util/log.h \
	lib/util/macros.h \
	lib/util/text.c lib/util/text.h \
	lib/util/worker.c lib/util/worker.h \
	lib/model/code.c lib/model/code.h \
	lib/model/hardware.c lib/model/hardware.h \
	lib/model/history.c lib/model/history.h \
	lib/model/ledger.h \
	lib/model/lifetime.c lib/model/lifetime.h \
	lib/model/link.c lib/model/link.h \
	lib/model/mode.c lib/model/mode.h \
	lib/model/reason.c lib/model/reason.h \
	lib/model/record.c lib/model/record.h \
	lib/model/snapshot.c lib/model/snapshot.h \
	lib/model/ticket.h \
	lib/model/variable.c lib/model/variable.h \
	lib/model/verdict.c lib/model/verdict.h \
	lib/store/conf_note.c lib/store/conf_note.h \
	lib/store/format.c lib/store/format.h \
	lib/store/history_file.c lib/store/history_file.h \
	lib/store/ledger_file.c lib/store/ledger_file.h \
	lib/store/record_file.c lib/store/record_file.h \
	lib/store/settings.c lib/store/settings.h \
	lib/store/ticket_file.c lib/store/ticket_file.h \
	lib/steer/combine.c lib/steer/combine.h \
	lib/steer/gate.c lib/steer/gate.h \
	lib/steer/job.c lib/steer/job.h

pkglib_LTLIBRARIES = lib/libibcheck.la
lib_libibcheck_la_LDFLAGS = $(AM_LDFLAGS) -avoid-version -Wl,-Bsymbolic-functions -pthread
lib_libibcheck_la_LIBADD = lib/libbase.la $(SLURM_LIBS) $(JSON_LIBS) $(RDMA_LIBS)
lib_libibcheck_la_SOURCES = \
	lib/config/config.c lib/config/config.h \
	lib/config/hostlist.c lib/config/hostlist.h \
	lib/config/keys.c lib/config/keys.h \
	lib/config/lexer.c lib/config/lexer.h \
	lib/probe/adapters.c lib/probe/adapters.h \
	lib/probe/pci.c lib/probe/pci.h \
	lib/probe/ports.c lib/probe/ports.h \
	lib/probe/probe.c lib/probe/probe.h \
	lib/probe/sysfs.c lib/probe/sysfs.h \
	lib/probe/tcp.c lib/probe/tcp.h \
	lib/probe/values.c lib/probe/values.h \
	lib/probe/verbs.c lib/probe/verbs.h \
	lib/rules/counters.c \
	lib/rules/devices.c \
	lib/rules/expect.c \
	lib/rules/judging.c lib/rules/judging.h \
	lib/rules/links.c \
	lib/rules/matching.c lib/rules/matching.h \
	lib/rules/remember.c \
	lib/rules/rules.c lib/rules/rules.h \
	lib/rules/tolerance.c lib/rules/tolerance.h \
	lib/steer/node.c lib/steer/node.h \
	lib/policy/cap.c lib/policy/cap.h \
	lib/policy/comment.c lib/policy/comment.h \
	lib/policy/drain.c lib/policy/drain.h \
	lib/policy/patience.c lib/policy/patience.h \
	lib/policy/placement.c lib/policy/placement.h \
	lib/slurm/cluster.c lib/slurm/cluster.h \
	lib/slurm/compat.h \
	lib/slurm/jobs.c lib/slurm/jobs.h \
	lib/slurm/nodes.c lib/slurm/nodes.h \
	lib/slurm/room.c lib/slurm/room.h \
	lib/report/json_out.c lib/report/json_out.h \
	lib/report/metrics.c lib/report/metrics.h \
	lib/report/node_json.c lib/report/node_json.h \
	lib/report/node_table.c lib/report/node_table.h \
	lib/report/paint.c lib/report/paint.h \
	lib/report/report.c lib/report/report.h \
	lib/check/admit.c lib/check/admit.h \
	lib/check/check.c lib/check/check.h \
	lib/check/duty.c lib/check/duty.h \
	lib/check/tend.c lib/check/tend.h
