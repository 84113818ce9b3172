# ib-check env, and with it the reading of the user's own files.
load suite

# shell SCRIPT [VARIABLE=VALUE]...: runs a script in a bare POSIX shell, in which `steer` applies the exports.
shell() {
	# shellcheck disable=SC2016
	env -i -C "$BATS_TEST_TMPDIR" PATH="$PATH" HOME="$BATS_TEST_TMPDIR/home" "${@:2}" sh -ec \
		'steer() { eval "$("$0" env --root root --config ib-check.conf --node n1)"; }; '"$1" "$IB_CHECK"
}

# after VARIABLE [VARIABLE=VALUE]...: its value once the exports are applied, or "unset".
after() {
	shell "steer; printenv $1 || echo unset" "${@:2}"
}

write() {
	mkdir -p "$(dirname "$BATS_TEST_TMPDIR/$1")"
	printf '%s\n' "${@:2}" >"$BATS_TEST_TMPDIR/$1"
}

EXCLUDE=OMPI_MCA_btl_openib_if_exclude
TUNE=OMPI_MCA_mca_base_envar_file_prefix

@test "env prints nothing on a healthy node" {
	node one-rail
	run -0 "$IB_CHECK" env --root "$ROOT" --config "$CONFIG"
	[[ -z $output ]]
}

@test "env steers a shell around the phantom port" {
	node phantom-port
	prints mlx4_0:2 after $EXCLUDE
	prints ^=mlx4_0:2 after NCCL_IB_HCA
	[[ $(after UCX_NET_DEVICES), == mlx4_0:1,* ]]
}

@test "env leaves the user's variables alone" {
	node phantom-port
	prints mine after $EXCLUDE $EXCLUDE=mine
	prints unset after $EXCLUDE OMPI_MCA_btl_openib_if_include=
}

@test "env takes back its earlier exports, but not one that the user has changed" {
	node phantom-port
	run -0 shell "steer; NCCL_IB_HCA=mine; echo Steer=none >ib-check.conf; steer; env | grep -E '^(OMPI|UCX|NCCL|NVSHMEM|IB)_'"
	[[ $output == NCCL_IB_HCA=mine ]]
}

@test "env in a multi-node script gives paths, but leaves the user's own tune file alone, however often it runs" {
	node phantom-port
	prints unset after $EXCLUDE SLURM_JOB_NUM_NODES=2
	run -0 shell "steer; steer; printenv $TUNE" SLURM_JOB_NUM_NODES=2
	[[ $output == /*/openmpi.tune && $output != *,* ]]
	prints mine shell "steer; steer; printenv $TUNE" SLURM_JOB_NUM_NODES=2 "$TUNE=mine"
	prints mlx4_0:2 after $EXCLUDE SLURM_JOB_NUM_NODES=2 SLURM_STEP_ID=0
}

@test "env in a multi-node script gives NCCL the node's file, unless that would hide the user's own" {
	node phantom-port
	[[ $(after NCCL_CONF_FILE SLURM_JOB_NUM_NODES=2) == /*/nccl.conf ]]
	prints ^=mlx4_0:2 after NCCL_IB_HCA SLURM_JOB_NUM_NODES=2 OMPI_COMM_WORLD_RANK=0
	prints unset after NCCL_CONF_FILE SLURM_JOB_NUM_NODES=2 IB_CHECK_SET=launcher # the plugin left it out
	write home/.nccl.conf NCCL_DEBUG=INFO
	prints unset after NCCL_CONF_FILE SLURM_JOB_NUM_NODES=2
}

@test "a params file is read however it is spaced, and the last line wins" {
	node phantom-port
	local line
	for line in "btl_openib_if_exclude=a,b" $'\tbtl_openib_if_exclude =  a,b \r' 'btl_openib_if_exclude = "a,b" # c' \
		"--mca btl self -mca btl_openib_if_exclude a,b -x A=1" "-x $EXCLUDE=a,b"; do
		write home/.openmpi/mca-params.conf "btl_openib_if_exclude = earlier" "$line"
		prints mlx4_0:2,a,b after $EXCLUDE
	done
}

@test "comments and longer names are not settings" {
	node phantom-port
	write home/.openmpi/mca-params.conf "# btl_openib_if_include = a" "// btl_openib_if_include = a" \
		"btl_openib_if_include_not = a" "other = btl_openib_if_include"
	write home/ucx.conf "; UCX_NET_DEVICES=a"
	prints mlx4_0:2 after $EXCLUDE
	[[ $(after UCX_NET_DEVICES) == mlx4_0:1* ]]
}

@test "a list that could be misread is left as it is" {
	node phantom-port
	write home/.openmpi/mca-params.conf "btl_openib_if_exclude = a, b"
	prints unset after $EXCLUDE
}

@test "the first Open MPI in PATH has the say, and its override file the last word" {
	node phantom-port
	local path=PATH=one/bin:two/bin:$PATH
	mkdir -p "$BATS_TEST_TMPDIR"/{one,two}/bin
	write one/etc/openmpi-mca-params.conf "btl_openib_if_exclude = one"
	write two/etc/openmpi-mca-params.conf "btl_openib_if_exclude = two"
	prints mlx4_0:2,one after $EXCLUDE "$path"
	write one/etc/openmpi-mca-params-override.conf "btl_openib_if_exclude = final"
	prints unset after $EXCLUDE "$path"
}

