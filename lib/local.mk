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
	lib/model/drain_state.c lib/model/drain_state.h \
	lib/model/event_log.c lib/model/event_log.h \
	lib/model/hardware.c lib/model/hardware.h \
	lib/model/history.c lib/model/history.h \
	lib/model/job_state.h \
	lib/model/link.c lib/model/link.h \
	lib/model/link_event.c lib/model/link_event.h \
	lib/model/mode.c lib/model/mode.h \
	lib/model/node_note.c lib/model/node_note.h \
	lib/model/port_query.h \
	lib/model/reason.c lib/model/reason.h \
	lib/model/record.c lib/model/record.h \
	lib/model/script.h \
	lib/model/snapshot.c lib/model/snapshot.h \
	lib/model/variable.c lib/model/variable.h \
	lib/model/verdict.c lib/model/verdict.h \
	lib/store/conf_path.c lib/store/conf_path.h \
	lib/store/drain_state_file.c lib/store/drain_state_file.h \
	lib/store/event_file.c lib/store/event_file.h \
	lib/store/format.c lib/store/format.h \
	lib/store/history_file.c lib/store/history_file.h \
	lib/store/job_files.c lib/store/job_files.h \
	lib/store/job_state_file.c lib/store/job_state_file.h \
	lib/store/node_jobs.c lib/store/node_jobs.h \
	lib/store/record_file.c lib/store/record_file.h \
	lib/store/script_file.c lib/store/script_file.h \
	lib/store/settings.c lib/store/settings.h \
	lib/store/user_file.c lib/store/user_file.h \
	lib/steer/combine.c lib/steer/combine.h \
	lib/steer/gate.c lib/steer/gate.h \
	lib/steer/gid_index.c lib/steer/gid_index.h \
	lib/steer/job.c lib/steer/job.h \
	lib/steer/list_syntax.c lib/steer/list_syntax.h

# The check and a job start, which also need only libc. The prolog takes its own copy of them.
lib_libcore_la_LIBADD = -lpthread $(DL_LIBS)
lib_libcore_la_SOURCES = \
	lib/config/config.c lib/config/config.h \
	lib/config/hostlist.c lib/config/hostlist.h \
	lib/config/keys.c lib/config/keys.h \
	lib/config/lexer.c lib/config/lexer.h \
	lib/store/conf_search.c lib/store/conf_search.h \
	lib/probe/adapters.c \
	lib/probe/details.c \
	lib/probe/device_list.c lib/probe/device_list.h \
	lib/probe/netdev.c \
	lib/probe/pci.c \
	lib/probe/ports.c \
	lib/probe/probe.c lib/probe/probe.h \
	lib/probe/providers.c \
	lib/probe/readers.h \
	lib/probe/subprocess.c lib/probe/subprocess.h \
	lib/probe/sysfs.c lib/probe/sysfs.h \
	lib/probe/tcp.c lib/probe/tcp.h \
	lib/probe/values.c lib/probe/values.h \
	lib/probe/verbs.c \
	lib/rules/counters.c \
	lib/rules/devices.c \
	lib/rules/events.c lib/rules/events.h \
	lib/rules/firmware.c \
	lib/rules/ib_link.c lib/rules/ib_link.h \
	lib/rules/judging.c lib/rules/judging.h \
	lib/rules/links.c \
	lib/rules/matching.c lib/rules/matching.h \
	lib/rules/members.c \
	lib/rules/ports_lines.c \
	lib/rules/queries.c \
	lib/rules/remember.c \
	lib/rules/rules.c lib/rules/rules.h \
	lib/rules/thresholds.c lib/rules/thresholds.h \
	lib/steer/node.c lib/steer/node.h \
	lib/steer/port_lists.c lib/steer/port_lists.h \
	lib/policy/comment.c lib/policy/comment.h \
	lib/policy/drain.c lib/policy/drain.h \
	lib/policy/fabric_event.c lib/policy/fabric_event.h \
	lib/policy/link_wait.c lib/policy/link_wait.h \
	lib/policy/max_drained.c lib/policy/max_drained.h \
	lib/policy/outage.c lib/policy/outage.h \
	lib/policy/placement.c lib/policy/placement.h \
	lib/report/metrics.c \
	lib/report/report.c lib/report/report.h \
	lib/check/check.c lib/check/check.h \
	lib/check/mad_query.c \
	lib/check/node_events.c \
	lib/check/node_history.c \
	lib/check/node_record.c \
	lib/check/probe_lock.c \
	lib/check/stages.h \
	lib/drain/needed.c \
	lib/hooks/news_due.c \
	lib/hooks/prolog.c lib/hooks/prolog.h \
	lib/hooks/site_mode.c lib/hooks/site_mode.h

