# shellcheck shell=bash
# The words of a script that runs in the guest. A PORT is a device such as n2r1.

# shellcheck disable=SC2034 # `machine.bash` uses it
NODES=(n1 n2 n3 n4)
PORTS=(n{1..4}r{0,1})
MTU=4200
ALICE=4242

# Unshaped, the rates are those of two emulated processors, and vary tenfold.
FULL_RATE=${FULL_RATE:-4000}

# on NODE COMMAND...
on() {
	nsenter -t "$(<"/run/$1.namespace")" -m -u -w. "${@:2}"
}

user() {
	setpriv --reuid "$ALICE" --regid "$ALICE" --clear-groups env -u BASH_ENV HOME=/run/alice "$@"
}

# health NODE...: one health check on each.
health() {
	local node
	for node in "$@"; do on "$node" env -i SLURMD_NODENAME="$node" /usr/libexec/ib-check/health; done
}

# pingpong COUNT [OPTION]...: a user's run, on that many nodes.
pingpong() {
	user salloc -Q -w "n[1-$1]" ib-check pingpong "${@:2}"
}

# shape KBITS PORT...: both ways.
shape() {
	local port
	for port in "${@:2}"; do
		printf "qdisc replace dev %s root handle 1: tbf rate $1kbit burst 8k limit 8m\n" "$port" "$port-sw"
	done | tc -batch -
}

# The faults, each of which leaves the port ACTIVE.
cut_off() { ip link set "$1-sw" nomaster; }
low_mtu() { ip link set "$1-sw" mtu 1500; }
lossy() { printf "qdisc replace dev %s parent 1: netem loss ${2:-5}%%\n" "$1" "$1-sw" | tc -batch -; }
quarter_rate() { shape $((FULL_RATE / 4)) "$1"; }

# island PORT...: puts them on a fabric of their own.
island() {
	local port
	for port in "$@"; do ip link set "$port-sw" master island; done
}

# Undoes all that a script may have done to the fabric or the config.
mend() {
	local port
	for port in "${PORTS[@]}"; do
		echo "link set $port mtu $MTU"
		echo "link set $port-sw mtu $MTU master rail${port#*r} up"
	done | ip -batch -
	printf 'qdisc replace dev %s root handle 2: pfifo\n' "${PORTS[@]}" "${PORTS[@]/%/-sw}" | tc -batch -
	shape "$FULL_RATE" "${PORTS[@]}"
	ip neighbour flush all
	rm -f /etc/slurm/ib-check.conf
}

# sent PORT...: how many RDMA packets they have sent between them.
sent() {
	local port total=0
	for port in "$@"; do ((total += $(<"/sys/class/infiniband/$port/ports/1/hw_counters/sent_pkts"))) || true; done
	echo "$total"
}

await() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up waiting for: $*" && return 1; }
		sleep 0.3
	done
}

all_idle() {
	[[ -z $(squeue -h) ]]
}

describe_cluster() {
	ps --deselect --ppid 2 --forest -o pid,user,stat,etimes,wchan:20,args
	squeue -o '%i %T %N %r %k'
	sinfo -R
	rdma resource show qp
	tail -n 5 /run/*.log
}

# Waits for the end of all jobs, and fails if anything of ib-check's, or any queue pair, outlives them.
await_nothing_left() {
	await all_idle
	await nothing_left || { describe_cluster && false; }
}

# Under cgroup v2, "slurmstepd infinity" belongs to no job.
nothing_left() {
	[[ -z $(ps -C ib-check,srun,slurmstepd -o args= | sed '/ infinity$/d') && $(rdma resource show qp) != *"type RC"* ]]
}

# Gives the next test a sound and idle cluster, whatever became of the last.
reset() {
	local drained
	mend
	scancel -u alice
	drained=$(sinfo -h -t drain,down -o %N)
	[[ -z $drained ]] || scontrol update "NodeName=$drained" State=RESUME
	await all_respond
}

all_respond() {
	[[ $(sinfo -h -o %t) != *\** ]]
}

# start_now JOB: cuts short the pause after a requeue, once ib-check has added its two seconds to it.
start_now() {
	await eval '! pgrep -f "^/usr/libexec/ib-check/worker delay" >/dev/null'
	scontrol update "JobId=$1" StartTime=now
}

reasons() {
	sinfo -h -N -t drain -o '%N %E'
}

# sick VARIABLE=DEVICES... COMMAND...: see sick_verbs.c.
sick() {
	user env LD_PRELOAD=/run/alice/sick_verbs.so "$@"
}

# Runs Open MPI over UCX on n1 and n2, and counts the packets. Left alone, both would turn soft-RoCE down.
allreduce() {
	local before=("$(sent n{1,2}r0)" "$(sent n{1,2}r1)")
	user env UCX_TLS=rc,ud,self UCX_UD_VERBS_ETH_DGID_CHECK=n OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any \
		OMPI_MCA_pml_ucx_devices=any OMPI_MCA_btl=self srun -Q --mpi=pmix -w "n[1-2]" -n2 /run/alice/allreduce
	echo "packets: $(($(sent n{1,2}r0) - before[0])) on rail 0, $(($(sent n{1,2}r1) - before[1])) on rail 1"
}
