#!/usr/bin/env bats
# --ib-check=requeue, on real traffic.
# shellcheck disable=SC2016
load suite

setup_file() {
	local pmix
	read -ra pmix < <(pkg-config --cflags --libs pmix)
	mpicc.openmpi -o "$LAB/programs/training" "$BATS_TEST_DIRNAME/../mpi/allreduce.c" "$BATS_TEST_DIRNAME/training.c" "${pmix[@]}"
}

# bats test_tags=long
@test "an MPI job whose link is cut in mid-run is restarted on other nodes, and completes" {
	run -0 guest '
		echo Timeout=20s >/etc/slurm/ib-check.conf # the ranks that spin leave the emulated processors little time
		install -m 755 "$LAB/programs/training" /run/alice
		trap "scancel -u alice; ip link set n2r0-sw up; ip link set n2r1-sw up" EXIT
		user salloc -Q -J busy -w "n[3-4]" --exclusive --no-shell
		job=$(user env UCX_HANDLE_ERRORS=none UCX_TLS=rc,ud,self UCX_UD_VERBS_ETH_DGID_CHECK=n UCX_RC_TIMEOUT=0.2s UCX_RC_RETRY_COUNT=3 OMPI_MCA_pml=ucx \
			OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any OMPI_MCA_btl=self \
			sbatch --parsable -N2 --ib-check=requeue -o training.out --open-mode=append \
			--wrap "srun -K --mpi=pmix ./training && echo finished on \$SLURM_JOB_NODELIST")
		await grep -qs "^step 3" training.out
		echo "began on $(squeue -h -j "$job" -o %N)"
		ip link set n2r0-sw down && ip link set n2r1-sw down
		settled() { [[ $(squeue -h -t all -j "$job" -o "%T %x") == @(PENDING n2|FAILED*) ]]; }
		await settled
		[[ $(squeue -h -t all -j "$job" -o %T) == PENDING ]] || { cat training.out && on n2 cat /run/ib-check/record /var/lib/ib-check/history; false; }
		touch enough
		scancel -n busy
		scontrol update "JobId=$job" StartTime=now
		await all_idle
		cat training.out'
	has 'began on n\[1-2\]'
	has 'ib-check: n.: restarting the job \(1 of 3\) after the fault on n2'
	has 'ib-check: n.: this job was restarted after a fault on n2 \(1 of 3\): .*'
	has '2 ranks sum to 3'
	has 'finished on n\[(1,3|1,4|3-4)\]'
}
