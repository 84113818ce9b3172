cli_ib_check_SOURCES += \
	cli/pingpong/main.c \
	cli/pingpong/traffic_options.c cli/pingpong/traffic_options.h

lib_libcommand_la_SOURCES += \
	cli/pingpong/blame.c cli/pingpong/blame.h \
	cli/pingpong/bus.c cli/pingpong/bus.h \
	cli/pingpong/counters.c cli/pingpong/counters.h \
	cli/pingpong/drain.c cli/pingpong/drain.h \
	cli/pingpong/evidence.c cli/pingpong/evidence.h \
	cli/pingpong/findings.c cli/pingpong/findings.h \
	cli/pingpong/job_settings.c cli/pingpong/job_settings.h \
	cli/pingpong/launch.c cli/pingpong/launch.h \
	cli/pingpong/mismatch.c cli/pingpong/mismatch.h \
	cli/pingpong/output.h \
	cli/pingpong/output_json.c \
	cli/pingpong/output_table.c \
	cli/pingpong/pairing.c cli/pingpong/pairing.h \
	cli/pingpong/pingpong.c cli/pingpong/pingpong.h \
	cli/pingpong/port_process.c cli/pingpong/port_process.h \
	cli/pingpong/proof.c cli/pingpong/proof.h \
	cli/pingpong/protocol.c cli/pingpong/protocol.h \
	cli/pingpong/rails.c cli/pingpong/rails.h \
	cli/pingpong/requeue.c cli/pingpong/requeue.h \
	cli/pingpong/rounds.c cli/pingpong/rounds.h \
	cli/pingpong/session.c cli/pingpong/session.h \
	cli/pingpong/srun.c cli/pingpong/srun.h \
	cli/pingpong/steps.c cli/pingpong/steps.h \
	cli/pingpong/task.c cli/pingpong/task.h \
	cli/pingpong/testbed.c cli/pingpong/testbed.h \
	cli/pingpong/traffic.c cli/pingpong/traffic.h \
	cli/pingpong/turns.c cli/pingpong/turns.h

check_PROGRAMS += \
	tests/unit/pingpong_findings_test \
	tests/unit/pingpong_path_test \
	tests/unit/pingpong_properties_test
