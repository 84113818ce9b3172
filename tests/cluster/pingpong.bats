#!/usr/bin/env bats
# How a ping-pong gets onto its nodes, and which path it takes. tests/rdma has real traffic.
# shellcheck disable=SC2016
load suite
load controller
load wires

# A site's prolog that looks its job up, and an epilog. Each leaves a trace.
start_with_site_scripts() {
	PROLOG=/etc/slurm/prolog CONF="Epilog=/etc/slurm/epilog"$'\n'"${CONF:-}" start_wired "$@"
	before_prolog "scontrol show job \$SLURM_JOB_ID >/dev/null || exit 1"
	put /etc/slurm/epilog '#!/bin/sh' "echo \$SLURMD_NODENAME >>$LAB/home/epilogs"
	admin chmod +x /etc/slurm/epilog
}

@test "root's ping-pong allocates nodes in service, whole and in any partition, so the site's scripts see a job" {
	CONF=$'PartitionName=other Nodes=n[3-4]\nPartitionName=first Nodes=n[1-2]' start_with_site_scripts 'one-rail*4'
	admin scontrol update PartitionName=all State=DOWN
	run -0 admin ib-wired pingpong --quick 'n[1-4]'
	has '4 of 4 ports are sound.'
	await nothing_left
	prints "" drained
	prints "n1 n2 n3 n4" xargs < <(sort "$LAB/home/epilogs")
	prints "2 2" xargs < <(admin squeue -h -t all -o %D)
	prints "4 4" xargs < <(admin squeue -h -t all -o %C)

	# That prolog bars the way to a drained node.
	admin scontrol update NodeName=n4 State=DRAIN Reason=fan
	run -3 admin ib-wired pingpong --quick 'n[1-4]'
	has 'n4  unknown: unreadable: was not tested, as srun could not start a task without a job; the Prolog must .*'
	has '3 of 3 ports are sound, and those of 1 node were not seen.'
	prints fan reason_of n4
	prints n4 drained
}

@test "root's ping-pong names the nodes that are busy, draining or down, and tests the rest" {
	start_wired 'one-rail*5'
	job=$(submit -w 'n[3-4]' 'sleep 600')
	await_state RUNNING "$job"
	admin scontrol update NodeName=n4 State=DRAIN Reason=fan
	admin scontrol update NodeName=n5 State=DOWN Reason=dead
	run -3 admin ib-wired pingpong --quick 'n[1-5]'
	has 'n3  unknown: unreadable: was not tested, as it is busy or reserved, and could not be allocated in 20s'
	has 'n4  unknown: unreadable: was not tested, as it is draining and still has jobs'
	has 'n5  unknown: unreadable: was not tested, as it is down, powered down or not responding'
	has '2 of 2 ports are sound, and those of 3 nodes were not seen.'
	prints "n1 n2" connected_nodes
	await prints "$job" admin squeue -h -o %i

	run -3 admin ib-wired pingpong 'n[1,9]'
	has 'ib-check: the controller knows no node "n9"'
}

@test "a ping-pong reaches a drained node quietly, on all its cores, under a strict default, and keeps its reason" {
	PLUGIN_ARGS=default=strict start_wired 'one-rail*3'
	admin scontrol update NodeName=n2 State=DRAIN Reason=fan
	for count in 0 1 2 3; do bounce n2 "$count" && health n2; done

	# As Slurm confines a step without a job to one core.
	put /usr/local/bin/srun '#!/bin/bash' '[[ $* != *--no-allocate* ]] || set -- --task-prolog=/etc/slurm/confine "$@"' \
		'exec /usr/bin/srun "$@"'
	put /etc/slurm/confine '#!/bin/sh' "taskset -pc 0 \$SLURM_TASK_PID >$LAB/home/confined"
	admin chmod +x /usr/local/bin/srun /etc/slurm/confine
	run -0 admin env PATH=/usr/local/bin:/usr/bin ib-wired pingpong --quick 'n[1-3]'
	[[ $output == Median*$'\n3 of 3 ports are sound.' && -s $LAB/home/confined ]]
	prints "$(nproc)" connected cores
	prints fan reason_of n2
}

