cli_libcommands_a_SOURCES += \
	cli/pingpong/blame.c \
	cli/pingpong/counters.c \
	cli/pingpong/drain.c \
	cli/pingpong/evidence.c \
	cli/pingpong/findings.c \
	cli/pingpong/job_settings.c \
	cli/pingpong/judge.h \
	cli/pingpong/launch.c \
	cli/pingpong/main.c \
	cli/pingpong/mismatch.c \
	cli/pingpong/output.c \
	cli/pingpong/pairing.c \
	cli/pingpong/pingpong.c cli/pingpong/pingpong.h \
	cli/pingpong/port_process.c \
	cli/pingpong/proof.c \
	cli/pingpong/protocol.c \
	cli/pingpong/rails.c \
	cli/pingpong/requeue.c \
	cli/pingpong/rounds.c \
	cli/pingpong/session.c \
	cli/pingpong/srun.c \
	cli/pingpong/steps.c \
	cli/pingpong/task.c cli/pingpong/task.h \
	cli/pingpong/testbed.c cli/pingpong/testbed.h \
	cli/pingpong/traffic.c cli/pingpong/traffic.h

check_PROGRAMS += \
	tests/unit/pingpong_findings_test \
	tests/unit/pingpong_path_test \
	tests/unit/pingpong_properties_test
