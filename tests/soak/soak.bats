# Many jobs, while ports fail and mend at random and the controller is restarted and reconfigured.
# SOAK_JOBS is how many, and SOAK_SEED chooses the faults.
# shellcheck disable=SC2016
load ../cluster/suite
load ../cluster/controller

SOUND=(eight-rails phantom-port nvlink-management-and-storage true-scale)
FICKLE=(n5 n6 n7 n8)

note() {
	echo "lab: node $1: $2" >>"$LAB/syslog"
}

# A subnet manager takes over: for a moment every port is INIT, also those of the sound nodes, which must ride it out.
blink() {
	local port ports=()
	for port in "$LAB"/n?/sys/class/infiniband/*/ports/*; do
		[[ $(<"$port/link_layer") != InfiniBand || $(<"$port/state") != *ACTIVE ]] || ports+=("$port")
	done
	note all blinked
	for port in "${ports[@]}"; do echo "2: INIT" >"$port/blink" && echo "4: ACTIVE" >"$port/was"; done
	for port in "${ports[@]}"; do mv -T "$port/blink" "$port/state"; done
	sleep 0.5 # the length of the fault
	for port in "${ports[@]}"; do mv -T "$port/was" "$port/state"; done
}

# The note comes before the fault and after the cure, so the log never shows a faulty node as sound.
strike() {
	local node=${FICKLE[RANDOM % ${#FICKLE[@]}]} each
	case $((RANDOM % 60)) in
	[0-7]) note "$node" broke && lose_link "$node" ;;
	[89] | 1[0-5]) note "$node" broke && set_port "$LAB/$node" mlx5_0:1 "state=2: INIT" ;;
	1[6-9] | 2[0-3]) note "$node" broke && set_port "$LAB/$node" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)" ;;
	24) blink ;;
	25) for each in "${FICKLE[@]}"; do note "$each" broke && lose_link "$each"; done ;;
	*) mend_link "$node" && note "$node" mended ;;
	esac
	# Meanwhile a sound node's counters wander and are cleared.
	set_port "$LAB/n1" mlx5_1:1 counters/port_rcv_errors=$((RANDOM % 50))
}

# What an admin does about a node's third drain in a day.
resume_by_hand() {
	local node
	for node in $(admin sinfo -h -N -t drain -o '%N %E' | awk '/resume by hand/ { print $1 }'); do
		[[ $(grep -a "^lab: node $node: \(broke\|mended\)" "$LAB/syslog" | tail -n 1) == *mended ]] || continue
		admin scontrol update node="$node" state=resume && note "$node" resumed
	done
}

# Until then, Slurm answers a resume with an error.
all_registered() {
	[[ $(admin scontrol show nodes) != *State=UNKNOWN* ]]
}

# Fails if a node was drained that had been sound ever since it was last given back.
every_drain_had_a_fault() {
	awk 'match($0, /node n[0-9]+/) { node = substr($0, RSTART, RLENGTH) }
		/: broke$/ { broken[node] = cause[node] = 1 }
		/: mended$/ { broken[node] = 0 }
		/: resumed$|: undrained the node/ { cause[node] = broken[node] }
		/: drained the node/ && !cause[node] { print; bad = 1 }
		END { exit bad }' "$LAB/syslog"
}

# Whether one of the job's nodes was drained by us when its prolog saw to it.
had_a_drained_node() {
	awk -v job="$1" 'match($0, /node n[0-9]+/) { node = substr($0, RSTART, RLENGTH) }
		/: drained the node/ { drained[node] = 1 }
		/: resumed$|: undrained the node/ { drained[node] = 0 }
		$0 ~ "job " job ": (ended|will refuse|refused step|told the job)" && drained[node] { found = 1 }
		END { exit !found }' "$LAB/syslog" && return
	grep -a "job $1:" "$LAB/syslog"
	return 1
}

# A script that has started is not moved, and its multi-node step must not cross such a link.
met_1x_sdr_under_way() {
	grep -qx "$1" "$LAB/home/started" && grep -q 'takes no multi-node step.*1X SDR' "$LAB/home/$1.out"
}

# A controller that stops drops the calls in flight, and a script's srun then fails, with or without ib-check.
had_its_srun_cut_off() {
	local cut='Connection reset by peer|Transport endpoint is not connected|Zero Bytes|Unexpected missing socket error'
	grep -qsE "^srun: error: Unable to (confirm allocation|create step) for job $1: ($cut)" "$LAB/home/$1.out"
}

# It also drops the launches that it has yet to send. Slurm requeues such a job, unless it has --no-requeue.
had_its_launch_cut_off() {
	grep -qaE "Batch JobId=[0-9_]+\($1\) missing from batch node" "$LAB/ctld.log" &&
		! grep -qa "Launching batch job $1 " "$LAB"/n?/log
}

descriptors() {
	local node
	for node in n{1..8}; do admin sh -c 'ls "/proc/$(cat "/run/$0.pid")/fd" | wc -l' "$node"; done | xargs
}

no_more_descriptors_than() {
	paste <(xargs -n1 <<<"$1") <(descriptors | xargs -n1) | awk '$2 > $1 { exit 1 }'
}

@test "no sound node is drained, no job is lost or held, and nothing leaks" {
	local jobs=${SOAK_JOBS:-300} script='echo $SLURM_JOB_ID >>started; srun ls -l /proc/self/fd'
	RANDOM=${SOAK_SEED:-1}

	# An srun that a restarted controller turns away waits for SlurmctldTimeout, but at least a minute.
	CONF="HealthCheckProgram=$PROGRAMS/health"$'\nHealthCheckInterval=2\nMinJobAge=60000\nSlurmctldTimeout=60' \
		CPUS=3 start_cluster "${SOUND[@]}" one-rail*4
	configure MaxDrained=3 ResumeAfter=1s
	user srun -N8 true
	before=$(descriptors)

	tenth=$((jobs / 10)) restarts=0 reconfigures=0 restarted=0 cut_off=0 unlaunched=0
	install -m 666 /dev/null "$LAB/home/started"
	submit --array=1-$((2 * tenth)) -N2 "$script"
	submit --array=1-$((2 * tenth)) -N2 --no-requeue -J fixed "$script"
	submit --array=1-$((2 * tenth)) --ib-check=strict -J strict "$script"
	submit --array=1-$tenth --no-requeue "$script"
	submit --array=1-$((jobs - 7 * tenth)) "$script"
	deadline=$((SECONDS + 300 + jobs))
	while [[ -n $(admin squeue -h -o %i) ]]; do
		((SECONDS < deadline))
		if (($(wc -l <"$LAB/home/started") > 100 + 200 * restarts && EPOCHSECONDS > restarted + 5)); then
			restarts=$((restarts + 1)) restarted=$EPOCHSECONDS
			restart_controller
			await all_registered
		fi
		# Also while no job starts, since Slurm looks for a lost launch only when a node registers.
		if (($(wc -l <"$LAB/home/started") > 30 + 50 * reconfigures && EPOCHSECONDS > restarted + 5 ||
			restarts > 0 && EPOCHSECONDS > restarted + 25)); then
			reconfigures=$((reconfigures + 1)) restarted=$EPOCHSECONDS
			admin scontrol reconfigure
			await all_registered
		fi
		none_held
		resume_by_hand
		strike
		sleep 0.2 # the pace of the faults
	done

	for node in "${FICKLE[@]}"; do mend_link "$node" && note "$node" mended; done
	all_back() { resume_by_hand && prints "" admin sinfo -h -R; }
	await all_back
	every_drain_had_a_fault
	((restarts > 0 && reconfigures > 0 || jobs < 200))
	drains=$(grep -c ': drained the node' "$LAB/syslog")

	# A job completed, unless it was strict or could not be moved off a drained node, and then it was told why.
	# None was started twice.
	admin squeue -h -r -t all -O JobID,State,Name | awk '$1 > 1' >"$LAB/ends"
	prints "$jobs" wc -l <"$LAB/ends"
	prints "" uniq -d <(sort "$LAB/home/started")
	while read -r id state name; do
		if [[ $state == COMPLETED ]]; then
			grep -qx "$id" "$LAB/home/started"
		elif [[ $state == FAILED ]] && had_its_srun_cut_off "$id"; then
			cut_off=$((cut_off + 1))
		elif [[ $state == NODE_FAIL ]] && had_its_launch_cut_off "$id"; then
			unlaunched=$((unlaunched + 1))
		else
			[[ $state == FAILED ]] || { grep -aE "(job |JobId=)$id\b" "$LAB"/{syslog,ctld.log}; false; }
			[[ $name == strict || $name == fixed ]] || met_1x_sdr_under_way "$id" || { cat "$LAB/home/$id.out"; false; }
			[[ $name == strict ]] || had_a_drained_node "$id"
			{ cat "$LAB/home/$id.out" || admin scontrol show job "$id"; } | grep -qE 'ib-check: .*ib:(narrow|down|init)'
		fi
	done <"$LAB/ends"

	await prints 0 processes -x 'worker|prolog|slurmstepd'
	await no_more_descriptors_than "$before"
	run -1 grep -rlE -- '-> .*ib-check[/ ]' "$LAB/home"
	stray_files() { find "$LAB"/n?/{run,state} -type f -printf '%f\n' |
		grep -vxE 'history|record|jobs|tickets\.1|nodes-[0-9.]+|[a-z]+\.lock|traffic\.n[0-9]|slurm-conf|openmpi\.tune|ucx\.conf' || true; }
	await prints "" stray_files

	echo "# $jobs jobs, $(($(grep -c FAILED "$LAB/ends" || true) - cut_off)) refused with a reason; $(grep -c ': broke$' "$LAB/syslog")" \
		"faults, $drains drains, $(grep -c ': requeued the job' "$LAB/syslog" || true) moves;" \
		"$restarts controller restarts, $reconfigures reconfigures, which cut off $cut_off sruns and $unlaunched launches" >&3
}
