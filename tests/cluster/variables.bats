# What a job finds in its environment. tests/mpi shows that the libraries obey it.
# shellcheck disable=SC2016
load suite

# Newer Slurm sets a few such variables itself, for the launchers.
ours() {
	grep -E '^(OMPI_|UCX_|NCCL_|I_MPI_|IB_CHECK)' | grep -vE '^(OMPI_MCA_plm|I_MPI_HYDRA)' | sort
}

@test "srun and sbatch jobs are steered around the phantom port" {
	start_cluster phantom-port
	run -0 user srun printenv OMPI_MCA_btl_openib_if_exclude
	[[ $output == mlx4_0:2 ]]
	id=$(submit 'printenv OMPI_MCA_btl_openib_if_exclude')
	await_state COMPLETED "$id"
	prints mlx4_0:2 output_of "$id"
	prints "" drained
}

@test "True Scale and Omni-Path nodes get their transport" {
	start_cluster true-scale omni-path
	run -0 user srun -w n1 printenv OMPI_MCA_mtl I_MPI_TMI_PROVIDER
	[[ $output == $'^psm2,ofi\npsm' ]]
	run -1 user srun -Q -w n2 printenv I_MPI_TMI_PROVIDER
	prints 0 user srun -w n2 printenv OMPI_MCA_mtl_psm_priority
}

@test "a script's own default for the transport is kept" {
	start_cluster true-scale
	id=$(submit 'echo ${OMPI_MCA_mtl:-none}; OMPI_MCA_mtl=${OMPI_MCA_mtl:-ofi}; echo $OMPI_MCA_mtl')
	await_state COMPLETED "$id"
	prints $'none\nofi' output_of "$id"
}

@test "an include list behind a line of --multi-prog keeps our list out" {
	start_cluster phantom-port
	put "$LAB/home/wrap" '#!/bin/sh' 'OMPI_MCA_btl_openib_if_include=mlx4_0:1 exec "$@"'
	put "$LAB/home/wrapped.conf" '0 ./wrap printenv OMPI_MCA_btl_openib_if_exclude'
	put "$LAB/home/plain.conf" '0 printenv OMPI_MCA_btl_openib_if_exclude'
	admin chmod +x "$LAB/home/wrap"
	run -1 user srun -Q --multi-prog wrapped.conf
	prints mlx4_0:2 user srun --multi-prog plain.conf
}

@test "a healthy node's job gets nothing, sees nothing, and costs the controller no call unless its script is held" {
	start_cluster eight-rails no-adapter
	calls=$(controller_calls)
	user srun -N2 true
	submit -w n1 'srun true; touch ended'
	await test -e "$LAB/home/ended"
	prints "$calls" controller_calls
	id=$(submit -N2 'env >batch.env; srun env >step.env')
	await_state COMPLETED "$id"
	prints "" output_of "$id"
	prints "" ours <"$LAB/home/batch.env"
	prints "" ours <"$LAB/home/step.env"
	prints "" cat "$LAB/syslog"
}

@test "the user's own value is kept, also one that the script sets later" {
	start_cluster phantom-port
	run -0 user env OMPI_MCA_btl_openib_if_exclude=mine srun printenv OMPI_MCA_btl_openib_if_exclude
	[[ $output == mine ]]
	id=$(submit 'OMPI_MCA_btl_openib_if_exclude=later srun printenv OMPI_MCA_btl_openib_if_exclude')
	await_state COMPLETED "$id"
	prints later output_of "$id"
}

@test "no step inherits another node's values" {
	start_cluster true-scale one-rail phantom-port
	id=$(submit -N3 'srun sh -c "env >\$SLURMD_NODENAME.env"; srun -N1 -n1 -w n3 srun -N1 -n1 --overlap -w n2 env >inner.env')
	await_state COMPLETED "$id"
	grep -qx 'I_MPI_TMI_PROVIDER=psm' "$LAB/home/n1.env"
	prints "" ours <"$LAB/home/n2.env"
	grep -qx 'OMPI_MCA_btl_openib_if_exclude=mlx4_0:2' "$LAB/home/n3.env"
	run -1 grep I_MPI_TMI "$LAB/home/n3.env"
	grep -qx SLURMD_NODENAME=n2 "$LAB/home/inner.env"
	prints "" ours <"$LAB/home/inner.env"
}

@test "the plugin steers by itself where no prolog has run" {
	PROLOG=/bin/true start_cluster phantom-port
	run -0 user srun printenv OMPI_MCA_btl_openib_if_exclude
	[[ $output == mlx4_0:2 ]]
}

@test "a job cannot pose as another node to get that node's config" {
	PROLOG=/bin/true start_cluster phantom-port
	configure 'NodeName=other Ports=4 Steer=none'
	run -0 user env SLURMD_NODENAME=other srun --ib-check=strict printenv OMPI_MCA_btl_openib_if_exclude
	[[ $output == mlx4_0:2 ]]
}

@test "with the plugin alone, a node whose host name differs still gets its own config lines" {
	PROLOG=/bin/true start_cluster phantom-port
	on n1 hostname other
	configure 'NodeName=n1 Steer=ucx' 'NodeName=other Steer=none'
	run -0 user env SLURMD_NODENAME=other srun --ib-check=verbose true
	[[ $output == "ib-check: n1: verdict ok, mode auto; set UCX_NET_DEVICES=mlx4_0:1"* ]]

	# Nor does it go by a fresh record that was made under the host's name.
	on n1 env -i "$PROGRAMS/worker" refresh
	run -0 user srun printenv UCX_NET_DEVICES
}

