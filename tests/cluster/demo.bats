# shellcheck disable=SC2016
load suite

@test "the demo runs, and the README shows what it prints" {
	# In a folder of its own, as other tests are using the usual one.
	BUILD=$BATS_TEST_TMPDIR run -0 "$BATS_TEST_DIRNAME/../demo"
	[[ $output == *"ib:narrow ibp66s0:1  root"* ]]
	shown=$(sed -n '/^```console/,/^```$/{/^```/d;p}' "$BATS_TEST_DIRNAME/../../README.md")
	[[ $shown == *"ib-check status"* ]]
	undated() { sed -E 's/[0-9]{2}:[0-9]{2}/TIME/; s/^ +[0-9]+[sm]  /AGE /'; }
	run -1 grep -vxFf <(undated <<<"$output") <(undated <<<"$shown")
}
