# shellcheck shell=bash
# Imaginary nodes and waiting, for every suite.

LAB_TOOLS=$(readlink -f "${BASH_SOURCE[0]%/*}")
export PYTHONDONTWRITEBYTECODE=1

# write_tree CASE DIR: gives DIR the adapters of a case in cases.toml.
write_tree() {
	python3 "$LAB_TOOLS/mktree.py" "$LAB_TOOLS/cases.toml" "$1" "$2"
}

# set_port DIR DEVICE:PORT FILE=VALUE...: changes a port's files, each at one stroke.
set_port() {
	local folder=$1/sys/class/infiniband/${2%:*}/ports/${2#*:} pair
	for pair in "${@:3}"; do
		echo "${pair#*=}" >"$folder/.new"
		mv -T "$folder/.new" "$folder/${pair%%=*}"
	done
}

# hang_port DIR DEVICE:PORT: reads of the port's state never return, until set_port writes it again.
hang_port() {
	local folder=$1/sys/class/infiniband/${2%:*}/ports/${2#*:}
	mkfifo "$folder/.new"
	mv -T "$folder/.new" "$folder/state"
}

# await COMMAND...: repeats the command until it succeeds, for at most PATIENCE seconds.
await() {
	local deadline=$((SECONDS + ${PATIENCE:-90}))
	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && return 1; }
		sleep 0.2
	done
}

# prints TEXT COMMAND...: whether the command's output is just that. A command that fails has printed nothing that counts.
prints() {
	local said
	said=$("${@:2}") && [[ $said == "$1" ]]
}

# has PATTERN: a line of the last run's output is just that.
has() {
	# shellcheck disable=SC2154
	grep -qxE -- "$1" <<<"$output" || { echo "no line is: $1" && false; }
}