@test "a ping-pong starts in a job with --gpus, on all its nodes or some, and keeps other GRES" {
	start_wired 'one-rail*4'
	put /etc/slurm/gres.conf 'Name=gpu File=/dev/null' 'Name=gpu File=/dev/zero' 'Name=nic File=/dev/full'
	admin sed -i '/^NodeName=/s/$/ Gres=gpu:2,nic:1/; $a GresTypes=gpu,nic' /etc/slurm/slurm.conf
	admin sh -c 'kill $(cat /run/n?.pid)'
	restart_controller
	await prints 4 admin sinfo -h -t idle -r -o %D
	for request in '-N3 --gpus=5' '-N3 --gpus=4 --gres=nic:1' '-N3 -n4 --gpus-per-task=1'; do
		run -0 user sh -c "salloc -Q -w 'n[1-3]' $request sh -c 'ib-wired pingpong --quick && ib-wired pingpong --quick n[1-2] &&
			ib-wired pingpong --quick n[2-3]'"
		prints "3 2 2" xargs < <(grep -oP '^\d(?= of \d ports are sound)' <<<"$output")
	done

	put /usr/local/bin/srun '#!/bin/sh' 'echo "$@" >&2' 'env >&2'
	admin chmod +x /usr/local/bin/srun
	run -3 user salloc -Q -N2 --gres=gpu:1,nic:1 env PATH=/usr/local/bin:/usr/bin ib-check pingpong
	has '.* --gres=nic[:=]1 .*'
	has 'ib-check: srun ended before the test did'

	# As salloc --container-image leaves them.
	run -3 user salloc -Q -N2 --ib-check=verbose env PATH=/usr/local/bin:/usr/bin PYXIS_CONTAINER_IMAGE=x \
		{SLURM_SPANK_,}_SLURM_SPANK_OPTION_pyxis_container_image=x ib-check pingpong
	has '.*_SLURM_SPANK_OPTION_ibcheck_ib_check=verbose'
	[[ ${output,,} != *pyxis* ]]
}

@test "a ping-pong starts in a heterogeneous job from sbatch and from salloc, across its components" {
	start_wired 'one-rail*4'
	run -0 user salloc -Q -w n1 : -N2 -w 'n[2-3]' -c2 ib-wired pingpong --quick
	has '3 of 3 ports are sound.'

	put "$LAB/home/script" '#!/bin/sh' '#SBATCH -N2 -w n[1-2]' '#SBATCH hetjob' '#SBATCH -N2 -w n[3-4]' \
		'ib-wired pingpong --quick' 'ib-wired pingpong --quick n[2-3]' 'ib-wired pingpong --quick n[3-4]' \
		'ib-wired pingpong n[4-5]' 'echo done'
	user sbatch -Q -o out script
	await grep -qsx 'done' "$LAB/home/out"
	run cat "$LAB/home/out"
	prints "4 2 2" xargs < <(grep -oP '^\d(?= of \d ports are sound)' <<<"$output")
	has 'ib-check: n5 is not a node of this job'
}

# class_in_job [VARIABLE=VALUE]...: the traffic class and service level of a job's ping-pong.
class_in_job() {
	: >"$LAB/wires/log"
	user env "$@" salloc -Q -N2 ib-wired pingpong --quick >/dev/null
	echo "$(connected class) $(connected level)"
}