# nccl_net [OPTION]... COMMAND...: NCCL_NET in a strict step, as a command that prints its environment has it.
nccl_net() {
	user srun -N2 --ib-check=strict "$@" | awk -F= '$1 == "NCCL_NET" { net = $2 } $1 == "UCX_TLS" { ran = 1 }
		END { if (ran) print net ? net : "unset" }'
}

@test "strict sets NCCL_NET only where no network plugin may be in play" {
	start_cluster one-rail*2
	prints IB nccl_net env
	put "$LAB/home/hpcx/libnccl-net.so" ""
	prints unset nccl_net --export="ALL,LD_LIBRARY_PATH=/lib:$LAB/home/hpcx" env

	# A script is found behind a wrapper, and by PATH.
	put /usr/bin/plain '#!/bin/sh' '# module load hpcx' env
	put /usr/bin/loading '#!/bin/sh' 'false && module load hpcx' env
	admin chmod +x /usr/bin/plain /usr/bin/loading
	prints IB nccl_net nice plain
	prints unset nccl_net nice loading
	prints unset nccl_net sh -c 'env || apptainer exec image true'

	gcc -shared -Wl,-soname,libnccl-net.so -x c -o "$LAB/plugin.so" /dev/null
	admin sh -c "cp $LAB/plugin.so /usr/local/lib/libnccl-net.so && ldconfig -X"
	prints unset nccl_net env
}

@test "verbose says at each step what is left out, and why" {
	start_cluster phantom-port
	put "$LAB/home/setup" 'true' 'eval "$(true)"'
	run -0 user salloc -Q sh -c 'srun --ib-check=verbose true; srun --ib-check=verbose bash -c ". ./setup"'
	((${#lines[@]} == 2))
	[[ $output == *'this step gets no OMPI_MCA_btl_openib_if_exclude or '*', as "eval "$(true)"" in ./setup cannot be followed' ]]
}

@test "the option of a plugin such as pyxis shows that a step runs in a container" {
	start_cluster one-rail*2
	gcc -shared -fPIC -x c -o "$LAB/pyxis.so" - <<-'END'
		#include <stddef.h>
		#include <slurm/spank.h>
		SPANK_PLUGIN(pyxis, 1)
		struct spank_option spank_options[] = { { "container-image", "IMAGE", "", 1 }, SPANK_OPTIONS_TABLE_END };
		int slurm_spank_init(spank_t spank, int argc, char **argv) { return 0; }
	END
	put /etc/slurm/plugstack.conf "optional $LAB/pyxis.so" "optional $PLUGIN"
	prints IB nccl_net env
	prints unset nccl_net --container-image=a env
}

@test "a script that pyxis is to mount keeps its default list, though ib-check is listed first" {
	start_cluster phantom-port
	gcc -shared -fPIC -x c -o "$LAB/pyxis.so" - <<-'END'
		#include <stddef.h>
		#include <slurm/spank.h>
		SPANK_PLUGIN(pyxis, 1)
		struct spank_option spank_options[] = { { "container-mounts", "LIST", "", 1 }, SPANK_OPTIONS_TABLE_END };
		int slurm_spank_init(spank_t spank, int argc, char **argv) { return 0; }
	END
	put /etc/slurm/plugstack.conf "optional $PLUGIN" "required $LAB/pyxis.so"
	put "$LAB/home/run.sh" ': "${NCCL_IB_HCA:=mine}"'
	local show='echo "${NCCL_IB_HCA:-unset}$IB_CHECK_MOUNTS"'
	prints unset user srun --container-mounts="/tmp:/data,$LAB/home:/project" sh -c "$show" /project/run.sh
	prints ^=mlx4_0:2 user srun --container-mounts=/tmp:/project sh -c "$show" /project/run.sh
}

@test "an image's nccl.conf stays in force under a plugin that enters the container before ours runs" {
	start_cluster phantom-port
	gcc -D_GNU_SOURCE -shared -fPIC -x c -o "$LAB/pyxis.so" - <<-'END'
		#include <sched.h>
		#include <stddef.h>
		#include <sys/mount.h>
		#include <slurm/spank.h>
		SPANK_PLUGIN(pyxis, 1)
		struct spank_option spank_options[] = { { "container-image", "IMAGE", "", 1 }, SPANK_OPTIONS_TABLE_END };
		int slurm_spank_init(spank_t spank, int argc, char **argv) { return 0; }
		int slurm_spank_task_init_privileged(spank_t spank, int argc, char **argv)
		{
			return unshare(CLONE_NEWNS) || mount("", "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
			       mount(argv[0], "/etc/nccl.conf", NULL, MS_BIND, NULL);
		}
	END
	put /etc/slurm/plugstack.conf "required $LAB/pyxis.so $LAB/image.conf" "optional $PLUGIN"
	put /etc/nccl.conf ""
	echo NCCL_DEBUG=INFO >"$LAB/image.conf"
	prints ^=mlx4_0:2 user srun --container-image=a sh -c 'echo "${NCCL_IB_HCA:-unset}"'
	echo NCCL_IB_HCA=mlx4_0 >"$LAB/image.conf"
	prints unset user srun --container-image=a sh -c 'echo "${NCCL_IB_HCA:-unset}"'

	# The same file stands for a script that only the container has.
	echo 'echo "${UCX_NET_DEVICES:=mine}"' >"$LAB/image.conf"
	run -0 user srun --ib-check=verbose --container-image=a sh /etc/nccl.conf
	[[ $output == *"no UCX_NET_DEVICES, as its container sets its own"* ]]
	has mine
}
