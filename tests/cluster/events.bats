# Link events: the log, the job's output and AdminComment, and the note in the node's comment.
# shellcheck disable=SC2016,SC2034
load suite

LOST='ib-check: n2: mlx5_0:1 lost its link *at about ??:?? while this job ran'

comment_of() {
	admin sinfo -h -n "$1" -O Comment:3000 | sed 's/ *$//'
}

times_told() {
	grep -c 'lost its link' "$LAB/home/$1.out" || true
}

is_there() {
	test -e "$LAB/home/$1"
}

# A step that fails on n2 once the test says so, and that srun then kills on n1.
crashing_step() {
	put /etc/crash '#!/bin/sh' 'touch "$(hostname).up"' "$(until_file crash)" '[ "$(hostname)" = n2 ] || sleep 60' 'exit 1'
	admin chmod +x /etc/crash
}

@test "a loss is logged once with its jobs, told once to each, and published" {
	start_cluster one-rail*2
	user srun -N2 true
	between=$(submit -N2 "touch between; $(until_file end)")
	await is_there between
	other=$(submit -w n2 --ib-check=off "touch other; $(until_file end)")
	await is_there other
	admin scontrol update job="$between" admincomment='kept by the site'
	bounce n2
	health n1 n2; health n1 n2
	await prints 1 times_told "$between"
	touch "$LAB/home/end"
	await_state COMPLETED "$between"
	# shellcheck disable=SC2053
	[[ $(output_of "$between") == *$LOST && $(admin_comment_of "$between") == 'kept by the site '*$LOST* ]]
	prints "" output_of "$other"
	prints 1 grep -c "link event" "$LAB/syslog"
	logged "node n2: link event: mlx5_0:1 lost its link (on .* )?at about ..:..; on the node: jobs $other,$between\$"
	[[ $(comment_of n2) == '[ib-check '*'{link,mlx5_0:1,'*'{loss,own,1,'* && $(comment_of n1) != *loss* ]]
	prints "" drained
}

@test "a step that crashes is explained in its job's output and AdminComment, with no health check" {
	start_cluster one-rail*2
	crashing_step
	id=$(submit -N2 'srun -K /etc/crash')
	await is_there n1.up; await is_there n2.up
	bounce n2
	touch "$LAB/home/crash"
	await_state FAILED "$id"
	# shellcheck disable=SC2053
	[[ $(output_of "$id") == *$LOST* && $(admin_comment_of "$id") == *$LOST* ]]
	prints 1 times_told "$id"
	logged "link event: mlx5_0:1 lost its link .*; on the node: job $id\$"
}

@test "so is a job that has no script, on its terminal" {
	start_cluster one-rail*2
	crashing_step
	user srun -N2 -K /etc/crash >"$LAB/home/1.out" 2>&1 3>&- &
	await is_there n1.up; await is_there n2.up
	bounce n2
	touch "$LAB/home/crash"
	wait $! && false
	# shellcheck disable=SC2053
	[[ $(output_of 1) == *$LOST* && $(admin_comment_of 1) == *$LOST* ]]
	prints 1 times_told 1
}

@test "a job that hangs and is cancelled is told as its script ends" {
	start_cluster one-rail*2
	id=$(submit -w n2 'touch up; sleep 600')
	await is_there up
	bounce n2
	user scancel "$id"
	await prints 1 times_told "$id"
}

@test "a step that succeeds checks nothing, and one that fails on a sound node calls nobody" {
	start_cluster one-rail
	user srun true
	before=$(controller_calls)
	run -1 user srun false
	[[ $output != *ib-check* ]]
	prints "$before" controller_calls
	user srun sh -c "touch up; $(until_file end)" 3>&- &
	await is_there up
	bounce n1
	touch "$LAB/home/end"
	wait $!
	prints "" cat "$LAB/syslog"
}

@test "a loss that a job's own prolog finds is not that job's, and the next job start makes no call" {
	start_cluster one-rail
	health n1
	bounce n1
	run -1 user srun false
	[[ $output != *ib-check* ]]
	logged "link event: mlx5_0:1 lost its link .*; no job was on the node"
	before=$(controller_calls)
	user srun true
	health n1
	prints "$before" controller_calls
}

