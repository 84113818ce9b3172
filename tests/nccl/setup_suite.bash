# shellcheck shell=bash
# Fetches NCCL and Apptainer, and builds the programs and an image, once.

# shellcheck source=tests/nccl/conda.bash
source "${BASH_SOURCE[0]%/*}/conda.bash"
# shellcheck source=tests/mpi/programs.bash
source "${BASH_SOURCE[0]%/*}/../mpi/programs.bash"

setup_suite() {
	export IMAGE_BUILT=$BATS_SUITE_TMPDIR/image
	fetch apptainer apptainer=1.4
	build_mpi_programs
	build_nccl_ports 2.27
	"${BASH_SOURCE[0]%/*}/make-image" "$IMAGE_BUILT" "$PROGRAMS_BUILT"
}
