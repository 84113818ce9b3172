# Our own failure drains nothing, and stops no job but a strict one.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034
load suite

jobs_run_and_nothing_drains() {
	id=$(submit -N2 'srun hostname')
	await_state COMPLETED "$id"
	prints 0 job RestartCnt "$id"
	printed "$id" n1
	health n1; health n1
	prints "" admin sinfo -h -R
}

strict_job_is_refused() {
	run ! user srun -w n1 --ib-check=strict true
	[[ $output == *"$1"* ]]
	prints "" admin sinfo -h -R
}

@test "a read that never returns" {
	start_cluster one-rail*2
	configure Timeout=1s
	hang_port "$LAB/n1" mlx5_0:1
	jobs_run_and_nothing_drains
	grep -q 'warning: ib:hung mlx5_0 does not answer a read of ports/1/state' "$LAB/home/$id.out"
	strict_job_is_refused ib:hung
	await prints 0 workers
}

@test "a read that not even SIGKILL ends: no probe piles up, and only a minute of it drains" {
	start_cluster one-rail*2
	configure Timeout=1s ResumeAfter=0
	jam_port n1
	jobs_run_and_nothing_drains
	strict_job_is_refused ib:hung
	await prints 1 admin pgrep -c -x worker

	for later in 70 80; do on n1 "$LAB_TOOLS/later" "$later" env SLURMD_NODENAME=n1 "$PROGRAMS/health"; done
	[[ $(reason_of n1) == "ib:hung mlx5_0 has not answered a read of ports/1/state for "* ]]

	free_port n1
	await prints 0 processes -x worker
	health n1
	prints "" drained
}

@test "a worker that crashes" {
	start_cluster narrow-link one-rail
	replace_program worker 'kill -SEGV $$'
	jobs_run_and_nothing_drains
	logged "job $id: gave up, as the worker died: Segmentation fault"
	strict_job_is_refused "could not be checked: the worker died"
}

@test "a worker program that is missing" {
	start_cluster narrow-link one-rail
	BREAKS_WORKER=1
	admin rm "$PROGRAMS/worker"
	jobs_run_and_nothing_drains
	logged "job $id: gave up, as .*cannot start the worker \".*/worker\": No such file"
	strict_job_is_refused "could not be checked"
}

@test "a worker that hangs" {
	FLAGS='' start_cluster narrow-link
	replace_program worker 'exec /bin/sleep 1000'
	id=$(submit hostname)
	await_state COMPLETED "$id"
	logged "job $id: gave up, as the worker did not finish in time"
	prints "" admin sinfo -h -R
}

@test "libslurm is missing" {
	start_cluster narrow-link one-rail
	BREAKS_WORKER=1
	admin sh -c 'rm /usr/lib/*/libslurm.so.*'
	jobs_run_and_nothing_drains
	logged "gave up, .*libslurm.so.[0-9]+: cannot open shared object file"
}

@test "a bad config is logged with its line, and then nothing is drained" {
	start_cluster narrow-link one-rail
	configure Ports=2 'Rate=fast'
	jobs_run_and_nothing_drains
	logged "only observing, as the config is bad: /etc/slurm/ib-check.conf:2: Rate=fast"
}

@test "a full state folder" {
	start_cluster card-left-the-bus one-rail
	on n1 mount -t tmpfs -o size=16k state /var/lib/ib-check
	run ! on n1 sh -c 'cat /dev/zero >/var/lib/ib-check/filler'
	jobs_run_and_nothing_drains
	logged 'cannot write "/var/lib/ib-check/history": No space left on device'
	prints filler on n1 ls /var/lib/ib-check
}

@test "a read-only state folder: an earlier boot's history drains nothing, and a real fault still comes and goes" {
	start_cluster eight-rails one-rail
	configure ResumeAfter=0
	health n1
	on n1 mount -o remount,bind,ro /var/lib/ib-check
	write_tree card-left-the-bus "$LAB/n1"
	cat /proc/sys/kernel/random/uuid >"$LAB/n1/boot_id"
	jobs_run_and_nothing_drains
	logged 'Read-only file system'

	lose_link n1; health n1; health n1
	prints n1 drained
	mend_link n1; health n1
	prints "" drained
}

@test "a read-only state folder: the node's note goes once it is mended, even if the folder is mended with it" {
	start_cluster one-rail
	configure Action=observe
	health n1
	on n1 mount -o remount,bind,ro /var/lib/ib-check
	lose_link n1; health n1
	run -2 user ib-check status
	on n1 mount -o remount,bind,rw /var/lib/ib-check
	mend_link n1; health n1
	run -0 user ib-check status

	calls=$(calls_of NODE_INFO_SINGLE)
	health n1
	prints "$calls" calls_of NODE_INFO_SINGLE
}

@test "a read-only state folder: the node's note goes if a reboot mends both" {
	start_cluster one-rail
	configure Action=observe
	health n1
	on n1 mount -o remount,bind,ro /var/lib/ib-check
	lose_link n1; health n1
	run -2 user ib-check status
	on n1 sh -c 'mount -o remount,bind,rw /var/lib/ib-check && rm -r /run/ib-check/*'
	cat /proc/sys/kernel/random/uuid >"$LAB/n1/boot_id"
	mend_link n1; health n1
	run -0 user ib-check status
}

@test "a read-only state folder: a loss that was logged before it does not keep the node from its drain" {
	start_cluster one-rail*2
	health n1
	id=$(submit -w n1 'touch started; until [ -e lost ]; do sleep 0.1; done; false')
	await test -e "$LAB/home/started"
	lose_link n1; touch "$LAB/home/lost"
	await_state FAILED "$id"
	logged 'link event: mlx5_0:1 lost its link'
	on n1 mount -o remount,bind,ro /var/lib/ib-check
	health n1; health n1
	prints n1 drained
}

@test "a read-only run folder" {
	start_cluster narrow-link one-rail
	on n1 mount -o remount,bind,ro /run/ib-check
	jobs_run_and_nothing_drains
	strict_job_is_refused "$NARROW"
}

@test "a controller that is away" {
	PLUGIN_ARGS=hold=5s PROLOG=/etc/slurm/prolog start_cluster narrow-link one-rail
	admin sh -c 'sed "s/^ClusterName.*/&\nSlurmctldPort=6999\nMessageTimeout=2/" /etc/slurm/slurm.conf >/etc/slurm/away.conf'
	before_prolog 'export SLURM_CONF=/etc/slurm/away.conf'
	jobs_run_and_nothing_drains
	logged "job $id: could not see to the drain: cannot load the node: Unable to contact slurm controller"
	strict_job_is_refused "$NARROW"
}

@test "a worker that has left its step still ends at its deadline" {
	CONF=MessageTimeout=100 start_cluster narrow-link
	admin sh -c 'kill -STOP "$(cat /run/ctld.pid)"'
	# The plugin starts a worker with the default signal settings.
	on n1 env -i --default-signal SLURMD_NODENAME=n1 SLURM_JOB_ID=1 "$PROGRAMS/worker" refresh
	on n1 env -i --default-signal SLURMD_NODENAME=n1 SLURM_JOB_ID=1 "$PROGRAMS/worker" failed-step tasks >/dev/null 2>&1 3>&- 4>&-
	(($(workers) > 0))
	PATIENCE=60 await prints 0 workers
}
