# shellcheck shell=bash
# The words of a script that runs in the site's guest, beyond those of the rdma suite.

# shellcheck source=tests/rdma/guest.bash
source "${BASH_SOURCE[0]%/*}/../rdma/guest.bash"

CONTAINERS=/var/spool/containers

# Gives the next test nodes that remember nothing. Emulated processors would miss the default Timeout.
reset_site() {
	reset
	rm -rf /run/view/*/state/* /run/alice/{go,up.*,*.out}
	configure Timeout=20s
}

configure() {
	printf '%s\n' "$@" >>/etc/slurm/ib-check.conf
}

# Without this, a RoCE port can only warn.
expect_both_rails() {
	configure "Ports=2 LinkLayer=Ethernet"
}

# submit [OPTION]... SCRIPT: prints the job's id. Its output goes to job.out.
submit() {
	user sbatch --parsable --open-mode=append -o job.out "${@:1:$#-1}" --wrap "${*: -1}"
}

# is_in STATE JOB
is_in() {
	[[ $(squeue -h -t all -j "$2" -o %T) == "$1" ]]
}

# occupy NODES: until `run_again`, or the script's end.
occupy() {
	user salloc -Q -J busy -w "$1" --exclusive --no-shell
	trap 'scancel -n busy' EXIT
}

# run_again JOB: once it has been requeued, frees the other nodes, spares it Slurm's delay, and waits for its end.
run_again() {
	await is_requeued "$1" || { cat job.out && describe_site && return 1; }
	scancel -n busy
	scontrol update "JobId=$1" StartTime=now
	await all_idle
}

is_requeued() {
	[[ $(squeue -h -t all -j "$1" -O State:8,RestartCnt:1) == "PENDING 1" ]]
}

# set_link up|down PORT...: at the switch, and waits until the port shows it.
set_link() {
	local port
	for port in "${@:2}"; do
		ip link set "$port-sw" "$1"
		await grep -q "$([[ $1 == up ]] && echo ACTIVE || echo DOWN)" "/sys/class/infiniband/$port/ports/1/state"
	done
}

# jam NODE FILE: there, reads of the file block even after SIGKILL, until the script ends.
jam() {
	rm -f /run/jammer
	on "$1" /run/alice/stuck_file.py "$2" /run/jammer &
	# shellcheck disable=SC2064
	trap "kill \$(</run/jammer); on $1 umount -l $2" EXIT
	await test -s /run/jammer
}

# The names of the processes that wait for a jammed file.
stuck() {
	ps -eL -o wchan:30,comm | awk '$1 ~ /^(fuse_simple_request|request_wait_answer)/ { print $2 }' | sort -u
}

left_by_jobs() {
	find /sys/fs/cgroup -name 'job_*' -prune
	find "$CONTAINERS" -mindepth 2 -name '[0-9]*' -prune
}

is_tidy() {
	[[ -z $(left_by_jobs) ]]
}

# Fails if a job's cgroup or container stays.
await_tidy() {
	await is_tidy || { left_by_jobs && describe_site && false; }
}

describe_site() {
	describe_cluster
	journalctl -q -n 20 -t ib-check
}
