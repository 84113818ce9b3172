# Past MaxDrained, a node that has lost all its ports stays in service, and no multi-node batch job starts on it.
# shellcheck disable=SC2016,SC2034
load suite

NEEDS_PORT='srun grep -q ACTIVE /sys/class/infiniband/mlx5_0/ports/1/state'

@test "jobs wait for the sound nodes behind a dead switch that MaxDrained does not cover" {
	CPUS=1 start_cluster one-rail*8
	configure MaxDrained=2
	health_after -480 n{1..6}
	busy=$(submit -w 'n[7-8]' "$(until_file go)")
	await_state RUNNING "$busy"
	for node in n{1..6}; do lose_link "$node"; done
	for then in -360 -240 -120; do health_after "$then" n{1..6}; done
	ids=("$(submit -N2 "$NEEDS_PORT")" "$(submit -N2 "$NEEDS_PORT")" "$(submit -N2 --no-requeue "$NEEDS_PORT")")
	for id in "${ids[@]}"; do await prints 1 job RestartCnt "$id"; done
	touch "$LAB/home/go"
	for id in "${ids[@]}"; do
		await_state COMPLETED "$id"
		prints 1 job RestartCnt "$id"
	done
	prints 0 job Requeue "${ids[2]}"
}

@test "a job with nowhere else to go waits however long, unheld, and one with --ib-check=off runs" {
	start_cluster one-rail*2
	configure MaxDrained=0
	health n1 n2
	lose_link n2
	id=$(submit -N2 "echo started; $NEEDS_PORT")
	has_waited() { (($(job RestartCnt "$id") > 3)); }
	PATIENCE=180 await has_waited
	none_held
	prints '(null)' exclusions_of "$id"
	for runs in "$(submit -N2 --ib-check=off true)" "$(submit -w n2 true)"; do
		await_state COMPLETED "$runs"
		prints 0 job RestartCnt "$runs"
	done
	mend_link n2
	await_state COMPLETED "$id"
	prints 1 grep -cx started "$LAB/home/$id.out"
}
