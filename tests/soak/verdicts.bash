# shellcheck shell=bash
# What the soak's logs must show. The lab, the prologs, the ranks and ib-check all write to the one system log.

# For each restart: one scheduling pass can start a job on every processor.
export MOST_EXCUSED=24

count() {
	grep -ac "$1" "$LAB/syslog" || true
}

# read_log PROGRAM: runs it under awk, with `node`, `job` and `drained[node]` set. It prints what is wrong.
read_log() {
	! awk 'match($0, /node n[0-9]+/) { node = substr($0, RSTART, RLENGTH) }
		{ job = match($0, /, job [0-9]+/) ? substr($0, RSTART + 6, RLENGTH - 6) : "" }
		/: drained the node/ { drained[node] = NR }
		/: resumed$|: undrained the node/ { drained[node] = 0 }
		'"$1" "$LAB/syslog" 2>&1 | grep .
}

every_drain_had_a_fault() {
	read_log '/: broke$/ { broken[node] = cause[node] = 1 }
		/: mended$/ { broken[node] = 0 }
		/: resumed$|: undrained the node/ { cause[node] = broken[node] }
		/: drained the node/ && !cause[node]'
}

# That is, one that was faulty all through the job's prolog, and was drained before that prolog or by it.
# A job of one node that may not be requeued does run there. A refused step checks again, and runs if the node has mended.
no_rank_ran_on_a_drained_node() {
	read_log '/: is faulty$/ && !faulty[node] { faulty[node] = NR }
		/: will refuse/ { refusing[node] = refusing[node] " " job }
		/: is being mended$/ { faulty[node] = 0; split(refusing[node], jobs); for (i in jobs) barred[node, jobs[i]] = 0 }
		/: drained the node/ { drainer[node] = job }
		/: prolog began$/ { began[node, job] = NR }
		/: prolog ended$/ { barred[node, job] = faulty[node] && faulty[node] < began[node, job] && drained[node] &&
			(drained[node] < began[node, job] || drainer[node] == job) }
		/: ran a rank of/ && !/of lone$/ && barred[node, job]'
}

# A hold erases Slurm's word that prologs are running, so such a job may be moved after its first line.
no_script_started_twice() {
	local id
	for id in $(sort "$LAB/home/started" | uniq -d); do
		logged "held job $id$" || { history_of "$id" && false; } || return
	done
}

history_of() {
	grep -ahE "(ob |JobId=|\()$1\b" "$LAB"/{syslog,ctld.log,n?/log}
	cat "$LAB/home/$1.out" || true
	awk '{ print $1, strftime("%T", $2), strftime("%T", $3) }' "$LAB/restarts"
}

# met_restart START END: whether a daemon was restarted or reconfigured during a run.
met_restart() {
	awk -v start="$1" -v end="$2" '$2 <= end && $3 >= start { found = 1 } END { exit !found }' "$LAB/restarts"
}

# A controller that stops drops the calls in flight, so a script's srun fails. It also drops the launches that it has
# yet to send, which ends a job with --no-requeue. A slurmd that stops does the same, and so does a reconfigure, even
# on 22.05, where it restarts no daemon. Beside a suspension, a slurmd can take a minute to stop, which is longer than
# srun tries to connect and than the lab's credentials last. All that is so without ib-check.
was_cut_off() {
	local id=$1 cut='Connection re(set|fused)|Transport endpoint is not connected|Zero Bytes|missing socket error'
	cut+='|Communication connection failure|Job credential expired'
	met_restart "$3" "$4" || return
	case $2 in
	FAILED) grep -qsE "^srun: error: (Unable to (confirm allocation|create step)|Task launch for).*($cut)" "$LAB/home/$id.out" ;;
	NODE_FAIL) ! grep -qa "Launching batch job $id " "$LAB"/n?/log ;;
	*) false ;;
	esac
}

# A job that is not strict is refused only for a drained node. It has --no-requeue, or met 1X SDR under way.
was_refused_with_a_reason() {
	local id=$1 name=$2
	{ cat "$LAB/home/$id.out" 2>/dev/null; admin scontrol show job "$id"; } | grep -qE 'ib-check: .*ib:(narrow|down|init)' || return
	[[ $name != strict ]] || return 0
	[[ $name == fixed ]] || grep -q 'takes no multi-node step.*1X SDR' "$LAB/home/$id.out" || return
	# Ending a job takes its prolog a second or more, in which the node may be mended and resumed.
	read_log "job == $id"' && /: prolog began$/ { was_drained[node] = drained[node] }
		/: drained the node/ { was_drained[node] = 1 }
		'"job == $id"' && (/: (ended the job|will refuse)/ && was_drained[node] || /: refused step/ && drained[node]) { found = 1 }
		END { if (!found) print "no node was drained" }'
}

# Reads each job's id, state, name, start and end, and counts those that were `refused` or are `excused`.
judge_ends() {
	local id state name start end
	refused=0 excused=0
	while read -r id state name start end; do
		if [[ $state == COMPLETED ]] && logged "job $id: ran a rank"; then
			continue
		elif was_cut_off "$id" "$state" "$start" "$end"; then
			excused=$((excused + 1))
		elif [[ $state == FAILED ]] && was_refused_with_a_reason "$id" "$name"; then
			refused=$((refused + 1))
		else
			echo "job $id, $name, is $state" && history_of "$id"
			return 1
		fi
	done
}

stray_files() {
	find "$LAB"/n?/{run,state} -type f -printf '%P\n' | grep -vxE -e 'history|record|jobs|slurm-conf|nodes-[0-9.]+' \
		-e '[a-z]+\.lock|(traffic|draining|telling)\.n[0-9]|job/([0-9]+|\.cleaned)|loans-reviewed' \
		-e 'openmpi\.tune|ucx/ucx\.conf|nccl\.conf' || true
}
