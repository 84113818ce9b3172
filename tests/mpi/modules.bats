# An include list that a module or a sourced file sets, beside which Open MPI would abort on our exclude list.
# shellcheck disable=SC2016
load suite

INCLUDE=OMPI_MCA_btl_openib_if_include

# It must not name the include list itself.
SHOW='echo "include=$(printenv | sed -n "s/^OMPI.*_if_include=//p") exclude=$OMPI_MCA_btl_openib_if_exclude ucx=${UCX_NET_DEVICES%%,*}"'

# Debian's two packages conflict, so each is unpacked in the cluster that needs it.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	apt-get -qq download lmod environment-modules 2>/dev/null ||
		{ apt-get -qq update && apt-get -qq download lmod environment-modules; }
}

# start_with PACKAGE [CASE]: a cluster with that module command, which a script gets from $INIT.
start_with() {
	start_mpi "${2:-phantom-port}"
	dpkg-deb -x "$BATS_FILE_TMPDIR/$1"_*.deb "$LAB/package"
	admin cp -R "$LAB/package"/{usr,etc} /
	[[ $1 == lmod ]] && INIT=". /etc/profile.d/lmod.sh" || INIT=". /etc/profile.d/modules.sh"
	[[ $1 == lmod ]] && MODULES=/etc/lmod/modules || MODULES=/etc/environment-modules/modules
}

tcl() {
	put "$MODULES/$1" '#%Module' "${@:2}"
}

lua() {
	put "$MODULES/$1.lua" "${@:2}"
}

# Each shows what the real command set, and that UCX's list is there either way.
includes() {
	prints "include=mlx4_0:1 exclude= ucx=mlx4_0:1" last_line "$1"
}

is_steered() {
	prints "include= exclude=mlx4_0:2 ucx=mlx4_0:1" last_line "$1"
}

last_line() {
	put "$LAB/home/job" "${INIT:-}" "$1" "$SHOW"
	user srun bash job | tee /dev/stderr | tail -n 1
}

# What the two programs have in common.
follows_tcl_modules() {
	tcl openmpi/1.10.7 "setenv $INCLUDE mlx4_0:1"
	tcl openmpi/4.1.4 "# setenv $INCLUDE mlx4_0:1" "setenv MPI_HOME /usr"
	tcl app/1 "if {![is-loaded openmpi]} { module load openmpi/1.10.7 }"
	tcl gcc/12 "set root $MODULES" 'prepend-path MODULEPATH $root/.gcc'
	tcl .gcc/mpi/1 "setenv $INCLUDE mlx4_0:1"

	is_steered "module load openmpi"
	is_steered "module load openmpi/4.1.4 gcc # module load app"
	includes 'version=1.10.7; module purge && module --force load "openmpi/$version" 2>/dev/null'
	includes "ml app"
	includes "module load openmpi/1.10"
	includes "module load gcc; module load mpi"
	includes "module use $MODULES/.gcc; module add mpi/1"
	user bash -c "$INIT; module load app; module save mine"
	includes "module restore mine"
	put "$LAB/home/.modulerc" '#%Module' "module-alias old openmpi/1.10.7"
	includes "module load old"
	rm "$LAB/home/.modulerc"
	tcl openmpi/.version 'set ModulesVersion "1.10.7"'
	includes "module load openmpi"
}

# On two nodes, the exclude list would be in the tune file.
runs_mpirun() {
	local job="mpirun.openmpi -n 1 $OVER_OPENIB allreduce.openmpi"
	tcl openmpi/4.1.4 "setenv MPI_HOME /usr"
	tcl tuned/1 "setenv $INCLUDE mlx4_0:1"
	for module in openmpi tuned; do
		for nodes in 1 2; do
			put "$LAB/home/job" '#!/bin/bash -l' "$OVERLAP" "module load $module" "$job"
			user sbatch -Q --wait -N"$nodes" -o out job || { cat "$LAB/home/out" && false; }
			run -0 cat "$LAB/home/out"
			summed_on mlx4_0:1
		done
	done
}

@test "Environment Modules: only a module that sets an include list keeps our exclude list out" {
	start_with environment-modules
	follows_tcl_modules
}

@test "Lmod: only a module that sets an include list keeps our exclude list out" {
	start_with lmod
	follows_tcl_modules
}

@test "Environment Modules: mpirun runs on the good port, with a plain module and with an include list" {
	start_with environment-modules 'phantom-port*2'
	runs_mpirun
}

