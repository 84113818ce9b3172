# --ib-check=requeue: a job that fails after a link has failed under it is restarted.
# shellcheck disable=SC2016,SC2034
load suite
load controller

# A script whose step runs until the test lets this run go on, and then fails on every node.
RUN='${SLURM_RESTART_COUNT:-0}'
FAILS="srun sh -c 'touch up.\$0.\$SLURMD_NODENAME; until [ -e go.\$0 ]; do sleep 0.3; done; exit 1' $RUN"
FAILS_ONCE="[ $RUN != 0 ] || $FAILS"

# under_run RUN NODE FAULT [ARGUMENT]: once that run's step is on the node, gives it the fault and lets the step fail.
under_run() {
	await test -e "$LAB/home/up.$1.$2"
	"$3" "$2" "${@:4}"
	touch "$LAB/home/go.$1"
}

# start_checked CASE...: the first nodes have a health check, and so can lend exclusions.
start_checked() {
	start_cluster "$@"
	health n1 n2
}

all_ends() {
	admin squeue -h -r -t all -O State::,RestartCnt: | tr -d ' ' | sort -u
}

lose_manager() {
	set_port "$LAB/$1" mlx5_0:1 "state=2: INIT"
}

@test "a job whose link bounced is restarted without that node, and told why" {
	start_checked one-rail*3
	id=$(submit -N2 --ib-check=requeue "$FAILS_ONCE")
	under_run 0 n2 bounce
	await_state COMPLETED "$id"
	prints 1 job RestartCnt "$id"
	prints n2 exclusions_of "$id"
	printed "$id" "ib-check: n1: restarting the job after the fault on n2"
	grep -q '^ib-check: n1: this job was restarted after a fault on n2: mlx5_0:1 lost its link' "$LAB/home/$id.out"
}

@test "under default=requeue a port that fails restarts a job, on its own node too" {
	PLUGIN_ARGS=default=requeue start_checked one-rail*2
	id=$(submit --ib-check=strict "$FAILS_ONCE")
	under_run 0 n1 lose_manager
	await_state COMPLETED "$id"
	prints n2 job NodeList "$id"
}

@test "neither the job's own bug nor an earlier run's fault restarts it" {
	start_checked one-rail*2
	id=$(submit -N2 -w 'n[1-2]' --ib-check=requeue "$FAILS")
	touch "$LAB/home/go.1"
	under_run 0 n2 bounce
	await_state FAILED "$id"
	prints 1 job RestartCnt "$id"

	# The node fails for flap before this job starts.
	configure MaxDrained=0
	bounce n1 3
	id=$(submit -N2 --ib-check=requeue 'srun false')
	await_state FAILED "$id"
	prints 0 job RestartCnt "$id"
	grep -q 'warning: ib:flap' "$LAB/home/$id.out"
}

@test "a job is restarted for each new fault" {
	start_checked one-rail*2
	configure Action=observe
	id=$(submit -w 'n[1-2]' --ib-check=requeue "[ $RUN = 4 ] || $FAILS")
	for run in 0 1 2 3; do under_run "$run" n2 bounce $((run + 1)); done
	await_state COMPLETED "$id"
	prints 4 job RestartCnt "$id"
}

@test "an exclusion for a fault ends an hour later" {
	start_checked one-rail*3
	admin scontrol update node=n3 state=drain reason=memory
	id=$(submit -N2 --ib-check=requeue "$FAILS_ONCE")
	under_run 0 n2 bounce
	await prints n2 exclusions_of "$id"
	health_after 3000 n1
	prints n2 exclusions_of "$id"
	health_after 3700 n1
	await_state COMPLETED "$id"
}

