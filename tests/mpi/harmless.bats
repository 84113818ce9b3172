# A job that worked must work the same, and what the user or the site has chosen must stay in force.
load suite

# The imaginary adapters move no data, so UCX may open them but must send over TCP.
ALLREDUCES="mpirun.openmpi allreduce.openmpi; srun -K --mpi=pmix allreduce.openmpi
	$WITH_VERBS UCX_TLS=tcp,self mpiexec.mpich allreduce.mpich"
MPIRUN="mpirun.openmpi --map-by ppr:1:node"
SHOW_TIMEOUT="env OMPI_MCA_btl=openib ompi_info --parsable --level 9 --param btl openib | grep ib_timeout:value"
PHANTOM_UCX="ucx=mlx4_0:1,lo,lab0"
PHANTOM_NCCL="nccl=^=mlx4_0:2"

healthy_cases() {
	python3 - "$LAB_TOOLS/cases.toml" <<-'END'
		import sys, tomllib
		for name, case in tomllib.load(open(sys.argv[1], "rb")).items():
		    if any(e["verdict"] == "ok" and not {"config", "after"} & set(e) for e in case["expect"]):
		        print(name)
	END
}

@test "an allreduce prints the same with and without the plugin, on every healthy case" {
	local cases steered=() i
	mapfile -t cases < <(healthy_cases)
	((${#cases[@]} > 10))
	start_mpi "${cases[@]}"
	pair() { batch -w "n$1,n$(($1 % ${#cases[@]} + 1))" -n2 "$ALLREDUCES"; }
	for ((i = 1; i <= ${#cases[@]}; i += 2)); do
		steered[i]=$(pair "$i")
	done
	put /etc/slurm/plugstack.conf ""
	for i in "${!steered[@]}"; do
		run -0 pair "$i"
		prints 3 count '^2 ranks sum to 3$'
		same "$output" "${steered[i]}"
	done
}

@test "the user's variables stay, whether set before the job or by its script" {
	start_mpi phantom-port phantom-first-port
	local theirs="OMPI_MCA_btl_openib_if_exclude=mine UCX_NET_DEVICES=lo NCCL_IB_HCA=mine"
	local expected=$'n1 openib=mine ucx=lo nccl=mine\nn2 openib=mine ucx=lo nccl=mine'
	same "$expected"$'\n'"$expected" "$(batch -N2 --export="ALL,${theirs// /,}" "srun lists; $MPIRUN lists")"
	same "$expected" "$(batch -N2 "export $theirs; srun lists")"
	prints "n1 openib=mine ucx=lo nccl=mine" batch -w n1 "export $theirs; srun lists"
}

# runs_on_port_one [OPTION]... START: after that start of a script, openib takes port 1 alone and says nothing else.
runs_on_port_one() {
	run -0 batch "${@:1:$#-1}" "${*: -1} $OVER_OPENIB $ALONE allreduce.openmpi"
	summed_on mlx4_0:1
}

# Beside an exclude list of ours, Open MPI would abort.
@test "an include list still works: in the environment, the script, or the user's or the site's file" {
	start_mpi 'phantom-port*2'
	runs_on_port_one --export=ALL,OMPI_MCA_btl_openib_if_include=mlx4_0:1 ""
	runs_on_port_one "export OMPI_MCA_btl_openib_if_include=mlx4_0:1;"
	runs_on_port_one -N2 "export OMPI_MCA_btl_openib_if_include=mlx4_0:1;"
	put "$LAB/home/.openmpi/mca-params.conf" "btl_openib_if_include = mlx4_0:1"
	runs_on_port_one -N2 ""
	rm "$LAB/home/.openmpi/mca-params.conf"
	site_params "btl_openib_if_include=mlx4_0:1"
	runs_on_port_one ""
}

@test "an include list on mpirun's command line keeps our list off the other nodes too" {
	start_mpi 'phantom-port*2'
	run -0 batch -N2 "$MPIRUN --mca btl_openib_if_include mlx4_0:1 lists"
	prints 2 count "openib= $PHANTOM_UCX"
}

@test "an include list in a comment does not count" {
	start_mpi phantom-port
	site_params "# btl_openib_if_include = mlx4_0:1"
	prints "n1 openib=mlx4_0:2 $PHANTOM_UCX $PHANTOM_NCCL" batch $'  # export OMPI_MCA_btl_openib_if_include=x\nlists'
}

@test "an include list that a program prints, or that a variable takes to mpirun, still works" {
	start_mpi phantom-port
	put "$LAB/home/tool" '#!/bin/sh' "echo export OMPI_MCA_btl_openib_if_include=mlx4_0:1"
	chmod +x "$LAB/home/tool"
	# shellcheck disable=SC2016
	for more in '' 'eval "$(ib-check env)";'; do runs_on_port_one "eval \"\$(./tool)\"; $more"; done
	run -0 batch --export="ALL,FLAGS=--mca btl_openib_if_include mlx4_0:1" "$MPIRUN \$FLAGS lists"
	prints 1 count "openib= "
}

@test "an include list in a site's launcher on PATH, or in a Python script, still works" {
	start_mpi phantom-port
	put /usr/bin/runapp '#!/bin/sh' 'export OMPI_MCA_btl_openib_if_include=mlx4_0:1' 'exec "$@"'
	admin chmod +x /usr/bin/runapp
	put "$LAB/home/run.py" 'import os, sys' 'os.environ["OMPI_MCA_btl_openib_if_include"] = "mlx4_0:1"' \
		'os.execvp(sys.argv[1], sys.argv[1:])'
	for launcher in runapp "python3 run.py"; do
		run -0 batch "$launcher $OVER_OPENIB $ALONE allreduce.openmpi"
		[[ $output == *"queue pair on mlx4_0:1"* ]]
	done
}

@test "an include list in a wrapper that mpirun starts keeps our list off every node, whichever is first" {
	start_mpi only-second-port-cabled phantom-port
	put "$LAB/home/wrapper" '#!/bin/sh' 'export OMPI_MCA_btl_openib_if_include=mlx4_0' 'exec "$@"'
	chmod +x "$LAB/home/wrapper"
	run -0 batch -N2 "$MPIRUN ./wrapper lists; mpiexec.mpich -ppn 1 ./wrapper lists"
	prints 2 count "^n2 openib= $PHANTOM_UCX"
}

@test "an include list in a file that mpirun is given still works" {
	start_mpi phantom-port
	put "$LAB/home/mine.tune" "--mca btl_openib_if_include mlx4_0:1"
	run -0 batch "$MPIRUN --tune mine.tune $OVER_OPENIB allreduce.openmpi"
	summed_on mlx4_0:1
}

@test "the site's exclude list is added to each node's, and its other settings stay" {
	start_mpi phantom-port phantom-first-port only-second-port-cabled
	site_params "btl_openib_if_exclude = mlx5_9" "btl_openib_ib_timeout = 27"
	run -0 batch -N3 "$MPIRUN lists; $MPIRUN $SHOW_TIMEOUT"
	prints 1 count "^n1 openib=mlx4_0:2,mlx5_9 "
	prints 1 count "^n2 openib=mlx4_0:1,mlx5_9 "
	prints 1 count "^n3 openib=mlx5_9 "
	prints 3 count ":btl_openib_ib_timeout:value:27"
}

@test "the site's override file draws no warning" {
	start_mpi phantom-port
	put /etc/openmpi/openmpi-mca-params-override.conf "btl_openib_if_exclude = mlx4_0:2"
	runs_on_port_one ""
}

@test "the site's ucx.conf and nccl.conf stay in force" {
	start_mpi 'phantom-port*2'
	put /etc/ucx/ucx.conf "UCX_NET_DEVICES=lab0"
	put /etc/nccl.conf "NCCL_IB_HCA=mlx4_0"
	run -0 batch -N2 "srun lists; $MPIRUN lists"
	prints 4 count " openib=mlx4_0:2 ucx=lab0 nccl=$"
}

# UCX reads 199 bytes of a line, and the TCP devices stand last.
@test "a list that is too long for UCX's file is left out of it, and not cut short" {
	local devices="UCX_MODULES=none ucx_info -p -w -u t | grep -o 'tcp/.*' | sort | xargs"
	start_mpi 'many-rails*2'
	configure Exclude=mlx5_24
	prints "tcp/lab0 tcp/lo" batch -N2 "$devices"
	prints 199 wc -L <"$LAB/n1/run/ucx/ucx.conf"
	configure Exclude=mlx5_6 # one byte more
	prints "tcp/lab0 tcp/lo" batch -N2 "$devices"
	run -0 batch -N2 "srun printenv UCX_NET_DEVICES"
	prints 2 count '^mlx5_7:1,.*,mlx5_24:1,lo,lab0$'
}

# Open MPI drops a whole list of tune files if one is missing.
@test "the user's tune file stays in force, even where the node's is missing as in a container" {
	start_mpi phantom-port phantom-first-port
	put "$LAB/home/mine.tune" "--mca btl_openib_ib_timeout 27"
	local hidden="unshare -r -m sh -c 'mount -t tmpfs none /run/ib-check && $SHOW_TIMEOUT'"
	run -0 batch -N2 --export=ALL,OMPI_MCA_mca_base_envar_file_prefix=mine.tune "$MPIRUN lists
		$MPIRUN $SHOW_TIMEOUT
		$hidden
		srun --ib-check=off printenv OMPI_MCA_mca_base_envar_file_prefix"
	prints 1 count "^n1 openib= "
	prints 1 count "^n2 openib=mlx4_0:1 "
	prints 3 count ":btl_openib_ib_timeout:value:27"
	prints 2 count "^mine.tune$"
	((${#lines[@]} == 7))
}

@test "Open MPI does not warn of our tune file in a container that the script starts" {
	start_mpi 'phantom-port*2'
	put /usr/bin/apptainer '#!/bin/sh' 'shift 2' "exec unshare -r -m sh -c 'mount -t tmpfs none /run/ib-check && exec \"\$@\"' sh \"\$@\""
	admin chmod +x /usr/bin/apptainer
	run -0 batch -N2 "apptainer exec image $SHOW_TIMEOUT"
	[[ ${#lines[@]} == 1 && $output == *:value:20 ]]
}

@test "the user's UCX_CONFIG_DIR stays in force, and so does a ucx.conf in the working folder" {
	start_mpi phantom-port phantom-first-port
	put "$LAB/home/mine/ucx.conf" "UCX_NET_DEVICES=lab0"
	run -0 batch -N2 --export="ALL,UCX_CONFIG_DIR=$LAB/home/mine" "$MPIRUN lists; mpiexec.mpich -ppn 1 lists"
	prints 4 count " ucx=lab0 "
	run -0 user srun -N2 --chdir=mine lists
	prints 2 count " ucx=lab0 "

	put "$LAB/home/mine/ucx.conf" "UCX_RNDV_THRESH=12345"
	run -0 batch -N2 --export="ALL,UCX_CONFIG_DIR=$LAB/home/mine" "mpiexec.mpich -ppn 1 lists
		srun ucx_info -c | grep RNDV_THRESH"
	prints 1 count "^n1 .* ucx=mlx4_0:1,"
	prints 1 count "^n2 .* ucx=mlx4_0:2,"
	prints 2 count "^UCX_RNDV_THRESH=12345"
}
