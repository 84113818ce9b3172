#!/usr/bin/env bats
# --ib-check=requeue, on real traffic.
# shellcheck disable=SC2016
load suite

# Left alone, UCX and Open MPI would turn soft-RoCE down.
PRELUDE='
	printf "%s\n" Timeout=20s Publish=no >/etc/slurm/ib-check.conf # spinning ranks leave the emulated processors little time
	install -m 755 "$LAB/programs/training" /run/alice
	rm -f enough training.out
	export UCX_HANDLE_ERRORS=none UCX_TLS=rc,ud,self UCX_UD_VERBS_ETH_DGID_CHECK=n OMPI_MCA_pml=ucx \
		OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any OMPI_MCA_btl=self
	links() { ip link set "$1r0-sw" "$2" && ip link set "$1r1-sw" "$2"; }
	trap "scancel -u alice; links n2 up" EXIT
	health n1
'

setup_file() {
	local pmix
	read -ra pmix < <(pkg-config --cflags --libs pmix)
	mpicc.openmpi -o "$LAB/programs/training" "$BATS_TEST_DIRNAME/../mpi/allreduce.c" "$BATS_TEST_DIRNAME/training.c" "${pmix[@]}"
}

# bats test_tags=long
@test "an MPI job whose link is cut in mid-run is restarted on other nodes, and completes" {
	run -0 guest "$PRELUDE"'
		user salloc -Q -J busy -w "n[3-4]" --exclusive --no-shell
		job=$(user env UCX_RC_TIMEOUT=0.2s UCX_RC_RETRY_COUNT=3 \
			sbatch --parsable -N2 --ib-check=requeue -o training.out --open-mode=append \
			--wrap "srun -K --mpi=pmix ./training && echo finished on \$SLURM_JOB_NODELIST")
		await grep -qs "^step 3" training.out
		echo "began on $(squeue -h -j "$job" -o %N)"
		links n2 down
		settled() { [[ $(squeue -h -t all -j "$job" -o "%T %x") == @(PENDING n2|FAILED*) ]]; }
		await settled
		[[ $(squeue -h -t all -j "$job" -o %T) == PENDING ]] || { cat training.out && on n2 cat /run/ib-check/record /var/lib/ib-check/history; false; }
		touch enough
		scancel -n busy
		start_now "$job"
		await all_idle
		cat training.out'
	has 'began on n\[1-2\]'
	has 'ib-check: n.: restarting the job after the fault on n2'
	has 'ib-check: n.: this job was restarted after a fault on n2: .*'
	has '2 ranks sum to 3'
	has 'finished on n\[(1,3|1,4|3-4)\]'
}

# With no timeout for a reply, MPI waits for ever on a link that is cut, as it does for a peer whose rank has died.
# bats test_tags=long
@test "an MPI job that hangs on a cut link is restarted, and one that survives a bounce is left alone" {
	PATIENCE=400 run -0 guest "$PRELUDE"'
		train() {
			user env "${@:3}" sbatch --parsable -w "$2" --ib-check=requeue,hang=10s -o "$1.out" --open-mode=append \
				--wrap "srun -K --mpi=pmix ./training && echo finished"
		}
		restarts() { squeue -h -t all -j "$1" -O RestartCnt: ; }
		hangs=$(train hangs "n[1-2]" UCX_RC_TIMEOUT=inf UCX_UD_TIMEOUT=1000m UCX_KEEPALIVE_INTERVAL=inf)
		survives=$(train survives "n[3-4]" UCX_RC_TIMEOUT=4s)
		await grep -qs "^step 3" hangs.out
		await grep -qs "^step 3" survives.out
		health n2 n4
		links n4 down && links n4 up
		links n2 down
		checked() { health n2 n4 && [[ $(restarts "$hangs") == 1 ]]; }
		await checked
		health n4
		links n2 up
		touch enough
		await grep -qs finished survives.out
		echo "restarts: $(restarts "$hangs") and $(restarts "$survives")"
		cat hangs.out survives.out'
	has 'restarts: 1 and 0'
	has '.*ib-check: n2: restarting the job, which has had no RDMA traffic for 10s after this: .*'
	has '.*ib-check: n4: n4r.:1 lost its link .*'
}