# The shared library: those two, and what calls the controller or the fabric.
lib_libibcheck_la_LDFLAGS = $(AM_LDFLAGS) -avoid-version -Wl,-Bsymbolic-functions
lib_libibcheck_la_LIBADD = lib/libbase.la lib/libcore.la $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)
lib_libibcheck_la_SOURCES = \
	lib/fabric/decode.c lib/fabric/decode.h \
	lib/fabric/mads.c lib/fabric/mads.h \
	lib/fabric/port_query.c lib/fabric/port_query.h \
	lib/slurm/cluster.c lib/slurm/cluster.h \
	lib/slurm/compat.h \
	lib/slurm/drain_count.c lib/slurm/drain_count.h \
	lib/slurm/job_info.c lib/slurm/job_info.h \
	lib/slurm/job_notes.c lib/slurm/job_notes.h \
	lib/slurm/job_stay.c lib/slurm/job_stay.h \
	lib/slurm/jobs.c lib/slurm/jobs.h \
	lib/slurm/node_comment.c lib/slurm/node_comment.h \
	lib/slurm/node_notes.c lib/slurm/node_notes.h \
	lib/slurm/nodes.c lib/slurm/nodes.h \
	lib/slurm/partitions.c lib/slurm/partitions.h \
	lib/slurm/spare_nodes.c lib/slurm/spare_nodes.h \
	lib/drain/backoff.c lib/drain/backoff.h \
	lib/drain/drain_steps.c lib/drain/drain_steps.h \
	lib/drain/drainer.c lib/drain/drainer.h \
	lib/drain/loss_review.c lib/drain/loss_review.h \
	lib/drain/node_drain.c lib/drain/node_drain.h \
	lib/hooks/end_step.c lib/hooks/end_step.h \
	lib/hooks/job_action.c \
	lib/hooks/job_output.c lib/hooks/job_output.h \
	lib/hooks/news.c lib/hooks/news.h \
	lib/hooks/news_jobs.c \
	lib/hooks/refusal.c lib/hooks/refusal.h

