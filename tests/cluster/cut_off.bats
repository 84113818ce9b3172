# A node that has lost its fabric is drained. Past a cap of the site's, it turns multi-node batch jobs away.
# shellcheck disable=SC2016,SC2034
load suite

NEEDS_PORT='srun grep -q ACTIVE /sys/class/infiniband/mlx5_0/ports/1/state'

@test "an outage leaves ordinary and strict jobs waiting, with no exclusion" {
	CPUS=1 start_cluster one-rail*6
	configure ResumeAfter=0
	health n{1..6}
	for node in n{1..6}; do lose_link "$node"; done
	ids=("$(submit -N2 "$NEEDS_PORT")" "$(submit -N3 "$NEEDS_PORT")" "$(submit --ib-check=strict "$NEEDS_PORT")")
	await prints 'n1 n2 n3 n4 n5 n6' drained
	for id in "${ids[@]}"; do await_state PENDING "$id"; done
	for id in "${ids[@]}"; do prints '(null)' exclusions_of "$id"; done
	for node in n{1..6}; do mend_link "$node"; done
	health n{1..6}
	for id in "${ids[@]}"; do await_state COMPLETED "$id"; done
}

@test "past a cap, jobs exclude the nodes behind a dead switch until it is back" {
	CPUS=1 start_cluster one-rail*8
	configure MaxDrained=2
	health_after -480 n{1..6}
	busy=$(submit -w 'n[7-8]' "$(until_file go)")
	await_state RUNNING "$busy"
	for node in n{1..6}; do lose_link "$node"; done
	for then in -360 -240 -120; do health_after "$then" n{1..6}; done
	ids=("$(submit -N2 "$NEEDS_PORT")" "$(submit -N2 "$NEEDS_PORT")")
	for id in "${ids[@]}"; do await prints 1 job RestartCnt "$id"; done
	await prints 0 workers
	for node in n{1..6}; do mend_link "$node"; done
	# If both of a job's nodes have lent, the first lender takes its part back only after the second.
	health n{1..6}; health n{1..6}
	for id in "${ids[@]}"; do
		await_state COMPLETED "$id"
		prints 1 job RestartCnt "$id"
		prints '(null)' exclusions_of "$id"
	done
}

@test "a job with nowhere else to go waits however long, unheld, and one that is off, alone or may not be requeued runs" {
	start_with_health one-rail*2
	configure MaxDrained=0
	lose_link n2
	id=$(submit -N2 "echo started; $NEEDS_PORT")
	has_waited() { (($(job RestartCnt "$id") > 3)); }
	PATIENCE=180 await has_waited
	none_held
	prints '(null)' exclusions_of "$id"
	for runs in "$(submit -N2 --no-requeue true)" "$(submit -N2 --ib-check=off true)" "$(submit -w n2 true)"; do
		await_state COMPLETED "$runs"
		prints 0 job RestartCnt "$runs"
	done
	mend_link n2
	await_state COMPLETED "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
}

@test "a node that cannot be read keeps the exclusion that it lent" {
	CPUS=1 start_cluster one-rail*3
	configure MaxDrained=0
	health n{1..3}
	busy=$(submit -w n3 "$(until_file go)")
	await_state RUNNING "$busy"
	lose_link n2
	id=$(submit -N2 "$NEEDS_PORT")
	await prints n2 exclusions_of "$id"
	await prints 0 workers
	jam_port n2
	health n2
	prints n2 exclusions_of "$id"
	free_port n2
	mend_link n2
	is_lifted() { health n2 && prints '(null)' exclusions_of "$id"; }
	await is_lifted
	await_state COMPLETED "$id"
}
