# ib-check job.
# shellcheck disable=SC2016
load suite

# bounce NODE: its link is lost and comes back, and the health check notices.
bounce() {
	local counter=$LAB/$1/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed
	set_port "$LAB/$1" mlx5_0:1 counters/link_downed=$(($(cat "$counter") + 1))
	health "$1"
}

# start_job [OPTION]...: prints the id of a job whose script has started, and ends at `finish`.
start_job() {
	local id
	id=$(submit "$@" "echo started; $(until_file end)")
	await printed "$id" started
	echo "$id"
}

finish() {
	touch "$LAB/home/end"
	await prints '' admin squeue -h
	rm "$LAB/home/end"
}

# silence NODE: its slurmd is stopped, or it would answer the controller's next ping.
silence() {
	admin pkill -STOP -F "/run/$1.pid"
	admin scontrol update "NodeName=$1" State=NoResp
}

is_forgotten() {
	! admin scontrol show job "$1" &>/dev/null
}

# await_accounted COUNT: until slurmdbd has that many runs in full. The controller sends new jobs every five seconds.
# A step that comes sooner leaves a record named "allocation", which knows of no array or component.
await_accounted() {
	await prints "$1" sql 'select count(*) from lab_job_table where time_start and job_name != "allocation"'
}

# answers STATUS ID ANSWER GAPS
answers() {
	run "-$1" user ib-check job "$2" --json
	gives "[\"$3\",\"${4:-}\"]" '[.answer, ([.gaps[] | .why + (" " + (.nodes // empty) // "")] | join(", "))]'
}

@test "job names a link that was lost under the job, and blames it on no job before, beside or after" {
	start_whole 'one-rail*3'
	health n1 n2 n3
	user srun -w n2 true
	health n2
	next_second
	hit=$(start_job -w 'n[1-2]' -J $'train\e[2J')
	beside=$(start_job -w n3)
	run -0 user ib-check job "$hit"
	[[ ${lines[0]} =~ ^"Job $hit (train\\x1b[2J): RUNNING since "[A-Za-z0-9\ :]+", on n[1-2]"$ ]]
	[[ ${lines[1]} == "Was it the network? No link events on its 2 nodes while it ran." ]]
	[[ ${lines[2]} == "Links are checked every 1h and"* ]]

	bounce n2
	run -1 user ib-check job "$hit"
	[[ ${lines[1]} =~ ^"  n2: mlx5_0:1 lost its link "(on .* )?"at about "[0-9]{2}:[0-9]{2}" while this job ran"$ ]]
	[[ ${lines[2]} == "Was it the network? It may well be: 1 link event while it ran." ]]
	finish
	answers 1 "$hit" some
	gives '[["n2","mlx5_0:1","loss",true]]' '[.events[] | [.node, .port, .kind, .certain]]'
	in_manual '., .runs[0], .events[0]'
	run -1 coloured "ib-check job $hit"
	[[ $output == *$'\e[1;31mn2\e[0m: '* ]]
	answers 0 1 none
	answers 0 "$beside" none

	# This loss is found by the job's own prolog. Inside a job, the id is known.
	set_port "$LAB/n1" mlx5_0:1 counters/link_downed=1
	run -0 user srun -w n1 ib-check job
	[[ $output == *"No link events on its 1 node"* ]]
}

@test "an event is dated from the very second of the check before it, wherever in a second either falls" {
	start_whole one-rail
	id=$(start_job)
	for tenths in '[01] [78]' '[67] [01]'; do
		await bash -c "[[ \$EPOCHREALTIME == *.${tenths% *}????? ]]"
		earliest=$EPOCHSECONDS
		health n1
		latest=$EPOCHSECONDS
		await bash -c "[[ \$EPOCHREALTIME == *.${tenths#* }????? ]]"
		bounce n1
		run -1 user ib-check job "$id" --json
		gives true "[.events[].after] | max | $earliest <= . and . <= $latest"
	done
}

