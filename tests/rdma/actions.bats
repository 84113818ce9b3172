#!/usr/bin/env bats
# --requeue. tests/cluster has the guards on --drain.
# shellcheck disable=SC2016
load suite

@test "--requeue moves a batch job off the node at fault, and a user's run drains and publishes nothing" {
	run -0 guest '
		cut_off n2r0
		echo Publish=no >/etc/slurm/ib-check.conf
		health n1
		user salloc -Q -J busy -w n4 --exclusive --no-shell
		job=$(user sbatch --parsable -N3 -o moved --open-mode=append \
			--wrap "ib-check pingpong --quick --requeue; echo ran on \$SLURM_JOB_NODELIST")
		requeued() { [[ $(squeue -h -j "$job" -o "%T %x") == "PENDING n2" ]]; }
		await requeued
		scancel -n busy
		start_now "$job"
		await all_idle
		cat moved
		echo "drained: $(reasons)"
		echo "comments: $(scontrol show nodes | grep -c Comment=)"'
	has 'ib-check: moving the job off n2'
	has '6 of 6 ports are sound.'
	[[ $(grep '^ran on' <<<"$output") == 'ran on n[1,3-4]' ]]
	has 'drained: '
	has 'comments: 0'
}

# bats test_tags=long
@test "--requeue leaves a job that asks for the node at fault by name" {
	run -0 guest '
		cut_off n2r0
		user sbatch -Q -w "n[1-4]" -o large --wrap "ib-check pingpong --quick --requeue; echo status \$?"
		await all_idle
		cat large'
	has 'ib-check: the job was not moved: the job asks for it by name'
	has 'status 2'
}
