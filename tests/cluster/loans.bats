# An exclusion is a loan: it ends with the repair, or when Slurm cannot place the job.
# shellcheck disable=SC2016,SC2034
load suite
load controller

# keep_busy NODES: until the file "go".
keep_busy() {
	await_state RUNNING "$(submit -w "$1" --exclusive "$(until_file go)")"
}

@test "a strict job runs wherever Slurm can place it" {
	CONF=$'PartitionName=a Nodes=n1 PriorityTier=2\nPartitionName=b Nodes=n[2-4]' start_cluster pcie-trained-down one-rail*3
	health n1
	admin scontrol update nodename=n1 availablefeatures=old activefeatures=old
	admin scontrol update 'nodename=n[2-4]' availablefeatures=new activefeatures=new
	has_run() { health n1 && prints COMPLETED job State "$1"; }
	for asks in -pa,b -N2-4 '-Cold|new' --prefer=old; do
		id=$(submit "$asks" --ib-check=strict true)
		await has_run "$id"
		prints n1 exclusions_of "$id"
	done
}

@test "a strict job that Slurm cannot place without the node gets its list back, and ends with the reason" {
	start_with_health pcie-trained-down one-rail*2
	admin scontrol update node=n1 AvailableFeatures=big ActiveFeatures=big
	id=$(submit --ib-check=strict -Cbig -x n3 'echo ran')
	await_state FAILED "$id"
	prints 1 job RestartCnt "$id"
	prints n3 exclusions_of "$id"
	grep -qF "$WEAK_PCIE" "$LAB/home/$id.out"
	logged "job $id no longer excludes n1, as Slurm cannot place it otherwise"
	await prints "" ls "$LAB/n1/state/loans/n1"
}

@test "a strict job waits for nodes that are down or drained, but not on account of a mended one, even after its reboot" {
	start_cluster pcie-trained-down one-rail*3
	health n1
	admin scontrol update node=n3 state=down reason=motherboard
	admin scontrol update node=n4 state=drain reason=memory
	id=$(submit -N2 --ib-check=strict true)
	await prints n1 exclusions_of "$id"
	await_state PENDING "$id"
	health n1
	prints n1 exclusions_of "$id"
	none_held
	write_tree one-rail "$LAB/n1"
	rm -r "$LAB"/n1/run/*
	cat /proc/sys/kernel/random/uuid >"$LAB/n1/boot_id"
	health n1
	await_state COMPLETED "$id"
	prints 'n[1-2]' job NodeList "$id"
}

@test "a job does not wait on account of any mended node, whichever node excluded it" {
	start_cluster pcie-trained-down*3 one-rail
	keep_busy n4
	health n1 n3
	# n2 has a health check, but has not told the others of its fault.
	cp "$LAB"/n{1,2}/run/loans-reviewed
	id=$(submit --ib-check=strict true)
	await prints 'n[1-3]' exclusions_of "$id"
	prints 2 job RestartCnt "$id"
	write_tree one-rail "$LAB/n3"
	health n3
	health n1
	await_state COMPLETED "$id"
	prints n3 job NodeList "$id"
}

@test "a list that the user has edited is theirs" {
	start_cluster pcie-trained-down one-rail*3
	keep_busy 'n[2-4]'
	health n1
	more=$(submit --ib-check=strict true) fewer=$(submit --ib-check=strict -x n4 true)
	await prints n1 exclusions_of "$more"
	await prints 'n[1,4]' exclusions_of "$fewer"
	user scontrol update "job=$more" excnodelist=n1,n3
	user scontrol update "job=$fewer" excnodelist=n1
	write_tree one-rail "$LAB/n1"
	health n1
	[[ $(exclusions_of "$more") == @(n1,n3|n\[1,3\]) ]]
	prints n1 exclusions_of "$fewer"
}

@test "where no health check would end an exclusion, none is made, and a strict job is tried three times" {
	start_cluster pcie-trained-down
	id=$(submit --ib-check=strict true)
	await_state FAILED "$id"
	prints 3 job RestartCnt "$id"
	prints '(null)' exclusions_of "$id"
	logged 'will not exclude the node, as no health check runs on n1'
}

@test "pingpong --requeue has its node lend the exclusion, and the script goes on if the job needs that node" {
	start_with_health one-rail missing-provider
	id=$(submit -N2 'ib-check pingpong --quick --requeue; echo went on')
	await printed "$id" "went on"
	prints 1 job RestartCnt "$id"
	printed "$id" "ib-check: the job was not moved: Slurm cannot place the job without it"
}

@test "a job can ask to be moved only off its own nodes" {
	start_cluster one-rail*3
	health n1
	id=$(submit 'for nodes in n3 "n[1-99999999]" "n[" ""; do srun /bin/true ib-check "$nodes" why; done')
	await_state COMPLETED "$id"
	prints 4 grep -c 'ib-check: no move: ' "$LAB/home/$id.out"
	prints 0 job RestartCnt "$id"
}

@test "a node takes its part out again if another lender's update has put it back" {
	start_cluster pcie-trained-down*2 one-rail
	keep_busy n3
	health n1
	cp "$LAB"/n{1,2}/run/loans-reviewed
	id=$(submit --ib-check=strict true)
	await prints 'n[1-2]' exclusions_of "$id"
	await prints 0 workers

	# The first update is undone, as by one that n1 had made from the same list.
	put /etc/slurm/job_submit.lua 'function slurm_job_submit() return slurm.SUCCESS end' \
		'function slurm_job_modify(update)' \
		'	if not undone then update.exc_nodes = "n[1-2]" end' \
		'	undone = true' \
		'	return slurm.SUCCESS' \
		'end'
	admin sh -c 'echo JobSubmitPlugins=lua >>/etc/slurm/slurm.conf'
	restart_controller
	write_tree one-rail "$LAB/n2"
	health n2
	prints n1 exclusions_of "$id"
}