@test "a job that succeeds, is cancelled, runs out of time, may not be requeued or did not ask is left alone" {
	CPUS=6 start_checked one-rail*2
	waits="touch up.\$SLURM_JOB_ID; $(until_file go)"
	succeeds=$(submit -N2 --ib-check=requeue "$waits")
	cancelled=$(submit -N2 --ib-check=requeue 'touch up.$SLURM_JOB_ID; sleep 600')
	signalled=$(submit -N2 --ib-check=requeue 'touch up.$SLURM_JOB_ID; exec sleep 600')
	fixed=$(submit -N2 --ib-check=requeue --no-requeue "$waits; false")
	plain=$(submit -N2 "$waits; false")
	late=$(submit -N2 --ib-check=requeue -t 10 'touch up.$SLURM_JOB_ID; sleep 600')
	for id in $succeeds $cancelled $signalled $fixed $plain $late; do await test -e "$LAB/home/up.$id"; done
	# A loss in the very second in which six jobs start is dated to the last few of them.
	await eval "((EPOCHSECONDS > $EPOCHSECONDS))"
	bounce n1
	health n1
	touch "$LAB/home/go"
	user scancel "$cancelled"
	user scancel --batch --signal=TERM "$signalled"
	admin scontrol update job="$late" endtime=now+1
	await_state COMPLETED "$succeeds"
	await_state CANCELLED "$cancelled"
	await_state FAILED "$signalled"
	await_state FAILED "$fixed"
	await_state FAILED "$plain"
	await_state TIMEOUT "$late"
	prints 0 eval 'admin squeue -h -t all -O RestartCnt: | sort -u'
	grep -q 'not restarted .* "sbatch --requeue"' "$LAB/home/$fixed.out"
}

