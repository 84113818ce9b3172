# shellcheck shell=bash
# Programs from conda-forge, for the suites' setup. They are kept in CONDA_CACHE, which the lab's user must be able to read.

export CONDA_CACHE=${CONDA_CACHE:-/var/cache/ib-check-tests}

# fetch NAME PACKAGE...: installs them in $CONDA_CACHE/NAME, unless they are there.
fetch() {
	[[ ! -e $CONDA_CACHE/$1/fetched ]] || return 0
	command -v micromamba >/dev/null || { echo "This suite needs micromamba." >&2 && return 1; }
	mkdir -p "$CONDA_CACHE"
	rm -rf "${CONDA_CACHE:?}/$1"
	HOME=$CONDA_CACHE micromamba create -q -y -r "$CONDA_CACHE/packages" -p "$CONDA_CACHE/$1" \
		--override-channels -c conda-forge "${@:2}" && touch "$CONDA_CACHE/$1/fetched"
}

# build_nccl_ports RELEASE...: puts a program nccl_ports.RELEASE for each in $PROGRAMS_BUILT.
build_nccl_ports() {
	local here=${BASH_SOURCE[0]%/*} release library offset

	# NCCL opens libibverbs.so and asks it for versioned symbols, so a preload does nothing. The stand-in takes that name.
	gcc -shared -fPIC -o "$PROGRAMS_BUILT/libibverbs.so" "$here/../mpi/fakeverbs.c" -libverbs -Wl,-soname,libibverbs.so \
		-Wl,--version-script=<(echo 'IBVERBS_1.1 { global: *; }; IBVERBS_1.12 { ibv_reg_dmabuf_mr; };')
	for release in "$@"; do
		fetch "nccl-$release" "nccl=$release"
		library=$CONDA_CACHE/nccl-$release/lib/libnccl.so.2
		offset=$(nm "$library" | sed -n 's/ . _Z11ncclNetInitP8ncclComm$//p')
		# shellcheck disable=SC2016
		gcc -D_GNU_SOURCE -DLIBRARY="\"$library\"" -DNET_INIT="0x0$offset" -o "$PROGRAMS_BUILT/nccl_ports.$release" \
			"$here/nccl_ports.c" -Wl,--no-as-needed,-rpath,'$ORIGIN' "$PROGRAMS_BUILT/libibverbs.so"
	done
	chmod -R a+rX "$PROGRAMS_BUILT"
}
