# shellcheck shell=bash
# Loaded by every file of the suite. Each test has a cluster of its own, in which MPI's data goes over TCP.

# shellcheck source=tests/cluster/suite.bash
source "${BASH_SOURCE[0]%/*}/../cluster/suite.bash"

MPI_CASES=$(readlink -f "${BASH_SOURCE[0]%/*}/cases.toml")
OPEN_MPI_PARAMS=/etc/openmpi/openmpi-mca-params.conf

# Words for job scripts. Open MPI runs a program ALONE if no launcher starts it.
export WITH_VERBS="env LD_PRELOAD=/usr/bin/fakeverbs.so"
export ALONE="OMPI_MCA_ess_singleton_isolated=1"
export OVER_OPENIB="$WITH_VERBS FAKEVERBS_LOG=1 OMPI_MCA_btl=self,vader,tcp,openib OMPI_MCA_btl_openib_allow_ib=1"

# mpirun returns before its step has ended, and the next srun would say that it has to wait.
export OVERLAP="export SLURM_OVERLAP=1"

# Replaces the lab's, so that a case may come from either file.
write_tree() {
	local cases=$LAB_TOOLS/cases.toml
	! grep -qxF "[$1]" "$MPI_CASES" || cases=$MPI_CASES
	python3 "$LAB_TOOLS/mktree.py" "$cases" "$1" "$2"
}

# site_params LINE...: adds to Debian's params file.
site_params() {
	put "$OPEN_MPI_PARAMS" "$(admin cat "$OPEN_MPI_PARAMS")" "$@"
}

# start_mpi CASE...: a cluster with the suite's programs in /usr/bin.
start_mpi() {
	start_cluster "$@"
	tar -C "$PROGRAMS_BUILT" -c . | admin tar -C /usr/bin -x --no-overwrite-dir
	site_params "btl_tcp_if_include = lo" "oob_tcp_if_include = lo" "hwloc_base_binding_policy = none" \
		"mpi_yield_when_idle = 1"

	# UCX reaches no other host name over lo. This link has both its ends inside the cluster.
	admin sh -ec 'ip link add lab0 type veth peer name lab1; ip addr add 192.0.2.1/24 dev lab0
		ip link set lab0 up; ip link set lab1 up'
	await lab_link_is_up
}

lab_link_is_up() {
	[[ $(admin ip -br link show lab0) == *" UP "* ]]
}

# batch [OPTION]... SCRIPT: runs a batch job to its end and prints its output. Fails unless the job completes.
batch() {
	local id
	id=$(submit "${@:1:$#-1}" "$OVERLAP"$'\n'"${*: -1}")
	await has_ended "$id" || return
	output_of "$id"
	prints COMPLETED job State "$id"
}

has_ended() {
	[[ $(job State "$1") =~ ^(COMPLETED|FAILED|CANCELLED)$ ]]
}

# same EXPECTED ACTUAL: compares two texts, whatever the order of their lines.
same() {
	diff <(sort <<<"$1") <(tr -d '\r' <<<"$2" | sort)
}

# summed_on PORT: the last `run` was one rank's allreduce, which opened that port alone and said nothing else.
# A launcher forwards stdout and stderr apart, so the sum may stand anywhere among the queue pairs.
summed_on() {
	same "queue pair on $1"$'\n1 ranks sum to 1' "$(sort -u <<<"${output:-}")"
}

# count PATTERN: how many lines of the last `run` have it.
count() {
	grep -c -- "$1" <<<"${output:-}" || true
}
