BUILT_SOURCES = lib/util/paths.h
CLEANFILES += lib/util/paths.h
EXTRA_DIST += lib/util/paths.h.in

lib/util/paths.h: lib/util/paths.h.in Makefile
	$(substitute)

noinst_LTLIBRARIES = lib/libbase.la lib/libcore.la lib/libcommand.la
pkglib_LTLIBRARIES = lib/libibcheck.la

# What needs libc alone. The plugin, the prolog and the health check take their own copy of it.
lib_libbase_la_SOURCES = \
	lib/util/child.c lib/util/child.h \
	lib/util/clock.c lib/util/clock.h \
	lib/util/error.c lib/util/error.h \
	lib/util/file.c lib/util/file.h \
	lib/util/log.c lib/util/log.h \
	lib/util/macros.h \
	lib/util/text.c lib/util/text.h \
	lib/util/wall_clock.c lib/util/wall_clock.h \
	lib/util/worker.c lib/util/worker.h \
	lib/model/code.c lib/model/code.h \
	lib/model/hardware.c lib/model/hardware.h \
	lib/model/history.c lib/model/history.h \
	lib/model/drain_state.c lib/model/drain_state.h \
	lib/model/event_log.c lib/model/event_log.h \
	lib/model/link_event.c lib/model/link_event.h \
	lib/model/node_note.c lib/model/node_note.h \
	lib/model/link.c lib/model/link.h \
	lib/model/mode.c lib/model/mode.h \
	lib/model/port_query.h \
	lib/model/reason.c lib/model/reason.h \
	lib/model/record.c lib/model/record.h \
	lib/model/snapshot.c lib/model/snapshot.h \
	lib/model/job_state.h \
	lib/model/variable.c lib/model/variable.h \
	lib/model/verdict.c lib/model/verdict.h \
	lib/store/conf_path.c lib/store/conf_path.h \
	lib/store/event_file.c lib/store/event_file.h \
	lib/store/node_jobs.c lib/store/node_jobs.h \
	lib/store/format.c lib/store/format.h \
	lib/store/history_file.c lib/store/history_file.h \
	lib/store/drain_state_file.c lib/store/drain_state_file.h \
	lib/store/record_file.c lib/store/record_file.h \
	lib/store/settings.c lib/store/settings.h \
	lib/store/job_state_file.c lib/store/job_state_file.h \
	lib/steer/combine.c lib/steer/combine.h \
	lib/steer/gate.c lib/steer/gate.h \
	lib/steer/job.c lib/steer/job.h

# The check and a job start, which also need only libc. The prolog takes its own copy of them.
lib_libcore_la_LIBADD = -lpthread $(DL_LIBS)
lib_libcore_la_SOURCES = \
	lib/config/config.c lib/config/config.h \
	lib/config/hostlist.c lib/config/hostlist.h \
	lib/config/keys.c lib/config/keys.h \
	lib/config/lexer.c lib/config/lexer.h \
	lib/store/conf_search.c lib/store/conf_search.h \
	lib/probe/adapters.c \
	lib/probe/subprocess.c lib/probe/subprocess.h \
	lib/probe/pci.c lib/probe/readers.h \
	lib/probe/ports.c \
	lib/probe/probe.c lib/probe/probe.h \
	lib/probe/providers.c \
	lib/probe/sysfs.c lib/probe/sysfs.h \
	lib/probe/tcp.c \
	lib/probe/values.c lib/probe/values.h \
	lib/probe/verbs.c \
	lib/rules/queries.c \
	lib/rules/counters.c \
	lib/rules/devices.c \
	lib/rules/events.c lib/rules/events.h \
	lib/rules/ports_lines.c \
	lib/rules/judging.c lib/rules/judging.h \
	lib/rules/links.c \
	lib/rules/matching.c lib/rules/matching.h \
	lib/rules/remember.c \
	lib/rules/rules.c lib/rules/rules.h \
	lib/rules/ib_link.c lib/rules/ib_link.h \
	lib/rules/thresholds.c lib/rules/thresholds.h \
	lib/steer/node.c lib/steer/node.h \
	lib/policy/max_drained.c lib/policy/max_drained.h \
	lib/policy/comment.c lib/policy/comment.h \
	lib/policy/drain.c lib/policy/drain.h \
	lib/policy/link_wait.c lib/policy/link_wait.h \
	lib/policy/placement.c lib/policy/placement.h \
	lib/report/metrics.c \
	lib/report/report.c lib/report/report.h \
	lib/check/check.c lib/check/check.h \
	lib/check/mad_query.c \
	lib/check/node_events.c \
	lib/check/node_history.c \
	lib/check/node_record.c \
	lib/check/probe_lock.c lib/check/stages.h \
	lib/drain/needed.c \
	lib/hooks/news_due.c \
	lib/hooks/prolog.c lib/hooks/prolog.h

