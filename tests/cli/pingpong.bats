# What `ib-check pingpong` says before it starts a step. tests/rdma has the traffic.
load suite

setup() {
	unset "${!SLURM_@}"
}

# in_job NODES [ARGUMENT]...
in_job() {
	SLURM_JOB_ID=7 SLURM_JOB_NODELIST=$1 "$IB_CHECK" pingpong --config /dev/null "${@:2}"
}

@test "outside an allocation, it says how to run it" {
	run -3 "$IB_CHECK" pingpong
	[[ $output == *'run "salloc -N4 ib-check pingpong"'* ]]
}

@test "one node has no path to test, which is no failure" {
	run -0 in_job n1
	[[ $output == "note: unreadable: n1 is the only node, so there is no path to test" ]]
	run -0 in_job n1 --json --requeue
	jq -e '.verdict == "ok" and .rounds == 0 and .ports == []' <<<"$output"
}

@test "only root may drain or verify" {
	run -3 unshare --user "$IB_CHECK" pingpong --drain 'n[1-2]'
	[[ $output == "ib-check: only root may use --drain" ]]
	run -3 unshare --user "$IB_CHECK" verify n1
	[[ $output == "ib-check: only root may verify nodes; "* ]]
}

@test "a bad hostlist, setting or config is refused before any step" {
	run -3 in_job n1 'n[1-'
	run -3 in_job 'a[1-9999]b[1-9999]'
	UCX_IB_GID_INDEX=three run -3 in_job 'n[1-2]'
	[[ $output == "ib-check: UCX_IB_GID_INDEX: expected a number from 0 to 255" ]]
	echo Colour=red >"$BATS_TEST_TMPDIR/conf"
	SLURM_JOB_ID=7 SLURM_JOB_NODELIST=n1 run -3 "$IB_CHECK" pingpong --config "$BATS_TEST_TMPDIR/conf"
	[[ $output == *conf:1:* ]]
}

@test "one node that is named is not tested, and that is no pass" {
	run -3 in_job 'n[1-2]' n2
	[[ $output == 'unknown: unreadable: n2 was not tested, as it has no partner; '*'"ib-check verify n2"' ]]
}

@test "a bad duration or rate is refused" {
	for option in --duration={0,500ms,2d,soon} --min-rate={0,-1,fast,100G,1e9,100001}; do
		run -3 in_job n1 "$option"
		[[ $output == "ib-check: ${option%=*}: expected "* ]]
	done
	run -3 in_job n1 --quick --min-rate 100
	run -0 in_job n1 --duration 1.5m --min-rate 2.5
}
