#!/usr/bin/env bats
# Whatever goes wrong, a ping-pong ends with a clear line. After each test the suite checks that nothing is left.
# shellcheck disable=SC2016
load suite

@test "a hung adapter, a task that dies and a device like EFA are each named, and the rest is tested" {
	run -2 guest 'sick SICK_HANGS=n1r0 SICK_KILLS_TASK=n2r0 SICK_EFA=n3r1 salloc -Q -N4 ib-check pingpong --quick'
	blames 'n1 n1r0:1  fail: hung: has not returned from a call to libibverbs in 12s' \
		'n2  unknown: unreadable: its task ended before the test did \(Killed\)' \
		'n3 n3r1:1  unknown: verbs: was not tested, as it has no connected queue pairs \(EFA\).*'
	has '4 of 8 ports are sound. To avoid the rest: --exclude=n\[1-2\]'
}

# bats test_tags=long
@test "a node that falls silent is named, and its partners are not" {
	run -3 guest 'sick SICK_STOPS_TASK=n3r0 salloc -Q -N4 ib-check pingpong --quick'
	blames 'n3  unknown: unreadable: its task does not answer; .*'
	has '6 of 8 ports are sound. To avoid the rest: --exclude=n3'
}

# bats test_tags=long
@test "a node whose slurmd is stuck is named, and the others are tested without it" {
	run -3 guest '
		job=$(user salloc -N3 -w "n[1-3]" --no-shell 2>&1 | sed -n "s/.*Granted job allocation //p")
		export SLURM_JOB_ID=$job SLURM_JOB_NODELIST="n[1-3]"
		user srun true
		trap "kill -CONT $(</run/n2.pid); scancel $job" EXIT
		kill -STOP "$(</run/n2.pid)"
		user ib-check pingpong --quick'
	blames 'n2  unknown: unreadable: its task does not answer; the node or its slurmd may be stuck'
	has '4 of 4 ports are sound, and those of 1 node were not seen. To avoid the rest: --exclude=n2'
}

@test "too little locked memory is named as the job's limit, and no node is blamed" {
	run -3 guest 'ulimit -S -l 64; pingpong 2 --quick'
	has 'n1 n1r0:1  unknown: verbs: may lock only 64 KiB of memory, expected 2048 KiB or more; raise "ulimit -l"'
	[[ $output != *--exclude* ]]
}

@test "a terminal shows progress, no port is open on the nodes, and Ctrl-C ends it all" {
	run -0 guest '
		mkfifo keys && trap "rm keys screen" EXIT
		cut_off n1r0 && low_mtu n2r1
		user script -qefc "salloc -Q -N4 ib-check pingpong" screen <>keys >/dev/null &
		await grep -qs "Round 1, 4 pairs: reach" screen
		pgrep -x ib-check >/dev/null
		ss -Hlntup | grep -v salloc | grep -c ib-check | sed "s/^/listening: /"
		printf "\003" >keys
		wait $!
		tr "\r" "\n" <screen'
	has 'listening: 0'
	has '.*ib-check: interrupted'
	[[ $output != *"ports are sound"* ]]
}

# bats test_tags=long
@test "under srun, one task runs the test for all" {
	run -0 guest 'user srun -Q -N2 -n4 ib-check pingpong --quick'
	(($(grep -c '^4 of 4 ports are sound.$' <<<"$output") == 1))
}