@test "a ping-pong takes the traffic class, the ports and the memory ordering that the job's libraries would" {
	start_wired 'roce-rails*2'
	for port in "$LAB"/n?/sys/class/infiniband/*/ports/1; do
		mkdir -p "$port/gid_attrs/types" && echo 'RoCE v2' >"$port/gid_attrs/types/0"
	done
	prints "106 0" class_in_job
	prints relaxed connected ordering

	for device in "$LAB"/n?/sys/class/infiniband/*; do
		mkdir -p "$device/tc/1" && printf 'Global tclass=160\ndst_ip=192.0.2.1,tclass=8\n' >"$device/tc/1/traffic_class"
	done
	prints "160 0" class_in_job

	put /etc/nccl.conf 'NCCL_IB_TC=41' 'NCCL_IB_SL=2' 'NCCL_IB_HCA==mlx5_1:1:0:0'
	prints "41 2" class_in_job
	prints mlx5_1 sort -u < <(cut -d' ' -f2 "$LAB/wires/log")
	prints "96 2" class_in_job NCCL_IB_TC=96

	mkdir -m 755 "$LAB/home/project" && echo 'UCX_IB_TRAFFIC_CLASS=32' >"$LAB/home/project/ucx.conf"
	prints "32 2" class_in_job -C project
}

@test "pingpong --drain keeps to Action=observe and MaxDrained, and only a pass lifts its drain" {
	start_wired 'one-rail*8'
	configure MaxDrained=1 ResumeAfter=1ms 'NodeName=n6 Action=observe'
	wire 0 n3 n6 n7
	run -2 admin ib-wired pingpong --quick --drain 'n[1-8]'
	has 'n6 mlx5_0:1  fail: unreachable: .* \(not drained: Action=observe\)'
	has 'n3 mlx5_0:1  fail: unreachable: .* \(drained\)'
	has 'n7 mlx5_0:1  fail: unreachable: .* \(not drained: MaxDrained.*\)'
	for _ in 1 2 3; do health n3; done
	prints n3 drained

	wire 20000 n3
	admin scontrol update NodeName=n2 State=DRAIN Reason=fan
	run -0 admin ib-wired pingpong --quick --drain 'n[2-3]'
	has 'n3  note: unreachable: passes now \(resumed\)'
	prints n2 drained
}

@test "pingpong --drain holds a drain of ours that fails, with the new reason" {
	start_wired 'one-rail*3'
	configure ResumeAfter=1ms
	hold n2 'ib:down mlx5_0:1 is DOWN'
	wire 0 n2
	run -2 admin ib-wired pingpong --quick --drain 'n[1-3]'
	has 'n2 mlx5_0:1  fail: unreachable: .* \(stays drained, with this reason\)'
	for _ in 1 2 3; do health n2; done
	[[ $(reason_of n2) == 'ib:unreachable mlx5_0:1 no answer from n1 or n3'* ]]
	prints n2 drained
}

@test "pingpong --drain spares a slow node that has another user's job" {
	start_wired 'one-rail*4'
	wire 4000 n3
	await_state RUNNING "$(submit -w n3 'sleep 600')"
	run -2 admin env LD_PRELOAD="${PRELOAD:-}" ASAN_OPTIONS=detect_leaks=0 salloc -Q -N4 ib-wired pingpong --drain
	has 'n3 mlx5_0:1  fail: slow: .* \(not drained: another job on it may be using the link\)'
	prints "" drained
}

@test "so do root's tests outside a job, where the partition lets a job share a node that is allocated whole" {
	CPUS=1 start_wired 'one-rail*4'
	admin scontrol update PartitionName=all OverSubscribe=FORCE:2
	wire 4000 n3
	await_state RUNNING "$(submit -w n3 'sleep 600')"
	run -2 admin ib-wired pingpong --drain 'n[1-4]'
	has 'n3 mlx5_0:1  fail: slow: .* \(not drained: another job on it may be using the link\)'
	prints "" drained
}

@test "root's ping-pong does not pass nodes that have all lost the same rail" {
	start_wired 'eight-rails*3'
	configure Action=observe
	health n{1..3}
	for node in n{1..3}; do lose_link "$node"; done
	run -2 admin ib-wired pingpong --quick 'n[1-3]'
	has 'n\[1-3\]  fail: down: mlx5_0:1 is DOWN.*, by its own check'
	has '21 of 21 ports are sound. To avoid the rest: --exclude=n\[1-3\]'
}
