lib_libcommand_la_SOURCES += \
	lib/pingpong/blame.c lib/pingpong/blame.h \
	lib/pingpong/bus.c lib/pingpong/bus.h \
	lib/pingpong/counters.c lib/pingpong/counters.h \
	lib/pingpong/drain.c lib/pingpong/drain.h \
	lib/pingpong/drain_rule.c lib/pingpong/drain_rule.h \
	lib/pingpong/evidence.c lib/pingpong/evidence.h \
	lib/pingpong/findings.c lib/pingpong/findings.h \
	lib/pingpong/job_settings.c lib/pingpong/job_settings.h \
	lib/pingpong/launch.c lib/pingpong/launch.h \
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
	lib/pingpong/testbed.c lib/pingpong/testbed.h \
	lib/pingpong/rounds.c lib/pingpong/rounds.h \
	lib/pingpong/session.c lib/pingpong/session.h \
	lib/pingpong/srun.c lib/pingpong/srun.h \
	lib/pingpong/steps.c lib/pingpong/steps.h \
	lib/pingpong/task.c lib/pingpong/task.h \
	lib/pingpong/traffic.c lib/pingpong/traffic.h \
	lib/pingpong/turns.c lib/pingpong/turns.h

check_PROGRAMS += \
	tests/unit/pingpong_findings_test \
	tests/unit/pingpong_path_test \
	tests/unit/pingpong_properties_test
