#!/usr/bin/env bats
# ib-check verify on imaginary cables: which nodes it takes, what it does to their drains, and how it ends.
# shellcheck disable=SC2016
load suite
load controller
load wires

DOWN='ib:down mlx5_0:1 is DOWN'

# start_verify [ARGUMENT]...: in the background, until traffic flows. end_verify takes its output and status.
start_verify() {
	: >"$LAB/wires/log"
	env --default-signal=INT "$LAB_TOOLS/cluster" run sh -c 'echo $$ >pid && exec ib-wired verify "$@"' sh "$@" \
		>"$LAB/said" 2>&1 3>&- &
	VERIFY=$!
	await_traffic
}

end_verify() {
	status=0
	wait "$VERIFY" || status=$?
	output=$(<"$LAB/said")
}

@test "verify lifts a drain for flap only if the node is named, and then its past is forgiven" {
	start_wired 'eight-rails*5'
	configure MaxDrained=2
	health n2 n5
	lose_link n5
	for count in 1 2 3 3 3; do bounce n2 "$count" && health n2 n5; done
	health n2 n5
	prints "n2 n5" drained

	run -0 admin ib-wired verify --duration 1s
	has 'n2  skipped: flap: mlx5_0:1 .* \(its drain is left as it is; name the node once it is repaired\)'
	has 'n5  skipped: down: mlx5_0:1 .* \(its drain is left as it is\)'
	prints "n2 n5" drained

	run -0 admin ib-wired verify --duration 1s n2
	has 'ib-check: testing n2 with n\[1,3-4\] for 1s'
	has 'n2  ok: 8 ports passed, the slowest at [0-9.]+ Mb/s \(resumed\)'
	run -0 admin ib-check explain n2
	has '.*  was resumed after .*'
	for _ in 1 2 3; do health n2; done
	prints n5 drained
	on n2 ib-check

	run -2 admin ib-wired verify --duration 1s n5
	has 'n5  fail: down: mlx5_0:1 .*, by its own check \(its drain is left as it is\)'
	prints n5 drained
}

@test "verify holds a node whose counters rise or whose link is lost under traffic, and blames no partner for it" {
	start_wired 'one-rail*6'
	configure ResumeAfter=1ms
	hold n2 "$DOWN" && hold n3 "$DOWN"
	start_verify --duration 8s --json
	set_port "$LAB/n2" mlx5_0:1 counters/symbol_error=100
	bounce n3
	set_port "$LAB/n4" mlx5_0:1 counters/symbol_error=100
	end_verify
	((status == 2))
	tail -n 1 <<<"$output" | jq -e '.verdict == "fail" and [.findings[] | select(.severity == "fail") | .node] == ["n4"] and
		[.nodes[] | [.node, .code, .port]] == [["n2", "errors", "mlx5_0:1"], ["n3", "flap", "mlx5_0:1"]]'
	for _ in 1 2 3; do health n2 n3; done
	prints "n2 n3" drained
	[[ $(reason_of n2) == 'ib:errors mlx5_0:1 had 100 symbol errors in '*' of traffic'* ]]
	run -0 admin ib-wired verify
	has 'n2  skipped: errors: .*'
}

@test "verify counts the lost links of a partner, fails for them, and has its note show them" {
	start_wired 'one-rail*4'
	health n{1..4}
	start_verify --duration 3s n2
	bounce n3 5
	end_verify
	((status == 2))
	has 'n3 mlx5_0:1  fail: flap: lost its link 5 times during .*'
	has 'n2  ok: .*'
	run -2 admin ib-check status n3
}

@test "verify does not resume a node whose own check begins to fail during the test, or whose card is far too slow" {
	start_wired 'one-rail*4'
	health n2
	hold n2 "$DOWN"
	start_verify --duration 4s n2
	set_port "$LAB/n2" mlx5_0:1 'rate=100 Gb/sec (1X NDR)'
	end_verify
	((status == 2))
	has 'n2  fail: narrow: mlx5_0:1 .*, by its own check \(its drain is left as it is\)'

	mend_link n2
	touch "$LAB/wires/real"
	await nothing_left
	run -1 admin ib-wired verify --duration 1s n2
	has 'n2  warn: slow: mlx5_0:1 reaches under a quarter of the 256 Gb/s that its PCIe slot allows .*'
	prints n2 drained
}

@test "verify tests each fabric of a partition by itself" {
	start_wired 'one-rail*6'
	for node in n4 n5 n6; do echo 2 >"$LAB/wires/$node.fabric"; done
	hold n2 "$DOWN" && hold n5 "$DOWN"
	run -0 admin ib-wired verify --duration 1s
	has 'ib-check: testing n2 with n\[1,3\] for 1s'
	has 'ib-check: testing n5 with n\[4,6\] for 1s'
	prints "" drained
}

