# Which jobs are moved, where to, and how their users learn why.
# shellcheck disable=SC2016,SC2034
load suite
load controller

refuse_updates() {
	put /etc/slurm/job_submit.lua 'function slurm_job_submit() return slurm.SUCCESS end' \
		'function slurm_job_modify() return slurm.ERROR end'
	admin sh -c 'echo JobSubmitPlugins=lua >>/etc/slurm/slurm.conf'
	restart_controller
}

@test "a node that stays in service ends no job that is not strict" {
	CONF=JobRequeue=0 start_cluster one-rail*3
	configure MaxDrained=0
	health n1 n2 n3
	set_port "$LAB/n1" mlx5_0:1 counters/link_downed=3
	set_port "$LAB/n2" mlx5_0:1 "rate=100 Gb/sec (1X NDR)"
	lose_link n3
	id=$(submit -N3 --ib-check=off 'srun --ib-check=auto true')
	await_state COMPLETED "$id"
	prints "n1:flap n2:narrow n3:down" xargs < <(sed -n 's/^ib-check: \(n.\): warning: ib\(:[a-z]*\) .*/\1\2/p' \
		"$LAB/home/$id.out" | sort)
	user srun -N3 true
	prints "" drained
}

@test "a link that flapped and works again costs no job its run, even where it drains the node" {
	CONF=JobRequeue=0 start_cluster one-rail*2
	health_after -600 n2
	bounce n2 2
	health_after -480 n2
	bounce n2 3
	id=$(submit -N2 'srun true')
	await_state COMPLETED "$id"
	prints n2 drained
	grep -q 'n2: warning: ib:flap' "$LAB/home/$id.out"
}

@test "a job that is ended for another node than its script's finds the reason in its output" {
	start_cluster one-rail narrow-link
	id=$(user sbatch --parsable --no-requeue -w n1,n2 --wrap 'echo started')
	await_state FAILED "$id"
	grep -qF "ib-check: n2: the job cannot run on this node: $NARROW" "$LAB/home/slurm-$id.out"
	run ! printed "slurm-$id" started
	prints "[ib-check: ended on n2: $NARROW]" admin_comment_of "$id"
}

@test "a JSON comment, or a long one, stays as it is, and the job still learns why it was moved" {
	start_cluster pcie-trained-down one-rail
	health n1
	json='{"run": [7]}' long=$(printf %01000d 0 | tr 0 x)
	with_json=$(submit --ib-check=strict --comment="$json" --hold true)
	with_long=$(submit --ib-check=strict --comment="$long" --hold true)
	admin scontrol update job="$with_json" admincomment='billed to physics'
	for id in "$with_json" "$with_long"; do
		await idle_nodes_are 2
		admin scontrol release "$id"
		await_state COMPLETED "$id"
		prints "ib-check: n2: this job was moved off n1: $WEAK_PCIE" output_of "$id"
	done
	prints "$json" job Comment "$with_json"
	prints "$long" job Comment "$with_long"
	prints "billed to physics [ib-check: moved off n1: $WEAK_PCIE]" admin_comment_of "$with_json"
}

@test "a job is moved though a job_submit plugin refuses every update, and not for ever" {
	start_cluster narrow-link pcie-trained-down*2
	refuse_updates
	await idle_nodes_are 3
	plain=$(submit hostname)
	await_state COMPLETED "$plain"
	prints 1 job RestartCnt "$plain"
	logged "job $plain: left no remark on the job"

	health n2 n3
	strict=$(submit --ib-check=strict hostname)
	await_state FAILED "$strict"
	prints 3 job RestartCnt "$strict"
	grep -qF "$WEAK_PCIE" "$LAB/home/$strict.out"
}

