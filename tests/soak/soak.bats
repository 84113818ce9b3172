# Many jobs, while ports fail and mend at random and daemons are restarted, and jobs are suspended and held.
# SOAK_JOBS is how many, and SOAK_SEED chooses the faults.
# shellcheck disable=SC2016,SC2154
load ../cluster/suite
load ../cluster/controller
load verdicts

SOUND=(eight-rails phantom-port nvlink-management-and-storage true-scale)
FICKLE=(n5 n6 n7 n8)
CPUS=3

log() {
	echo "lab: node $1: $2" >>"$LAB/syslog"
}

# A subnet manager takes over: for a moment every port is INIT, also those of the sound nodes, which must ride it out.
# A node that two health checks in a row find so is rightly drained, so each has had one since the last time.
blink() {
	local port ports=()
	[[ -z $(find "$LAB"/n?/run/loans-reviewed ! -newermt "@$((blinked + 3))") ]] || return 0
	for port in "$LAB"/n?/sys/class/infiniband/*/ports/*; do
		[[ $(<"$port/link_layer") != InfiniBand || $(<"$port/state") != *ACTIVE ]] || ports+=("$port")
	done
	log all blinked
	for port in "${ports[@]}"; do echo "2: INIT" >"$port/blink" && echo "4: ACTIVE" >"$port/was"; done
	for port in "${ports[@]}"; do mv -T "$port/blink" "$port/state"; done
	sleep 0.5 # the length of the fault
	for port in "${ports[@]}"; do mv -T "$port/was" "$port/state"; done
	blinked=$EPOCHSECONDS
}

# A node may be faulty from "broke" to "mended", and surely is from "is faulty" to "is being mended".
break_node() {
	log "$1" broke && "${@:2}" && log "$1" "is faulty"
}

mend_node() {
	log "$1" "is being mended" && mend_link "$1" && log "$1" mended
}

strike() {
	local node=${FICKLE[RANDOM % ${#FICKLE[@]}]} each
	case $((RANDOM % 60)) in
	[0-7]) break_node "$node" lose_link "$node" ;;
	[89] | 1[0-5]) break_node "$node" set_port "$LAB/$node" mlx5_0:1 "state=2: INIT" ;;
	1[6-9] | 2[0-3]) break_node "$node" set_port "$LAB/$node" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)" ;;
	24) blink ;;
	25) for each in "${FICKLE[@]}"; do break_node "$each" lose_link "$each"; done ;;
	*) mend_node "$node" ;;
	esac
	# Meanwhile a sound node's counters wander and are cleared.
	set_port "$LAB/n1" mlx5_1:1 counters/port_rcv_errors=$((RANDOM % 50))
}

# drain_under COMMAND...: n8 is drained between the allocation of that command's first jobs and their prologs.
# Random faults may miss every job's start.
drain_under() {
	touch "$LAB/n8/late"
	"$@"
	await test -e "$LAB/waits"
	break_node n8 lose_link n8
	await logged 'node n8: drained the node'
	rm "$LAB/n8/late"
	await logged ': requeued the job'
}

# What an admin does about a node's third drain in a day.
resume_by_hand() {
	local node
	for node in $(admin sinfo -h -N -t drain -o '%N %E' | awk '/resume by hand/ { print $1 }'); do
		[[ $(grep -a "^lab: node $node: \(broke\|mended\)" "$LAB/syslog" | tail -n 1) == *mended ]] || continue
		admin scontrol update node="$node" state=resume && log "$node" resumed
	done
}

# Until then, Slurm answers a resume with an error.
all_registered() {
	[[ $(admin scontrol show nodes) != *State=UNKNOWN* ]]
}

# While the next fault strikes, an admin suspends a running job or its owner holds it. It may have ended by then.
# A short run may draw neither, so one of each comes first.
meddle() {
	local task id undo=(true) draw=$((RANDOM % 8))
	logged ': held job' || draw=2
	logged ': suspended job' || draw=0
	read -r id task < <(admin squeue -h -r -t running -S -S -o '%A %i') || true
	case ${id:+$draw} in
	0 | 1) admin scontrol suspend "$task" && log all "suspended job $id" && undo=(admin scontrol resume "$task") ;;
	2 | 3) user scontrol hold "$task" && log all "held job $id" && undo=(user scontrol release "$task") ;;
	esac 2>/dev/null || true
	strike
	"${undo[@]}" 2>/dev/null || true
}

# restart DAEMON COMMAND...: records when it was away.
restart() {
	local from=$EPOCHSECONDS
	"${@:2}"
	await all_registered
	echo "$1 $from $EPOCHSECONDS" >>"$LAB/restarts"
	restarted=$EPOCHSECONDS
}

restarts_of() {
	grep -c "^$1 " "$LAB/restarts" || true
}

# is_due DAEMON FIRST EVERY: by the number of jobs that have started.
is_due() {
	(($(wc -l <"$LAB/home/started") > $2 + $3 * $(restarts_of "$1") && EPOCHSECONDS > restarted + 5))
}

# One comes when no job has started for a while, since Slurm looks for a lost launch only when a node registers.
# Under load, that of 22.05 can lose or kill any prolog, even /bin/true, and then drains the node with "Prolog error".
is_reconfigure_due() {
	((restarted && EPOCHSECONDS > restarted + 15 && EPOCHSECONDS > $(stat -c %Y "$LAB/home/started") + 15)) ||
		{ is_due reconfigure 30 50 && slurm_is_at_least 23.11; }
}

descriptors() {
	local node
	for node in n{1..8}; do admin sh -c 'ls "/proc/$(cat "/run/$0.pid")/fd" | wc -l' "$node"; done | xargs
}

no_more_descriptors_than() {
	paste <(xargs -n1 <<<"$1") <(descriptors | xargs -n1) | awk '$2 > $1 { exit 1 }'
}

@test "jobs are moved off drained nodes, no sound node is drained, no job is lost or held, and nothing leaks" {
	local jobs=${SOAK_JOBS:-300} script='echo $SLURM_JOB_ID >>started; srun ./rank'
	RANDOM=${SOAK_SEED:-1}

	# An srun that a restarted controller turns away waits for SlurmctldTimeout, but at least a minute.
	# A reconfigure can pause slurmd for five seconds, which a step's credential must outlast, as a site's does.
	CREDENTIAL=15 CONF="HealthCheckProgram=$PROGRAMS/health"$'\nHealthCheckInterval=2\nMinJobAge=60000\nSlurmctldTimeout=60' \
		PROLOG=/etc/slurm/prolog CPUS=$CPUS start_cluster "${SOUND[@]}" one-rail*4
	say='/usr/bin/logger -t lab "node $SLURMD_NODENAME, job $SLURM_JOB_ID: $1"'
	put /etc/slurm/prolog '#!/bin/sh' "say() { $say; }" \
		"while [ -e $LAB/\$SLURMD_NODENAME/late ]; do echo >$LAB/waits; /bin/sleep 0.1; done" \
		'say "prolog began"' "$PROGRAMS/prolog" 'say "prolog ended"'
	put "$LAB/home/rank" '#!/bin/sh' "say() { $say; }" 'say "ran a rank of $SLURM_JOB_NAME"' 'ls -l /proc/self/fd'
	admin chmod +x /etc/slurm/prolog rank
	configure MaxDrained=3 ResumeAfter=1s
	user srun -N8 true
	before=$(descriptors)

	tenth=$((jobs / 10)) restarted=0 blinked=0
	install -m 666 /dev/null "$LAB/home/started"
	: >"$LAB/restarts"
	drain_under submit --array=1-$((2 * tenth)) -N2 "$script"
	submit --array=1-$((2 * tenth)) -N2 --no-requeue -J fixed "$script"
	submit --array=1-$((2 * tenth)) --ib-check=strict -J strict "$script"
	submit --array=1-$tenth --no-requeue -J lone "$script"
	submit --array=1-$((jobs - 7 * tenth)) "$script"
	deadline=$((SECONDS + 300 + jobs))
	while [[ -n $(admin squeue -h -o %i) ]]; do
		((SECONDS < deadline))
		! is_due slurmctld 100 200 || restart slurmctld restart_controller
		! is_due slurmd 20 100 || restart slurmd restart_slurmd "n$((1 + RANDOM % 8))"
		! is_reconfigure_due || restart reconfigure admin scontrol reconfigure
		run -1 grep -E '[Hh]eld' < <(admin squeue -h -t pending -o '%i %r')
		resume_by_hand
		meddle
		sleep 0.2 # the pace of the faults
	done

	for node in "${FICKLE[@]}"; do mend_node "$node"; done
	all_back() { resume_by_hand && prints "" admin sinfo -h -R; }
	await all_back
	every_drain_had_a_fault
	no_rank_ran_on_a_drained_node
	(($(restarts_of slurmctld) && $(restarts_of slurmd) && $(count ': suspended job') && $(count ': held job') || jobs < 200))

	admin env SLURM_TIME_FORMAT=%s squeue -h -r -t all -O JobID,State,Name,StartTime,EndTime | awk '$1 > 1' >"$LAB/ends"
	prints "$jobs" wc -l <"$LAB/ends"
	no_script_started_twice
	judge_ends <"$LAB/ends"
	((excused <= MOST_EXCUSED * ($(restarts_of slurmctld) + $(restarts_of slurmd))))

	await prints 0 processes -x 'worker|prolog|slurmstepd|ib-check-wait'
	await no_more_descriptors_than "$before"
	run -1 grep -rlE -- '-> .*ib-check[/ ]' "$LAB/home"
	await prints "" stray_files

	echo "# $jobs jobs, $refused refused with a reason; $(count ': broke$') faults, $(count ': drained the node') drains," \
		"$(count ': requeued the job') moves; $(count ': suspended job') suspensions, $(count ': held job') holds;" \
		"$(restarts_of reconfigure) reconfigures; $(restarts_of slurmctld) restarts of slurmctld and $(restarts_of slurmd)" \
		"of slurmd, which cut off $excused jobs" >&3
}