@test "verify blames neither node of a slow fabric of two, and gives no all-clear" {
	start_wired 'one-rail*6'
	for node in n5 n6; do echo 2 >"$LAB/wires/$node.fabric"; done
	wire 4000 n6
	run -2 admin ib-wired verify --idle --duration 1s
	has 'fail: slow: n\[5-6\] did .* there are too few proven partners to blame a port'
	prints "" drained
}

@test "verify keeps no sound node drained at the edge of its fabric, and returns it once its partners are free" {
	start_wired 'one-rail*8'
	for node in n{5..8}; do echo 2 >"$LAB/wires/$node.fabric"; done
	hold n5 "$DOWN"
	await_state RUNNING "$(submit -w 'n[6-8]' --exclusive "$(until_file go)")"
	run -3 admin ib-wired verify --duration 1s
	has 'n5  unknown: unreachable: .* \(its drain is left as it is\)'

	touch "$LAB/home/go"
	await nothing_left
	run -0 admin ib-wired verify --duration 1s
	has 'ib-check: testing n5 with n\[6-7\] for 1s'
	prints "" drained

	await nothing_left
	await idle_nodes_are 8
	run -0 admin ib-wired verify --duration 1s n4
	has 'n[56] mlx5_0:1  unknown: unreachable: .* \(not drained: its partners may be on another fabric\)'
}

@test "verify waits for a node that was resumed a moment ago" {
	start_wired 'one-rail*4'
	admin scontrol update node=n2 state=drain reason=repair
	slurmd=$(admin cat /run/n2.pid)
	admin kill -STOP "$slurmd"
	admin scontrol update node=n2 state=resume
	(await grep -qs 'testing n2\|n2  ' "$LAB/said" && admin kill -CONT "$slurmd") 3>&- &
	PATIENCE=30 start_verify --duration 1s n2
	end_verify
	has 'n2  ok: .*'
}

@test "verify works under a small MaxNodes, and says why it cannot have partners" {
	start_wired 'one-rail*4'
	hold n2 "$DOWN"
	admin scontrol update PartitionName=all DisableRootJobs=YES
	run -3 admin ib-wired verify n2 && has 'n2  unknown: .* \(DisableRootJobs\) .*'
	run -3 admin ib-wired verify n3 && has 'n3  unknown: .* \(DisableRootJobs\)'
	run -0 admin ib-wired verify --idle && has 'n1  skipped: .* \(DisableRootJobs\)'

	admin scontrol update PartitionName=all DisableRootJobs=NO ReqResv=YES
	run -3 admin ib-wired verify n2
	has 'n2  unknown: .* its partner n1 was not tested, as Slurm did not start a task on it \(.+\) .*'

	admin scontrol update PartitionName=all ReqResv=NO MaxNodes=2
	run -0 admin ib-wired verify --duration 1s n2
	prints "n1 n2 n3 n4" connected_nodes
	prints "" drained
}

@test "verify with no sound partner free says so, and a failure with only one holds the drain" {
	start_wired 'one-rail*3'
	run -0 admin ib-wired verify
	has 'ib-check holds no node drained.'

	hold n2 "$DOWN"
	await_state RUNNING "$(submit -w n3 'sleep 600')"
	wire 0 n1
	run -2 admin ib-wired verify
	has "n2  fail: unreachable: mlx5_0:1 got no message through, but the fault may be a partner's .*"

	admin scontrol update NodeName=n1 State=DRAIN Reason=fan
	run -3 admin ib-wired verify n2
	has 'n2  unknown: unreadable: was not tested, as no sound idle node is free to be its partner .*'
	health n2; health_after 700 n2
	[[ $(reason_of n2) == "ib:unreachable mlx5_0:1 got no message through, but the fault may be a partner's; resume by hand"* ]]
}

@test "verify --idle takes each kind of node in turn and drains what fails, as it does a node that is named" {
	CONF='PartitionName=big Nodes=n5' start_wired 'one-rail*5'
	wire 0 n3
	run -2 admin ib-wired verify --duration 1s n3
	has 'n3  fail: unreachable: .* \(drained\)'
	prints n3 drained
	admin scontrol update NodeName=n3 State=RESUME
	await nothing_left
	await prints 5 admin sinfo -h -p all -t idle -r -o %D
	run -2 admin ib-wired verify --idle --duration 1s
	has 'n3  fail: unreachable: .* \(drained\)'
	has 'ib-check: testing n\[1-4\] for 1s'
	has 'ib-check: testing n5 with n\[1-2,4\] for 1s'
	has 'n5  ok: 1 port passed, at [0-9.]+ Mb/s'
	prints n3 drained
}