@test "a fault is found on a node whose step succeeds, or outlives the script" {
	start_checked one-rail*4
	health n3
	id=$(submit -N2 --ib-check=requeue "[ $RUN != 0 ] || { ${FAILS/exit 1/exit 0}; exit 1; }
		[ $RUN != 1 ] || { ${FAILS/exit 1/sleep 600} & $(until_file go.1); exit 1; }")
	under_run 0 n2 bounce
	under_run 1 n3 bounce
	await_state COMPLETED "$id"
	prints 'n[2-3]' exclusions_of "$id"
}

# As under a launcher that uses ssh. 1X SDR would refuse any other multi-node step.
@test "a fault is found on a node where the job ran no step, also in a later component" {
	start_checked one-rail*4
	waits="[ $RUN != 0 ] || { touch up.\$SLURM_JOB_ID; $(until_file 'go.$SLURM_JOB_ID'); exit 1; }"
	id=$(submit -N2 --ib-check=requeue --export=NONE "$waits")
	await test -e "$LAB/home/up.$id"
	set_port "$LAB/n2" mlx5_0:1 "rate=2.5 Gb/sec (1X SDR)"
	health n2 && health n2
	prints n2 drained
	touch "$LAB/home/go.$id"
	await_state COMPLETED "$id"
	prints n2 exclusions_of "$id"

	id=$(user sbatch --parsable -o %j.out --ib-check=requeue -w n1 : -N1 --wrap "$waits")
	await_heterogeneous RUNNING "$id"
	await test -e "$LAB/home/up.$id"
	bounce n3
	touch "$LAB/home/go.$id"
	await_heterogeneous COMPLETED "$id"
	prints 'n1 n4' xargs < <(job NodeList "$id")
	run -1 logged 'may not have checked'
}

@test "a job whose script fails while the controller restarts is still restarted" {
	start_checked one-rail*3
	id=$(submit -N2 --ib-check=requeue "[ $RUN != 0 ] || { touch up; $(until_file go); touch failing; exit 1; }")
	await test -e "$LAB/home/up"
	bounce n2
	let_it_fail() { touch "$LAB/home/go" && await test -e "$LAB/home/failing"; }
	restart_controller let_it_fail
	await prints n2 exclusions_of "$id"
}

@test "a job of one node is restarted though the controller was away for that node's check" {
	CONF=MessageTimeout=3 start_checked one-rail*2
	id=$(submit --ib-check=requeue "[ $RUN != 0 ] || { touch up; $(until_file go); exit 1; }")
	await test -e "$LAB/home/up"
	bounce n1
	fail_unheard() { touch "$LAB/home/go" && await logged "waits for the controller"; }
	restart_controller fail_unheard
	await prints n1 exclusions_of "$id"
}

@test "every job that shares the node is restarted, though none has a step there" {
	CPUS=8 start_checked one-rail*2
	waits="[ $RUN != 0 ] || { touch up.\$SLURM_ARRAY_TASK_ID; $(until_file go); exit 1; }"
	submit --array=1-8 -w 'n[1-2]' --ib-check=requeue "$waits"
	for task in {1..8}; do await test -e "$LAB/home/up.$task"; done

	# Slurm dates a job's start in whole seconds.
	started=$EPOCHSECONDS
	await eval '((EPOCHSECONDS > started))'
	health n2
	bounce n2
	health n2
	touch "$LAB/home/go"
	await prints COMPLETED:1 all_ends
}

# The slurmd of 22.05 skips a prolog, or drains its node, if a job comes back in the second after another did.
@test "jobs that are restarted one after another each get their prolog again" {
	PROLOG=/etc/slurm/prolog CPUS=6 start_cluster one-rail
	before_prolog "echo >>$LAB/prologs"
	submit --array=1-6 -w n1 --ib-check=requeue \
		"[ $RUN != 0 ] || { touch up.\$SLURM_ARRAY_TASK_ID; $(until_file 'go.$SLURM_ARRAY_TASK_ID'); exit 1; }"
	for task in {1..6}; do await test -e "$LAB/home/up.$task"; done
	await eval "((EPOCHSECONDS > $EPOCHSECONDS))"
	health n1
	bounce n1
	for task in {1..6}; do
		touch "$LAB/home/go.$task"
		await eval "((EPOCHSECONDS > $EPOCHSECONDS))"
	done
	await prints COMPLETED:1 all_ends
	prints 12 wc -l <"$LAB/prologs"
}

@test "only the task of an array that met the fault is restarted" {
	CPUS=1 start_checked one-rail*3
	id=$(submit --array=1-2 --ib-check=requeue "$FAILS_ONCE")
	await test -e "$LAB/home/up.0.n1"
	under_run 0 n2 bounce
	ends() { admin squeue -h -r -t all -O ArrayTaskID::,State::,RestartCnt: | tr -d ' ' | sort | xargs; }
	await prints "1:FAILED:0 2:COMPLETED:1" ends
}

@test "a heterogeneous job is restarted whole, after a fault in its second component" {
	start_checked one-rail*3
	id=$(user sbatch --parsable -o %j.out --ib-check=requeue -w n1 : -N1 --wrap "${FAILS_ONCE/srun/srun --het-group=0,1}")
	under_run 0 n2 bounce
	await_heterogeneous COMPLETED "$id"
	prints 'n1 n3' xargs < <(job NodeList "$id")
}

# bats test_tags=alone
@test "a fault on any one of 64 nodes restarts the job" {
	CREDENTIAL=30 CPUS=1 start_checked one-rail*65
	id=$(submit -N64 --ib-check=requeue "${FAILS_ONCE/0.3/2}")
	under_run 0 n47 bounce
	await prints n47 exclusions_of "$id"
	prints 1 job RestartCnt "$id"
}

@test "a job keeps its state however many later jobs come to its node, and theirs do not pile up" {
	start_checked one-rail*2
	id=$(submit --ib-check=requeue "$FAILS_ONCE")
	await test -e "$LAB/home/up.0.n1"
	touch -d '2 hours ago' "$LAB/n1/run/job/"{"$id",.cleaned}
	touch "$LAB/n1/run/job/"{5000..6100}
	on n1 env -i SLURMD_NODENAME=n1 SLURM_JOB_ID=$((id + 4096)) SPANK_IB_CHECK_MODE=requeue "$PROGRAMS/prolog"
	(($(find "$LAB/n1/run/job" -name '[0-9]*' | wc -l) <= 1002))
	under_run 0 n1 bounce
	await_state COMPLETED "$id"
	prints 1 job RestartCnt "$id"
}
