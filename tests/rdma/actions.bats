#!/usr/bin/env bats
# --requeue and --drain.
# shellcheck disable=SC2016
load suite

@test "--requeue moves a batch job off the node at fault, and a user's run drains and publishes nothing" {
	run -0 guest '
		cut_off n2r0
		user salloc -Q -J busy -w n4 --exclusive --no-shell
		job=$(user sbatch --parsable -N3 -o moved --open-mode=append \
			--wrap "ib-check pingpong --quick --requeue; echo ran on \$SLURM_JOB_NODELIST")
		requeued() { [[ $(squeue -h -j "$job" -o "%T %x") == "PENDING n2" ]]; }
		await requeued
		scancel -n busy
		scontrol update "JobId=$job" StartTime=now
		await all_idle
		cat moved
		echo "drained: $(reasons)"
		echo "comments: $(scontrol show nodes | grep -c Comment=)"'
	has 'ib-check: moving the job off n2 \(1 of 3\)'
	has '6 of 6 ports are sound.'
	[[ $(grep '^ran on' <<<"$output") == 'ran on n[1,3-4]' ]]
	has 'drained: '
	has 'comments: 0'
}

# bats test_tags=long
@test "--requeue leaves a job that has nowhere to go" {
	run -0 guest '
		cut_off n2r0
		user sbatch -Q -N4 -o large --wrap "ib-check pingpong --quick --requeue; echo status \$?"
		await all_idle
		cat large'
	has 'ib-check: the job was not moved: too few other nodes suit it'
	has 'status 2'
}

@test "--drain keeps to MaxDrained, and only its own pass lifts the drain" {
	run -2 guest '
		echo MaxDrained=1 >/etc/slurm/ib-check.conf
		cut_off n2r1 && cut_off n3r0
		ib-check pingpong --quick --drain "n[1-4]"'
	blames 'n2 n2r1:1  fail: unreachable: .* \(drained\)' 'n3 n3r0:1  fail: .* \(not drained: MaxDrained is reached\)'

	run -0 guest '
		mend
		echo ResumeAfter=1ms >/etc/slurm/ib-check.conf
		for _ in 1 2 3; do on n2 env SLURMD_NODENAME=n2 /usr/libexec/ib-check/health; done
		reasons'
	has 'n2 ib:unreachable n2r1:1 no answer from .*; resume by hand, or by a pass of pingpong --drain \[ib-check\]'

	run -0 guest '
		scontrol update NodeName=n1 State=DRAIN Reason=fan
		ib-check pingpong --quick --drain "n[1-2]"
		echo "drained: $(reasons)"'
	has 'n2 n2r1:1  note: unreachable: passes now \(resumed\)'
	has 'drained: n1 fan'
}

# bats test_tags=long
@test "--drain keeps to Action=observe, and spares hosts whose switch is at fault" {
	run -0 guest '
		printf "%s\n" MaxDrained=4 "NodeName=n2 Action=observe" >/etc/slurm/ib-check.conf
		cut_off n1r0 && cut_off n3r0 && cut_off n2r1
		salloc -Q -N4 ib-check pingpong --quick --drain || echo "drained: $(reasons)"'
	blames 'n2 n2r1:1  fail: .* \(not drained: Action=observe\)' \
		'n1 n1r0:1  fail: .* \(not drained: most hosts on its switch share the fault\)' \
		'n3 n3r0:1  fail: .* \(not drained: most hosts on its switch share the fault\)'
	has 'drained: '
}

# bats test_tags=long
@test "--drain spares a slow node that has another user's job" {
	run -0 guest '
		quarter_rate n3r0
		user salloc -Q -w n3 --no-shell
		NCCL_IB_HCA=n1r0,n2r0,n3r0 ib-check pingpong --drain "n[1-3]" || echo "drained: $(reasons)"
		scancel -u alice'
	blames 'n3 n3r0:1  fail: slow: .* \(not drained: another job on it may be using the link\)'
	has 'drained: '
}