@test "verify drains a slow node of a new rack, and a partner that it proves slow" {
	start_wired 'one-rail*6'
	admin scontrol create reservation ReservationName=rack StartTime=now Duration=60 Users=root Flags=FLEX Nodes='n[1-4]'
	wire 8000 n3 n5
	run -2 admin env SLURM_RESERVATION=rack ib-wired verify --duration 1s 'n[1-4]'
	has 'n3  fail: slow: .* \(drained\)'
	has 'n5 mlx5_0:1  fail: slow: .* \(drained\)'
	prints "n3 n5" drained
	grep -qP '^episode\tcode=slow\tkind=3\t' "$LAB/n3/state/history"
	grep -qP '^episode\t.*\tkind=2\t' "$LAB/n4/state/history"
}

@test "during verify no health check returns a node, and an admin's resume or a newer drain stands" {
	start_wired 'one-rail*8'
	configure ResumeAfter=1ms
	for node in n1 n2 n3; do hold "$node" "$DOWN"; done
	wire 3000 n1 n2
	start_verify --duration 12s
	admin scontrol update NodeName=n2 State=RESUME
	hold n3 'ib:errors mlx5_0:1 is newer'
	for _ in 1 2 3; do health n1; done
	end_verify
	has 'n1  fail: slow: .* \(stays drained, with this reason\)'
	has 'n2  fail: slow: .* \(not drained: somebody resumed it during the test\)'
	has 'n3  unknown: .* \(not resumed: it was drained anew during the test\)'
	prints "n1 n3" drained
}

@test "verify takes partners from its reservation, and none that another is about to take" {
	start_wired 'one-rail*6'
	admin scontrol create reservation ReservationName=rack StartTime=now Duration=60 Users=root Nodes='n[5-6]'
	admin scontrol create reservation ReservationName=soon StartTime=now+3minutes Duration=60 Users=user Nodes=n3
	run -0 admin env SLURM_RESERVATION=rack ib-wired verify --duration 1s n5
	has 'ib-check: testing n5 with n6 for 1s'
	run ! admin env SLURM_RESERVATION=rak ib-wired verify n5
	has '.*the controller knows no reservation "rak".*'
	hold n2 "$DOWN"
	run -0 admin ib-wired verify --duration 1s n2
	has 'ib-check: testing n2 with n\[1,4\] for 1s'
	prints "" drained
}

@test "verify --idle gives way to a user's job" {
	start_wired 'one-rail*2'
	start_verify --idle --duration 1h
	job=$(submit -N2 true)
	end_verify
	((status == 3))
	has "n1  unknown: unreadable: was not tested, as it gave way to job $job"
	await_state COMPLETED "$job"
}

@test "verify, interrupted or killed, leaves the node drained and no allocation" {
	start_wired 'one-rail*3'
	hold n2 "$DOWN"
	for signal in INT KILL; do
		start_verify --duration 1h n2
		admin kill "-$signal" "$(<"$LAB/home/pid")"
		end_verify
		((status > 128))
		await nothing_left
		prints "$DOWN [ib-check]" reason_of n2
		prints n2 drained
	done
}

@test "verify leaves the node drained if the controller goes, and gives its allocation back later" {
	CONF=MessageTimeout=2 start_wired 'one-rail*2'
	hold n2 "$DOWN"
	start_verify --duration 6s --min-rate 0.001 n2
	prints 6:00 admin squeue -h -o %l
	admin sh -c 'kill $(cat /run/ctld.pid)'
	end_verify
	((status == 3))
	has 'n2  unknown: .*\(not resumed: cannot .*\)'
	admin setsid -f slurmctld -D >/dev/null 2>&1 3>&- 4>&-
	await prints n2 drained
	await prints "" admin squeue -h -t running
	await prints 0 processes -x 'ib-check|srun'
}

@test "verify says that it has resumed a node, though a controller that has just started reports an error" {
	start_wired 'one-rail*3'
	hold n2 "$DOWN"
	start_verify --duration 9s n2
	on n2 sh -c 'kill -STOP $(cat /run/n2.pid)' # so that the new controller does not hear from it
	restart_controller
	end_verify
	on n2 sh -c 'kill -CONT $(cat /run/n2.pid)'
	((status == 0))
	has 'n2  ok: .* \(resumed\)'
	prints "" drained
}

@test "a node that fails verify and is left in service warns in status until it passes" {
	start_wired 'one-rail*4'
	configure Action=observe
	health n{1..4}
	wire 0 n2
	run -2 admin ib-wired verify --duration 1s n2
	run -1 admin ib-check status
	[[ $output == 'Warned: 1 node'*'unreachable: n2'*'(in its latest test)'* ]]
	prints n2 admin ib-check status --avoid
	wire 20000 n2
	run -0 admin ib-wired verify --duration 1s n2
	run -0 admin ib-check status
}