@test "Lmod: mpirun runs on the good port, with a plain module and with an include list" {
	start_with lmod 'phantom-port*2'
	runs_mpirun
}

@test "Lmod: Lua modulefiles are followed through dependencies, a hierarchy, a default link and PATH" {
	start_with lmod
	lua openmpi/1.10.7 "setenv(\"$INCLUDE\", \"mlx4_0:1\")"
	lua openmpi/4.1.4 "-- setenv(\"$INCLUDE\", \"mlx4_0:1\")" 'help([[Or load("app").]])'
	lua app/1 'local version = "1.10.7"' 'depends_on("openmpi/" .. version)'
	lua gcc/12 'prepend_path("MODULEPATH", pathJoin(os.getenv("HOME"), "Compiler", myModuleName(), myModuleVersion()))'
	put "$LAB/home/Compiler/gcc/12/plain/1.lua" 'setenv("A", "1")'
	put "$LAB/home/Compiler/gcc/12/tuned/1.lua" "pushenv('$INCLUDE', 'mlx4_0:1')"
	lua own/1 "local root = \"$LAB/home/own\"" 'load("gcc")' 'prepend_path("PATH", pathJoin(root, "bin"))'
	put "$LAB/home/own/etc/openmpi-mca-params.conf" "btl_openib_if_include = mlx4_0:1"
	mkdir "$LAB/home/own/bin"

	is_steered "module load openmpi"
	is_steered "module load gcc plain"
	includes "module load app"
	includes "module load gcc tuned"
	prints "include= exclude= ucx=mlx4_0:1" last_line "module load own"
	admin ln -s 1.10.7.lua "$MODULES/openmpi/default"
	includes "module load openmpi"
}

@test "Lmod: mpirun runs when a site's module gets its include list from a file that it loads" {
	start_with lmod
	put /opt/site/mpi.lua "setenv(\"$INCLUDE\", \"mlx4_0:1\")"
	lua named/1 'assert(loadfile("/opt/site/mpi.lua"))("1")'
	lua computed/1 'loadfile(string.lower("/OPT/SITE/MPI.LUA"))()'
	for module in named computed; do
		run -0 batch "$INIT; module load $module; mpirun.openmpi -n 1 $OVER_OPENIB allreduce.openmpi"
		summed_on mlx4_0:1
	done
}

@test "a site's script that runs a program's output keeps our exclude list out, as the user's own does" {
	start_cluster phantom-port
	put /opt/site/env.sh 'eval "$(cat /opt/site/more)"'
	put /opt/site/more "export $INCLUDE=mlx4_0:1"
	includes ". /opt/site/env.sh"
	is_steered ". /etc/profile"
}

@test "a prompt gets no exclude list if any MPI module has an include list" {
	start_with lmod
	lua openmpi/4.1.4 'setenv("A", "1")'
	prints "include= exclude=mlx4_0:2 ucx=mlx4_0:1" user srun bash <<<"$SHOW"
	lua openmpi/1.10.7 "setenv(\"$INCLUDE\", \"mlx4_0:1\")"
	prints "include=mlx4_0:1 exclude= ucx=mlx4_0:1" user srun bash <<<"$INIT; module load openmpi/1.10.7; $SHOW"
}

@test "sourced files are followed however a script names them, and are never run" {
	start_cluster phantom-port
	put "$LAB/home/my env/tuned" "export $INCLUDE=mlx4_0:1"
	put "$LAB/home/my env/outer" '. "$(dirname "${BASH_SOURCE[0]}")/tuned"'
	put "$LAB/home/plain" 'echo $(echo ran >>runs) >/dev/null' '[ -n "$again" ] || { again=1; . ./plain; }'

	is_steered "source plain; [ ! -e missing ] || . ./missing"
	prints 2 wc -l <"$LAB/home/runs"
	includes "source ~/my\\ env/tuned"
	includes 'folder="$HOME/my env"; if true; then . "${folder}/outer"; fi'
	includes "cd 'my env' && . tuned"
	includes 'for each in my*/t*; do . "$each"; done'
	includes '. "$(echo my env/tuned)"'
	includes $'file="my env/tuned"\nif false; then\n\tfile=plain\nfi\n. "$file"'
	prints "include=mlx4_0:1 exclude= ucx=mlx4_0:1" user srun bash -c ". 'my env/tuned'; $SHOW"
	put "$LAB/home/.bash_profile" ". 'my env/tuned'"
	prints "include=mlx4_0:1 exclude= ucx=mlx4_0:1" user srun bash -lc "$SHOW"
}
