check_PROGRAMS += tests/unit/gate_test tests/unit/steer_test

EXTRA_DIST += tests/mpi