# What only the command needs, and has built in.
lib_libcommand_la_LIBADD = $(ARCHIVE_LIBS) $(JSON_LIBS) $(VERBS_LIBS) $(SLURM_LIBS) $(MAD_LIBS) $(UMAD_LIBS)
lib_libcommand_la_SOURCES = \
	lib/probe/loopback.c lib/probe/loopback.h \
	lib/probe/rc.c lib/probe/rc.h \
	lib/fabric/discover.c \
	lib/fabric/subnet.c lib/fabric/subnet.h \
	lib/rules/sweep.c lib/rules/sweep.h \
	lib/rules/sweep_host.c \
	lib/slurm/accounting_call.c lib/slurm/accounting_call.h \
	lib/slurm/job_runs.c lib/slurm/job_runs.h \
	lib/slurm/node_events.c lib/slurm/node_events.h \
	lib/slurm/own_job.c lib/slurm/own_job.h \
	lib/slurm/release.c lib/slurm/release.h \
	lib/slurm/setup.c lib/slurm/setup.h \
	lib/slurm/site.c lib/slurm/site.h \
	lib/report/fabric.h \
	lib/report/fabric_dot.c \
	lib/report/fabric_json.c \
	lib/report/fabric_table.c \
	lib/report/fabric_tally.c \
	lib/report/json_out.c lib/report/json_out.h \
	lib/report/node_json.c \
	lib/report/node_table.c \
	lib/report/paint.c lib/report/paint.h \
	lib/report/steering_lines.c lib/report/steering_lines.h \
	lib/capture/aliases.c lib/capture/aliases.h \
	lib/capture/capture.c lib/capture/capture.h \
	lib/capture/journal.c lib/capture/journal.h \
	lib/capture/manifest.c lib/capture/manifest.h \
	lib/capture/recorder.c lib/capture/recorder.h \
	lib/capture/replay.c lib/capture/replay.h \
	lib/capture/scrub.c lib/capture/scrub.h \
	lib/capture/tar.c lib/capture/tar.h \
	lib/capture/tree.c lib/capture/tree.h \
	lib/sweep/sweep.c lib/sweep/sweep.h \
	lib/sweep/sweep_drain.c \
	lib/admin/advice.c lib/admin/advice.h \
	lib/admin/cluster_view.c lib/admin/cluster_view.h \
	lib/admin/diagnosis.c lib/admin/diagnosis.h \
	lib/admin/doctor.c \
	lib/admin/downtime.c lib/admin/downtime.h \
	lib/admin/downtime_print.c \
	lib/admin/drained.c lib/admin/drained.h \
	lib/admin/event_words.c lib/admin/event_words.h \
	lib/admin/fault.c lib/admin/fault.h \
	lib/admin/forecast.c lib/admin/forecast.h \
	lib/admin/hosts.c lib/admin/hosts.h \
	lib/admin/init_config.c \
	lib/admin/inventory.c lib/admin/inventory.h \
	lib/admin/job_events.c lib/admin/job_events.h \
	lib/admin/job_print.c \
	lib/admin/node_list.c lib/admin/node_list.h \
	lib/admin/node_types.c \
	lib/admin/observed.c lib/admin/observed.h \
	lib/admin/peers.c lib/admin/peers.h \
	lib/admin/profile.c lib/admin/profile.h \
	lib/admin/remarks.c lib/admin/remarks.h \
	lib/admin/repair.c lib/admin/repair.h \
	lib/admin/srun_output.c lib/admin/srun_output.h \
	lib/admin/status.c lib/admin/status.h \
	lib/admin/status_json.c \
	lib/admin/status_print.c \
	lib/admin/wording.c lib/admin/wording.h \
	lib/pingpong/blame.c lib/pingpong/blame.h \
	lib/pingpong/drain.c lib/pingpong/drain.h \
	lib/pingpong/drain_rule.c lib/pingpong/drain_rule.h \
	lib/pingpong/evidence.c lib/pingpong/evidence.h \
	lib/pingpong/findings.c lib/pingpong/findings.h \
	lib/pingpong/job_settings.c lib/pingpong/job_settings.h \
	lib/pingpong/mismatch.c lib/pingpong/mismatch.h \
	lib/pingpong/output.h \
	lib/pingpong/output_json.c \
	lib/pingpong/output_table.c \
	lib/pingpong/pairing.c lib/pingpong/pairing.h \
	lib/pingpong/pingpong.c lib/pingpong/pingpong.h \
	lib/pingpong/port_process.c lib/pingpong/port_process.h \
	lib/pingpong/protocol.c lib/pingpong/protocol.h \
	lib/pingpong/rails.c lib/pingpong/rails.h \
	lib/pingpong/requeue.c lib/pingpong/requeue.h \
	lib/pingpong/roster.c lib/pingpong/roster.h \
	lib/pingpong/rounds.c lib/pingpong/rounds.h \
	lib/pingpong/step.c lib/pingpong/step.h \
	lib/pingpong/task.c lib/pingpong/task.h \
	lib/pingpong/traffic.c lib/pingpong/traffic.h