@test "job says when an event may have fallen outside it, and gathers the nodes of a fabric event" {
	start_whole 'one-rail*4'
	id=$(start_job -N3 -w 'n[1-3]')
	next_second
	finish
	read -r start end < <(user ib-check job "$id" --json | jq -r '.runs[0] | "\(.start) \(.end)"')
	write_notes <<<"n1 loss own mlx5_0:1 1 $start $((end + 3600)) leaf-03 2 18"
	run -1 user ib-check job "$id"
	[[ ${lines[1]} == "  n1: mlx5_0:1 lost its link between "*" and "*", perhaps after this job ended (switch leaf-03 port 2)" ]]
	[[ ${lines[2]} == "Was it the network? Perhaps: 1 link event between two checks, "* ]]
	answers 1 "$id" maybe

	write_notes < <(for i in 1 2 3 4; do
		echo "n$i loss own mlx5_0:1 1 $start $end leaf-03 $i 5"
		echo "n$i job $id"
	done)
	run -1 user ib-check job "$id"
	[[ ${lines[1]} == "  n[1-3]: lost links while this job ran, in a fabric event (switch leaf-03: 4 of its 5 hosts lost "* ]]
	[[ ${lines[2]} == *"3 link events while it ran." ]]

	write_notes <<-END
		n1 warn $(ago 60) - $WEAK_PCIE
		n2 warn $((end + 1)) - $WEAK_PCIE
		n3 loss own mlx5_0:1 1 $((end + 1)) $((end + 2)) - 0 0
	END
	run -0 user ib-check job "$id"
	[[ ${lines[1]} == "  n1: has warned since "*": $WEAK_PCIE" && ${lines[2]} == *"while it ran, but see above." ]]

	write_notes <<<"n1 fail $(ago 60) - $WEAK_PCIE"
	run -1 user ib-check job "$id"
	[[ ${lines[2]} == *"Perhaps: it ran on a node that failed its check." ]]
}

@test "job tells no events from cannot tell, node by node" {
	start_cluster 'one-rail*5'
	health n{1..5}
	id=$(start_job -N5)
	run -0 user ib-check job "$id"
	[[ ${lines[-1]} == "Slurm runs no health check here, so "* ]]
	configure 'NodeName=n[1-2] Publish=no'
	admin scontrol update NodeName=n3 Comment='[ib-check 1 {ok,0,-,0,} 00000000]'
	write_notes <<-END
		n4 incomplete $EPOCHSECONDS
		n4 loss own mlx5_0:1 1 $(ago -10) $(ago -12) - 0 0
		n5 unknown $(ago 1) - ib:unreadable mlx5_0:1 cannot be read
	END
	finish
	answers 3 "$id" unknown 'unpublished n[1-2], unreadable n3, incomplete n4, unchecked n5'
	in_manual '.gaps[0]'
	run -3 user ib-check job "$id"
	[[ ${lines[1]} == "Was it the network? Cannot tell:" && ${lines[2]} == "  n[1-2]: ib-check.conf has Publish=no, "* ]]

	# Events that were dropped before the job began are not missed.
	write_notes <<-END
		n4 incomplete $(ago 60)
		n4 loss own mlx5_0:1 1 $(ago 50) $(ago 40) - 0 0
	END
	admin scontrol update NodeName=n5 Comment=
	silence n5
	answers 3 "$id" unknown 'unpublished n[1-2], unreadable n3, silent n5'
}

@test "job cannot tell if a node was rebooted before its next check, and can if that came first" {
	CONF=ReturnToService=0 start_cluster 'one-rail*2'
	health n1 n2
	unseen=$(start_job -w n1)
	seen=$(start_job -w n2)
	await eval "((EPOCHSECONDS > $EPOCHSECONDS))"
	finish
	health n2
	silence n1
	run -3 user faketime -f +3h ib-check job "$unseen"
	[[ $output == *"n1: the node is down, off or does not respond"* ]]
	admin pkill -CONT -F /run/n1.pid
	admin scontrol update NodeName=n1 State=DOWN Reason=reboot
	answers 3 "$unseen" unknown 'silent n1'
	admin scontrol update NodeName=n1 State=RESUME
	tee "$LAB"/n{1,2}/boot_id </proc/sys/kernel/random/uuid
	health n1 n2
	answers 3 "$unseen" unknown 'rebooted n1'
	answers 0 "$seen" none
}