@test "exhausted retries, a burst of errors and new firmware are each logged once" {
	start_cluster one-rail
	mkdir -p "$LAB/n1/sys/class/infiniband/mlx5_0/ports/1/hw_counters"
	set_port "$LAB/n1" mlx5_0:1 hw_counters/req_transport_retries_exceeded=4
	health n1
	set_port "$LAB/n1" mlx5_0:1 hw_counters/req_transport_retries_exceeded=6 counters/port_rcv_errors=5000
	echo 28.43.1014 >"$LAB/n1/sys/class/infiniband/mlx5_0/fw_ver"
	health n1; health n1
	prints 3 grep -c "link event" "$LAB/syslog"
	logged "mlx5_0:1 ran out of transport retries 2 times"
	logged "mlx5_0:1 had a burst of 5000 "
	logged "mlx5_0 got firmware 28.43.1014"
	[[ $(comment_of n1) == *'{firmware,'*'{errors,'*'{retries,'* ]]
}

@test "another tool's comment is kept, a note is written only when it changes, and Publish=no takes it away" {
	start_cluster one-rail
	admin scontrol update node=n1 comment='rack 7, {"a": [1]}'
	health n1
	set_port "$LAB/n1" mlx5_0:1 "rate=200 Gb/sec (4X HDR)"
	health n1
	[[ $(comment_of n1) == 'rack 7, {"a": [1]} [ib-check '*'{finding,warn,slow,'* ]]
	before=$(calls_of UPDATE_NODE)
	health n1
	prints "$before" calls_of UPDATE_NODE
	mend_link n1
	health n1
	[[ $(comment_of n1) == 'rack 7, {"a": [1]} [ib-check '* && $(comment_of n1) != *finding* ]]

	bounce n1
	health n1
	[[ $(comment_of n1) == *loss* ]]
	configure Publish=no
	bounce n1 2
	health n1
	prints 'rack 7, {"a": [1]}' comment_of n1
	prints 2 grep -c "link event: .* lost its link" "$LAB/syslog"
}

@test "with the controller away an event is logged, and then waits to be told and published" {
	CONF=MessageTimeout=2 start_cluster one-rail*2
	id=$(submit -w n2 "touch up; $(until_file end)")
	await is_there up
	controller=$(admin cat /run/ctld.pid)
	admin kill -STOP "$controller"
	bounce n2
	health n2
	admin kill -CONT "$controller"
	logged "link event: mlx5_0:1 lost its link .*; perhaps on the node: job $id\$"
	health n2
	await prints 1 times_told "$id"
	[[ $(comment_of n2) == *loss* ]]
	prints 1 grep -c "link event" "$LAB/syslog"
}

@test "a node that boots from a fresh image keeps its published events, and takes back its old finding" {
	UPTIME=1200 start_cluster one-rail
	configure Action=observe
	health n1
	lose_link n1
	health n1
	[[ $(comment_of n1) == *'{finding,fail,'*'{loss,'* ]]
	rm -r "$LAB"/n1/{state,run}/*
	mend_link n1
	health n1
	[[ $(comment_of n1) == *'{loss,'* && $(comment_of n1) != *finding* ]]
}

@test "a job that starts during a burst of errors is told of it, once" {
	start_cluster one-rail
	configure Action=observe
	burst() { set_port "$LAB/n1" mlx5_0:1 "counters/port_rcv_errors=$1" && health n1; }
	health n1
	burst 5000
	set_port "$LAB/n1" mlx5_0:1 counters/port_rcv_errors=10000
	id=$(submit "touch up; $(until_file end)")
	await is_there up
	for count in 15000 20000 25000; do burst "$count"; done
	await grep -q 'had a burst of' "$LAB/home/$id.out"
	touch "$LAB/home/end"
	await_state COMPLETED "$id"
	prints 1 grep -c 'had a burst of' "$LAB/home/$id.out"
	prints 1 grep -c "link event" "$LAB/syslog"
}

@test "with AdminComment=no a job is told in its output alone" {
	start_cluster one-rail
	configure AdminComment=no
	id=$(submit "touch up; $(until_file end)")
	await is_there up
	bounce n1
	health n1
	await prints 1 times_told "$id"
	prints "" admin_comment_of "$id"
}