# The shared library: those two, and what calls the controller or the fabric.
lib_libibcheck_la_LDFLAGS = $(AM_LDFLAGS) -avoid-version -Wl,-Bsymbolic-functions
lib_libibcheck_la_LIBADD = lib/libbase.la lib/libcore.la $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)
lib_libibcheck_la_SOURCES = \
	lib/fabric/decode.c lib/fabric/decode.h \
	lib/fabric/mads.c lib/fabric/mads.h \
	lib/fabric/port_query.c lib/fabric/port_query.h \
	lib/slurm/cluster.c lib/slurm/cluster.h \
	lib/slurm/compat.h \
	lib/slurm/jobs.c lib/slurm/jobs.h \
	lib/slurm/job_stay.c lib/slurm/job_stay.h \
	lib/slurm/node_comment.c lib/slurm/node_comment.h \
	lib/slurm/nodes.c lib/slurm/nodes.h \
	lib/slurm/spare_nodes.c lib/slurm/spare_nodes.h \
	lib/drain/drainer.c lib/drain/drainer.h \
	lib/drain/node_drain.c lib/drain/node_drain.h \
	lib/hooks/end_step.c lib/hooks/end_step.h \
	lib/hooks/news.c lib/hooks/news.h \
	lib/hooks/news_jobs.c \
	lib/hooks/job_action.c

# What only the command needs, and has built in.
lib_libcommand_la_LIBADD = $(JSON_LIBS) $(VERBS_LIBS) $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)
lib_libcommand_la_SOURCES = \
	lib/probe/loopback.c lib/probe/loopback.h \
	lib/fabric/subnet.c lib/fabric/subnet.h \
	lib/fabric/discover.c \
	lib/rules/sweep_host.c \
	lib/rules/sweep.c lib/rules/sweep.h \
	lib/slurm/release.c lib/slurm/release.h \
	lib/slurm/setup.c lib/slurm/setup.h \
	lib/report/fabric_dot.c \
	lib/report/fabric_json.c \
	lib/report/fabric_table.c \
	lib/report/fabric_tally.c lib/report/fabric.h \
	lib/report/json_out.c lib/report/json_out.h \
	lib/report/node_json.c \
	lib/report/node_table.c \
	lib/report/paint.c lib/report/paint.h \
	lib/sweep/sweep_drain.c \
	lib/sweep/sweep.c lib/sweep/sweep.h \
	lib/admin/advice.c lib/admin/advice.h \
	lib/admin/diagnosis.c lib/admin/diagnosis.h \
	lib/admin/doctor.c \
	lib/admin/node_list.c lib/admin/node_list.h \
	lib/admin/node_types.c \
	lib/admin/drained.c lib/admin/drained.h \
	lib/admin/profile.c lib/admin/profile.h \
	lib/admin/init_config.c \
	lib/admin/srun_output.c lib/admin/srun_output.h \
	lib/admin/inventory.c lib/admin/inventory.h