@test "job without accounting says what the controller cannot know, and what PrivateData hides" {
	CONF=MinJobAge=1000 start_whole 'one-rail*2'
	waiting=$(submit --hold true)
	run -0 user ib-check job "$waiting"
	[[ $output == "Was it the network? No: job $waiting has not run." ]]
	admin scancel "$waiting"
	answers 0 "$waiting" none
	run -3 user ib-check job 999
	[[ ${lines[1]} == "  the controller has no such job; it forgets jobs 16m after their end, and this cluster keeps no accounting" ]]
	for id in abc 0 1.0 1_ _1 1+x 1_2+3 4294967294 -- ' 1'; do
		run -3 user ib-check job -- "$id"
		[[ $output == "ib-check: expected a job's id, such as 123, 123_4 or 123+1, not \"$id\"" ]]
	done
	run -3 user ib-check job
	[[ $output == *"needs a job's id"* ]]

	requeued=$(start_job -w n1)
	admin scontrol requeuehold "$requeued"
	answers 3 "$requeued" unknown earlier-runs

	# What the job was told outlasts the notes.
	health n2
	hit=$(start_job -w n2)
	bounce n2
	roots=$(admin sbatch --parsable -o /dev/null --wrap true)
	restart_controller PrivateData=nodes,jobs
	answers 1 "$hit" some no-notes
	[[ $(jq -r '.told[].message' <<<"$output") == "n2: mlx5_0:1 lost its link "*"at about "* ]]
	run -3 user ib-check job "$roots"
	[[ $output == *"no such job that you may see (PrivateData=jobs)"* ]]
	stop_controller
	run -3 user ib-check job "$hit"
	[[ $output == *"ib-check: cannot ask the controller"* ]]
}

@test "job cannot tell where Slurm runs no check at all" {
	start_cluster one-rail
	user srun true
	admin sed -i '/^Prolog/d' /etc/slurm/slurm.conf
	restart_controller
	answers 3 1 unknown 'not-enabled, no-stamp n1'
}

@test "job follows arrays, heterogeneous and requeued jobs from the controller into slurmdbd" {
	CPUS=4 CREDENTIAL=2 start_whole 'one-rail*4'
	start_accounting AccountingStoreFlags=job_comment
	health n1 n2 n3 n4
	put "$LAB/home/wait" '#!/bin/sh' 'touch started.$SLURM_JOB_ID' "$(until_file end)"
	het=$(user sbatch --parsable -o /dev/null -w n1 : -w n2 wait)
	requeued=$(start_job -w n3)
	array=$(user sbatch --parsable -o /dev/null --array=1-2 -w n4 wait)
	await prints 3 bash -c "ls $LAB/home/started.* | wc -l"
	bounce n2
	bounce n3
	bounce n4
	await_accounted 5
	next_second
	admin scontrol requeue "$requeued"
	await prints PENDING job State "$requeued"
	admin scontrol update JobId="$requeued" ReqNodeList=n1 StartTime=now
	await_state RUNNING "$requeued"

	check_all() {
		answers 1 "$het" some
		gives "[[\"$het+0\",\"$het+1\"],[\"$het+1\"]]" '[[.runs[].job], [.events[].job]]'
		answers 0 "$het+0" none
		answers 1 "$((het + 1))" some
		answers 1 "$requeued" some
		gives '[["n3","n1"],"REQUEUED",["n3"]]' '[[.runs[].nodes], .runs[0].state, [.events[].node]]'
		answers 1 "${array}_2" some
		gives "[\"${array}_2\"]" '[.runs[].job]'
		answers 3 "${array}_3" unknown no-job
		run -1 user ib-check job "$array"
		[[ $output == *"while ${array}_1 ran"*"while ${array}_2 ran"*": 1 link event while it ran." ]]
	}
	await_accounted 6
	check_all
	finish
	await prints 0 sql 'select count(*) from lab_job_table where not time_end'
	stop_daemon /run/ctld.pid 6817
	admin sh -c 'rm /run/ctld/job_state*'
	start_controller
	is_forgotten "$het"
	check_all

	# An earlier job with the same id is left out. Past the notes' week, only the AdminComment is left.
	sql "set sql_mode = '';
		insert into lab_job_table (id_job, job_name, nodelist, state, time_submit, time_start, time_end, time_eligible)
		values ($requeued, 'older', 'n4', 3, $(ago 90000), $(ago 90000), $(ago 80000), 1),
		(900, 'old', 'n[4-5]', 5, $(ago 11000), $(ago 11000), $(ago 10900), 1)"
	answers 1 "$requeued" some
	answers 3 900 unknown 'too-old, node-gone n5, later-stamp n4'
	admin scontrol update NodeName=n2 Comment=
	answers 1 "$het" some 'no-stamp n2'
	gives '[0,1]' '[.events, .told | length]'
	stop_slurmdbd
	run -3 user ib-check job 900
	[[ $output == *"cannot reach slurmdbd"* ]]
}