@test "the user's ucx.conf and nccl.conf stay in force, even under a name with a comma" {
	node phantom-port
	write a,b/ucx.conf UCX_NET_DEVICES=all
	write home/.nccl.conf NCCL_IB_HCA=mlx4_0
	prints unset after UCX_NET_DEVICES UCX_CONFIG_DIR=a,b
	prints unset after NCCL_IB_HCA
}

@test "NVSHMEM gets a list, unless one of its files maps the ports" {
	node phantom-port
	prints ^mlx4_0:2 after NVSHMEM_HCA_LIST
	write mine NVSHMEM_HCA_PE_MAPPING=mlx4_0:1:2
	prints unset after NVSHMEM_HCA_LIST NVSHMEM_CONF_FILE=mine
	write home/.nvshmem.conf NVSHMEM_HCA_LIST=mlx4_0
	prints unset after NVSHMEM_HCA_LIST
}

@test "a pipe in place of a file is not waited for" {
	node phantom-port
	mkfifo "$BATS_TEST_TMPDIR/pipe"
	prints ^=mlx4_0:2 after NCCL_IB_HCA NCCL_CONF_FILE=pipe
}

@test "quotes and dollars in a user's list stay text" {
	node phantom-port
	write home/.openmpi/mca-params.conf "btl_openib_if_exclude = it's,\$(mine)"
	prints "mlx4_0:2,it's,\$(mine)" after $EXCLUDE
}

@test "a long list is merged whole, and past a limit on a list or a file nothing is set" {
	node phantom-port
	local list
	list=$(seq -s, -f d%g 2000)
	write home/.openmpi/mca-params.conf "btl_openib_if_exclude = $list,mlx4_0:2"
	prints "mlx4_0:2,$list" after $EXCLUDE

	write home/.openmpi/mca-params.conf "btl_openib_if_exclude = $(seq -s, -f d%g 100000)"
	run -0 after NCCL_IB_HCA
	[[ $output == *'not steered, as "'*"/mca-params.conf\" gives $EXCLUDE a value past the limit of 16 KiB"$'\nunset' ]]

	write home/.openmpi/mca-params.conf "$(seq -f '# %g' 200000)" "btl_openib_if_include = mlx4_0:1"
	run -0 after $EXCLUDE
	[[ $output == *'/mca-params.conf" is past the limit of 1 MiB'$'\nunset' ]]
}

@test "env names the port on which the job's GID index has no address" {
	node roce-rails
	gids=$ROOT/sys/class/infiniband/mlx5_1/ports/1/gids
	run -0 shell steer NCCL_IB_GID_INDEX=3
	[[ -z $output ]]
	echo 0000:0000:0000:0000:0000:0000:0000:0000 >"$gids/3"
	for variable in NCCL_IB_GID_INDEX UCX_IB_GID_INDEX; do
		run -0 shell steer "$variable=3"
		[[ $output == *"$variable=3 "*"no address on mlx5_1:1;"* ]]
	done
}

@test "UCX's list on a switchdev node has the rails, and no representor" {
	node switchdev
	echo Exclude=mlx5_8:1 >"$CONFIG"
	prints "vf0:1 vf1:1 vf2:1 vf3:1" xargs < <(after UCX_NET_DEVICES | tr , '\n' | grep :)
}

# interface NAME STATE
interface() {
	write "root/sys/class/net/$1/operstate" "$2"
}

@test "under --root, UCX's list has that node's interfaces, and none of this host's" {
	node phantom-port
	interface far0 up; interface far1 down; interface far2 up
	ln -s ../far0 "$ROOT/sys/class/net/far2/master"
	prints mlx4_0:1,far0 after UCX_NET_DEVICES
}

@test "UCX alone is kept off a lone MANA device, though that leaves it only TCP" {
	node mana-alone
	rm -rf "$ROOT"/sys/class/net/*
	interface far0 up
	prints far0 after UCX_NET_DEVICES
	prints unset after NCCL_IB_HCA
	run -0 "$IB_CHECK" --root "$ROOT" --config "$CONFIG"
	[[ $output == *"UCX is steered around mana_0:1; openib, NCCL, NVSHMEM and PSM3 are not."* ]]
}

@test "UCX is kept off MANA and leftover soft-RoCE beside a real adapter" {
	for case in mana-beside-infiniband leftover-soft-roce; do
		node "$case"
		run -0 after UCX_NET_DEVICES
		[[ $output == mlx?_0:1* && $output != *mana* && $output != *rxe* ]]
	done
}

@test "UCX's list keeps ignored ports, and is left out past 64 names" {
	node eight-rails
	echo Exclude=mlx5_0 Ignore=mlx5_1 >"$CONFIG"
	[[ $(after UCX_NET_DEVICES) == *mlx5_1:1,* ]]
	node eighty-rails
	prints unset after UCX_NET_DEVICES
	[[ $(after "$EXCLUDE") == mlx5_0:1 ]]
}
