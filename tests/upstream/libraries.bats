# What the steering's rules assume of libraries that Debian 12 lacks.
load ../mpi/suite

# The imaginary adapters move no data.
INTEL="export I_MPI_ROOT=$INTEL_MPI FI_PROVIDER_PATH=$INTEL_MPI/lib FI_PROVIDER=tcp FI_TCP_IFACE=lab0 I_MPI_PIN=0
	$INTEL_MPI/bin/mpiexec -ppn 1"
SUM="2 ranks sum to 3"
UCX_INFO="UCX_MODULES=none $NEW_UCX/bin/ucx_info"

add_gpu() {
	local function=$LAB/$1/sys/bus/pci/devices/0000:f0:00.0
	mkdir "$function"
	echo 0x030200 >"$function/class"
	echo 0x10de >"$function/vendor"
}

@test "Intel MPI prints its sum and nothing else, on Omni-Path and on steered nodes, strict or not" {
	start_mpi 'omni-path*2' phantom-port phantom-first-port
	for pair in n1,n2 n3,n4; do
		for mode in auto strict; do
			same "$SUM" "$(batch -w "$pair" -n2 --ib-check="$mode" "$INTEL allreduce.intel")"
		done
	done
}

@test "Intel MPI answers its provider's variable on stdout, which is why Omni-Path goes without" {
	start_mpi 'omni-path*2'
	configure Transport=psm2
	run -0 batch -N2 "$INTEL allreduce.intel 2>/dev/null"
	[[ $output == *I_MPI_TMI_PROVIDER*"$SUM" ]]
}

@test "under Intel's mpiexec, each rank's UCX has its own node's list" {
	start_mpi phantom-port phantom-first-port only-second-port-cabled
	run -0 batch -N3 "$INTEL sh -c 'echo \$(hostname) \$($UCX_INFO -c | grep ^UCX_NET_DEVICES)'"
	same $'n1 UCX_NET_DEVICES=mlx4_0:1,lo,lab0\nn2 UCX_NET_DEVICES=mlx4_0:2,lo,lab0\nn3 UCX_NET_DEVICES=all' "$output"
}

@test "UCX says nothing of the devices that a GPU might have, in a variable or in the node's file" {
	start_mpi 'eight-rails*2'
	add_gpu n1; add_gpu n2
	configure Exclude=mlx5_4,mlx5_5,mlx5_6,mlx5_7
	for nodes in 1 2; do
		run -0 batch -N"$nodes" "$UCX_INFO -c | grep ^UCX_NET_DEVICES; $UCX_INFO -p -w -u t"
		[[ $output == *,cuda0-mlx5_0:1,* && $output == *tcp/lab0* ]]
		prints 0 count 'WARN'
	done
	run -0 batch --export=ALL,UCX_WARN_INVALID_CONFIG=y "$UCX_INFO -p -w -u t"
	[[ $output == *WARN*cuda0-mlx5_0:1* ]]
}

# ports_opened [OPTION]... START: those that Open MPI 5 gives a queue pair. libfabric, which has no list, is left out.
ports_opened() {
	batch "${@:1:$#-1}" "${*: -1} $WITH_VERBS FAKEVERBS_LOG=1 OMPI_MCA_btl=^ofi OMPI_MCA_mtl=^ofi allreduce.openmpi5" |
		sed -n 's/^queue pair on //p' | sort -u | xargs
}

@test "Open MPI 5's uct BTL gets past UCX's list, and is kept off an excluded rail by a variable or the tune file" {
	start_mpi 'eight-rails*2'
	configure Exclude=mlx5_0,mlx5_2,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_7
	prints "mlx5_0:1 mlx5_1:1" ports_opened "unset OMPI_MCA_btl_uct_memory_domains;"
	prints mlx5_1:1 ports_opened ""
	prints mlx5_1:1 ports_opened -N2 ""
}

psm3_devices() {
	batch "FI_PROVIDER_PATH=$INTEL_MPI/lib LD_LIBRARY_PATH=$INTEL_MPI/lib PSM3_HAL=verbs fi_info -p psm3" |
		grep -o 'domain: mlx5_[0-9]*' | cut -d' ' -f2 | sort -u | xargs
}

@test "PSM3 offers every device but the excluded ones, and the site's psm3.conf stays in force" {
	start_mpi eight-rails
	configure Exclude=mlx5_1,mlx5_2
	prints "mlx5_0 mlx5_3 mlx5_4 mlx5_5 mlx5_6 mlx5_7" psm3_devices
	put /etc/psm3.conf PSM3_NIC=mlx5_3
	prints mlx5_3 psm3_devices
}
