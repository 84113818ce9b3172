# The history file, as the command keeps it.
load suite

setup() {
	STATE=$BATS_TEST_TMPDIR/made/on/demand
	node eight-rails
	ib_check --state-dir "$STATE"
	node card-left-the-bus
}

@test "a copied tree has no history unless it is given one" {
	run -0 ib_check
	run -2 ib_check --state-dir "$STATE"
}

@test "a damaged history is set aside and reported, and a new one begun" {
	truncate -s -9 "$STATE/history"
	cp "$STATE/history" "$BATS_TEST_TMPDIR/damaged"
	run -0 ib_check --state-dir "$STATE"
	[[ $output == *"is damaged at line "*"set aside as history.damaged"* ]]
	cmp "$BATS_TEST_TMPDIR/damaged" "$STATE/history.damaged"
	run -0 ib_check --state-dir "$STATE"
	[[ $output != *damaged* ]]
}

@test "a later release's history is left untouched, and not used" {
	sed -i '1s/ 2$/ 3/' "$STATE/history"
	cp "$STATE/history" "$BATS_TEST_TMPDIR/newer"
	run -0 ib_check --state-dir "$STATE"
	[[ $output == *"has format 3, from a later release"* ]]
	run -3 ib_check forget --state-dir "$STATE"
	cmp "$BATS_TEST_TMPDIR/newer" "$STATE/history"
}

@test "forget drops the named port's past and no other's" {
	set_port "$ROOT" mlx5_1:1 "rate=200 Gb/sec (4X HDR)"
	run -3 ib_check forget mlx5_70 --state-dir "$STATE"
	run -0 ib_check forget mlx5_1:1 --state-dir "$STATE"
	run -2 ib_check --state-dir "$STATE"
	run -0 ib_check forget mlx5_7 --state-dir "$STATE"
	[[ $output == "Forgot the past of 1 port." ]]
	prints slow field '.findings[].code' --state-dir "$STATE"
}

@test "checks that run at once leave the history whole" {
	pids=()
	for _ in $(seq 20); do
		field .verdict --state-dir "$STATE" >>"$BATS_TEST_TMPDIR/verdicts" 2>&1 &
		pids+=($!)
	done
	wait "${pids[@]}"
	prints fail sort -u "$BATS_TEST_TMPDIR/verdicts"
	prints $'history\nprobe.lock' ls "$STATE"
}

@test "lines and fields that a later release has added are passed over" {
	sed -i 's/^adapter\t/&colour=red\t/; s/^last\t.*/&\tnew_counter=7\nnew-line\tname=value/' "$STATE/history"
	run -2 ib_check --state-dir "$STATE"
	[[ $output == *"absent: mlx5_7 is gone"* && $output != *damaged* ]]
}

@test "the history names its node" {
	grep -qxP 'node\tname=n1\thost=n1' "$STATE/history"
}
