# No running work is thrown away, no cancelled job revived, and no job left held.
# shellcheck disable=SC2016,SC2034
load suite

# The script has started on n1 before n2's prolog finds its 1X SDR link.
running_script_is_spared() {
	PROLOG=/etc/slurm/prolog start_cluster one-rail narrow-link one-rail
	before_prolog "[ \$SLURMD_NODENAME = n1 ] || $(until_file started)"
	id=$(submit -N2 'touch started; srun echo wide ran || echo refused; srun -N1 -n1 -w n2 echo alone ran')
	await_state COMPLETED "$id"
	prints 0 job RestartCnt "$id"
	prints n2 drained
	printed "$id" refused
	printed "$id" "alone ran"
	grep -q "n2: this node is drained, and takes no multi-node step.*$NARROW" "$LAB/home/$id.out"
}

# The link narrows while the script runs, and another job's prolog finds it.
script_outlives_a_drain() {
	start_cluster one-rail*3
	id=$(submit -N2 "srun true; touch started; $(until_file go); srun true || echo refused")
	await test -e "$LAB/home/started"
	set_port "$LAB/n2" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)"
	user srun -w n2 true
	prints n2 drained
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints 0 job RestartCnt "$id"
	printed "$id" refused
}

@test "a running script is not requeued, without PrologFlags" {
	FLAGS='' running_script_is_spared
}

@test "a running script is not requeued when another job finds the fault" {
	script_outlives_a_drain
}

@test "with RunInJob a job is moved before its script starts" {
	slurm_is_at_least 24.05 || skip "this Slurm has no RunInJob"
	FLAGS=RunInJob start_cluster one-rail narrow-link one-rail
	id=$(submit -N2 'echo started')
	await_state COMPLETED "$id"
	prints 'n[1,3]' job NodeList "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
}

@test "a job that is cancelled during the prolog stays cancelled" {
	PROLOG=/etc/slurm/prolog start_cluster narrow-link one-rail
	before_prolog 'scancel $SLURM_JOB_ID'
	id=$(submit 'echo ran')
	await logged "job $id: left the job as it is"
	await_state CANCELLED "$id"
	prints 0 job RestartCnt "$id"
	prints n1 drained
}

@test "only the affected task of an array moves, even the one with the array's id" {
	CPUS=1 start_cluster one-rail*2 narrow-link
	id=$(submit --array=1-3 "$(until_file go)")
	await prints n3 drained
	await logged "job $id: requeued the job"
	touch "$LAB/home/go"
	await_state COMPLETED "$id"
	prints "1:0 2:0 3:1" xargs < <(admin squeue -h -r -t all -O ArrayTaskID::,RestartCnt: | tr -d ' ' | sort)
}

@test "the user's --exclude and comment survive a move" {
	start_cluster pcie-trained-down one-rail*2
	health n1
	id=$(submit --ib-check=strict -x n2 --comment='run [7]; "best"' hostname)
	await_state COMPLETED "$id"
	prints n3 job NodeList "$id"
	[[ $(admin scontrol show job "$id") == *"ExcNodeList=n"?(\[1-2\]|2,n1)* ]]
	prints "run [7]; \"best\" [ib-check: moved off n1: $WEAK_PCIE]" job Comment "$id"
}

@test "a batch job that asked for a drained node waits for it, unheld" {
	start_cluster narrow-link one-rail
	id=$(submit -w n1 hostname)
	await prints n1 drained
	await_state PENDING "$id"
	none_held
	mend_link n1 ibp66s0:1
	admin scontrol update node=n1 state=resume
	await_state COMPLETED "$id"
	printed "$id" n1
}

@test "a strict job that asks for a doubtful node by name ends at once with the reason" {
	start_cluster pcie-trained-down one-rail
	health n1
	id=$(submit --ib-check=strict -w n1 'echo ran')
	await_state FAILED "$id"
	prints 0 job RestartCnt "$id"
	grep -qF "$WEAK_PCIE" "$LAB/home/$id.out"
	prints "" drained
}

@test "a --no-requeue job ends non-zero with the reason, unless it has one node" {
	start_cluster narrow-link one-rail narrow-link*2
	first=$(submit --no-requeue -w 'n[1-2]' 'echo ran')
	await_state FAILED "$first"
	prints "ib-check: n1: the job cannot run on this node: $NARROW" grep -E 'ib-check|ran' "$LAB/home/$first.out"

	last=$(submit --no-requeue -w 'n[2-3]' 'echo ran')
	await_state FAILED "$last"
	prints "[ib-check: ended on n3: $NARROW]" job Comment "$last"
	run ! printed "$last" ran

	alone=$(submit --no-requeue -w n4 'echo ran')
	await_state COMPLETED "$alone"
	grep -qF "warning: $NARROW" "$LAB/home/$alone.out"
	prints "n1 n3 n4" drained
}

@test "multi-node srun and salloc jobs end non-zero with the reason; a single-node one runs, warned" {
	for FLAGS in Alloc ''; do
		stop_cluster
		start_cluster one-rail narrow-link*3
		run ! user srun -w n1,n2 sh -c 'touch $SLURMD_NODENAME.ran'
		[[ $output == *"n2: the job cannot run on this node: $NARROW"* ]]
		run ! user salloc -w n1,n3 srun sh -c 'touch $SLURMD_NODENAME.ran'
		[[ $output == *"n3: the job cannot run on this node: $NARROW"* ]]
		[[ ! -e $LAB/home/n2.ran && ! -e $LAB/home/n3.ran ]]
		run -0 user srun -w n4 hostname
		has n4
		[[ $output == *"warning: $NARROW"* ]]
		prints "n2 n3 n4" drained
	done
}

@test "--export=NONE loses neither the mode nor the steering" {
	start_cluster pcie-trained-down phantom-port*2
	health n1
	id=$(submit --export=NONE --ib-check=strict -N2 \
		'/usr/bin/srun -N1 -n1 -w n3 /usr/bin/printenv OMPI_MCA_btl_openib_if_exclude UCX_TLS; echo $UCX_TLS')
	await_state COMPLETED "$id"
	prints 'n[2-3]' job NodeList "$id"
	prints $'mlx4_0:2\n^tcp\n^tcp' grep -E '^(mlx|\^)' "$LAB/home/$id.out"
}

@test "a heterogeneous job is moved whole off a node of its first component" {
	start_cluster one-rail narrow-link one-rail*2
	admin scontrol update node='n[1-3]' AvailableFeatures=first ActiveFeatures=first
	id=$(user sbatch --parsable -o %j.out -N2 -Cfirst : -N1 -w n4 --wrap 'srun --het-group=0,1 hostname')
	await_heterogeneous COMPLETED "$id"
	prints n2 drained
	prints "n1 n3 n4" xargs < <(grep '^n' "$LAB/home/$id.out" | sort)
	none_held
}

@test "a heterogeneous job is moved whole off a node of a later component, which excludes it" {
	start_cluster one-rail pcie-trained-down one-rail
	health n2
	id=$(user sbatch --parsable -o %j.out --open-mode=append --ib-check=strict -w n1 : -N1 --wrap 'echo started; srun --het-group=1 hostname')
	await_heterogeneous COMPLETED "$id"
	prints $'started\nn3' grep -E '^(started|n)' "$LAB/home/$id.out"
	prints 1 job RestartCnt "$id"
	none_held
}