@test "inside a job, job with no id means this run, and not an earlier one or another task" {
	CPUS=1 start_whole 'one-rail*2'
	health n1 n2
	user sbatch -Q --array=1-2 -o %a.out --open-mode=append --wrap 'touch up.$SLURMD_NODENAME; '"$(until_file end)"'
		ib-check job >/dev/null; echo "run ${SLURM_RESTART_COUNT:-0}: $?"
		[ $SLURM_ARRAY_TASK_ID$SLURM_RESTART_COUNT != 1 ] || { scontrol requeue $SLURM_JOB_ID; exec sleep 60; }'
	await test -e "$LAB/home/up.n1" -a -e "$LAB/home/up.n2"
	bounce n1
	finish
	prints $'run 0: 1\nrun 1: 0' grep ^run "$LAB/home/1.out"
	prints 'run 0: 0' grep ^run "$LAB/home/2.out"
}

@test "job cannot tell for a node whose note has no fresh stamp" {
	start_whole 'one-rail*2'
	health n1 n2
	id=$(start_job -N2)
	answers 0 "$id" none
	admin scontrol update NodeName=n2 Comment=
	answers 3 "$id" unknown 'no-stamp n2'
	admin scontrol update NodeName=n2 Comment='{"pod": 1}'
	answers 3 "$id" unknown 'no-place n2'
}

@test "job cannot tell for a time before the node's first stamp, or after a node has failed" {
	CONF=ReturnToService=0 start_whole 'one-rail*2'
	health n1 n2
	early=$(start_job -w n1)
	failed=$(start_job --no-requeue -w n2)
	admin scontrol update NodeName=n2 State=DOWN Reason=crashed
	await_state NODE_FAIL "$failed"
	run -3 user ib-check job "$failed"
	[[ $output == *"a node failed under it"* ]]
	run -3 user ib-check status n2
	[[ $output == *"as they are down or do not respond"* ]]

	next_second
	admin scontrol update NodeName=n1 Comment=
	renew_stamp() { configure Typo=1 && health n1 && configure '' && health n1; }
	renew_stamp
	answers 3 "$early" unknown 'later-stamp n1'
	late=$(start_job -w n1)
	next_second
	renew_stamp
	answers 0 "$late" none
}

@test "a job is told of a rail that narrows under it, and job still knows after the repair" {
	start_whole eight-rails
	configure Action=observe
	health n1
	id=$(start_job)
	set_port "$LAB/n1" mlx5_5:1 "rate=100 Gb/sec (1X NDR)"
	health n1
	await grep -q 'ib-check: n1: mlx5_5:1 fell from 400 Gb/s to 100 Gb/s .*[0-9] while this job ran' "$LAB/home/$id.out"
	finish
	mend_link n1 mlx5_5:1
	health n1
	answers 1 "$id" some
	gives '["mlx5_5:1"]' '[.events[].port]'
}

@test "job cannot tell if a node has not read its port since the job" {
	start_whole one-rail
	health n1
	next_second
	id=$(start_job)
	set_port "$LAB/n1" mlx5_0:1 state=garbage counters/link_downed=1
	finish
	next_second
	health n1
	answers 3 "$id" unknown 'unchecked n1'
}

@test "job does not blame a node that only warned during the job, and fails now" {
	start_whole one-rail
	configure Firmware=28.99.1
	health n1
	next_second
	id=$(start_job)
	finish
	next_second
	configure 'Firmware=28.99.1 Fail=firmware'
	health n1; health n1
	prints n1 drained
	answers 0 "$id" none
}