@test "a job that is suspended during its prolog is moved" {
	PROLOG=/etc/slurm/prolog CONF=$'PreemptMode=GANG\nSchedulerTimeSlice=600' start_cluster pcie-trained-down one-rail
	health n1
	before_prolog '[ $SLURM_JOB_ID$SLURMD_NODENAME != 2n1 ] || '"$(until_file suspended)"
	admin scontrol update partitionname=all oversubscribe=FORCE:2
	first=$(submit -N2 -n4 "touch started; $(until_file go)")
	await test -e "$LAB/home/started"
	id=$(submit --ib-check=strict -n2 -N1 hostname)
	await_state SUSPENDED "$id"
	touch "$LAB/home/suspended"
	await prints 1 job RestartCnt "$id"
	prints RUNNING job State "$first"
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	printed "$id" n2
}

@test "a scrontab job does not lose its turn to a requeue" {
	type -P scrontab || skip "this Slurm's package has no scrontab"
	CONF=ScronParameters=enable start_cluster narrow-link
	put "$LAB/home/table" "#SCRON -o $LAB/home/cron.out" '* * * * * echo ran'
	user scrontab table
	await printed cron ran
	grep -qF "warning: $NARROW" "$LAB/home/cron.out"
	prints n1 drained
}

@test "--no-requeue is never overridden, not even under ForceRequeueOnFail" {
	slurm_is_at_least 23.02 || skip "this Slurm has no ForceRequeueOnFail"
	FLAGS=Alloc,ForceRequeueOnFail start_cluster one-rail narrow-link one-rail
	id=$(submit -N2 --no-requeue true)
	await_state FAILED "$id"
	prints 0 job RestartCnt "$id"
}

@test "a script is launched before a reconfigure would take it for lost, and its booting node is not drained" {
	UPTIME=30 CONF=$'BatchStartTimeout=1\nMessageTimeout=8' start_cluster one-rail
	configure BootWait=3m
	set_port "$LAB/n1" mlx5_0:1 "state=2: INIT"
	id=$(submit --no-requeue "touch started; $(until_file go)")
	await test -e "$LAB/home/started"
	admin scontrol reconfigure
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	grep -q 'warning: ib:init' "$LAB/home/$id.out"
	prints "" drained
}

@test "a booting node is waited for longer than BatchStartTimeout, unless the script is to start on it" {
	UPTIME=30 CONF=$'BatchStartTimeout=1\nMessageTimeout=8' start_cluster one-rail*2
	configure BootWait=3m
	set_port "$LAB/n2" mlx5_0:1 "state=2: INIT"
	id=$(submit -N2 'srun grep -q ACTIVE /sys/class/infiniband/mlx5_0/ports/1/state')
	has_waited() { (($(admin ps -o etimes= -C prolog | sort -n | tail -n 1) + 0 > 9)); }
	await has_waited
	mend_link n2
	await_state COMPLETED "$id"
	prints 0 job RestartCnt "$id"
	prints "" drained
}

@test "only the run that follows a move is told of it" {
	start_cluster narrow-link one-rail
	id=$(submit '[ $SLURM_RESTART_COUNT = 2 ] || { scontrol requeue $SLURM_JOB_ID; exec sleep 60; }')
	await_state COMPLETED "$id"
	prints 2 job RestartCnt "$id"
	prints 1 grep -c 'this job was moved off n1' "$LAB/home/$id.out"
}

@test "with AdminComment=no a moved job's AdminComment stays empty, and another program's data stays as it is" {
	start_cluster pcie-trained-down one-rail
	health n1
	id=$(submit --ib-check=strict --hold true)
	admin scontrol update job="$id" admincomment=JS1:H4sIAAAA/+=
	admin scontrol release "$id"
	await_state COMPLETED "$id"
	prints JS1:H4sIAAAA/+= admin_comment_of "$id"

	configure AdminComment=no
	await idle_nodes_are 2
	id=$(submit --ib-check=strict true)
	await_state COMPLETED "$id"
	prints "" admin_comment_of "$id"
	printed "$id" "ib-check: n2: this job was moved off n1: $WEAK_PCIE"
}
