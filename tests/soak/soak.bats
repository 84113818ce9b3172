# Many jobs, while ports fail and mend at random. SOAK_JOBS is how many, and SOAK_SEED chooses the faults.
# shellcheck disable=SC2016
load ../cluster/suite

SOUND=(eight-rails phantom-port nvlink-management-and-storage true-scale)
FICKLE=(n5 n6 n7 n8)

note() {
	echo "lab: node $1: $2" >>"$LAB/syslog"
}

# The note comes before the fault and after the cure, so the log never shows a faulty node as sound.
strike() {
	local node=${FICKLE[RANDOM % ${#FICKLE[@]}]}
	case $((RANDOM % 7)) in
	0) note "$node" broke && lose_link "$node" ;;
	1) note "$node" broke && set_port "$LAB/$node" mlx5_0:1 "state=2: INIT" ;;
	2) note "$node" broke && set_port "$LAB/$node" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)" ;;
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

# Fails if a node was drained that had been sound ever since it was last given back.
every_drain_had_a_fault() {
	awk 'match($0, /node n[0-9]+/) { node = substr($0, RSTART, RLENGTH) }
		/: broke$/ { broken[node] = cause[node] = 1 }
		/: mended$/ { broken[node] = 0 }
		/: resumed$|: undrained the node/ { cause[node] = broken[node] }
		/: drained the node/ && !cause[node] { print; bad = 1 }
		END { exit bad }' "$LAB/syslog"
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
	CPUS=3 CONF="HealthCheckProgram=$PROGRAMS/health"$'\nHealthCheckInterval=2\nMinJobAge=60000' \
		start_cluster "${SOUND[@]}" one-rail*4
	configure MaxDrained=3 ResumeAfter=1s
	user srun -N8 true
	before=$(descriptors)

	submit --array=1-$((jobs * 3 / 10)) -N2 "$script"
	submit --array=1-$((jobs * 2 / 10)) --ib-check=strict "$script"
	submit --array=1-$((jobs - jobs * 3 / 10 - jobs * 2 / 10)) "$script"
	deadline=$((SECONDS + 300 + jobs))
	while [[ -n $(admin squeue -h -o %i) ]]; do
		((SECONDS < deadline))
		none_held
		resume_by_hand
		strike
		sleep 0.2 # the pace of the faults
	done

	for node in "${FICKLE[@]}"; do mend_link "$node" && note "$node" mended; done
	all_back() { resume_by_hand && prints "" admin sinfo -h -R; }
	await all_back
	every_drain_had_a_fault
	drains=$(grep -c ': drained the node' "$LAB/syslog")

	# A job either completed, or was refused by the rules and told why. None was started twice.
	admin squeue -h -r -t all -O JobID,State | awk '$1 > 1' >"$LAB/ends"
	prints "$jobs" wc -l <"$LAB/ends"
	prints "" uniq -d <(sort "$LAB/home/started")
	while read -r id state; do
		if [[ $state == COMPLETED ]]; then
			grep -qx "$id" "$LAB/home/started"
		else
			[[ $state == FAILED ]]
			grep -qE 'ib-check: n[5-8]: .*(refuses|takes no|cannot run).*ib:(narrow|down|init)' "$LAB/home/$id.out"
		fi
	done <"$LAB/ends"

	await prints 0 admin pgrep -c -x 'worker|prolog|slurmstepd'
	await no_more_descriptors_than "$before"
	run -1 grep -rlE -- '-> .*ib-check[/ ]' "$LAB/home"
	stray_files() { find "$LAB"/n?/{run,state} -type f -printf '%f\n' |
		grep -vxE 'history|ledger|record|tickets\.1|(probe|drain)\.lock|slurm-conf|openmpi\.tune|ucx\.conf' || true; }
	await prints "" stray_files

	echo "# $jobs jobs, $(grep -c FAILED "$LAB/ends" || true) refused with a reason; $(grep -c ': broke$' "$LAB/syslog")" \
		"faults, $drains drains, $(grep -c ': requeued the job' "$LAB/syslog" || true) moves" >&3
}
