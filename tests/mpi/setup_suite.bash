# shellcheck shell=bash

# shellcheck source=tests/mpi/programs.bash
source "${BASH_SOURCE[0]%/*}/programs.bash"

setup_suite() {
	build_mpi_programs
}
