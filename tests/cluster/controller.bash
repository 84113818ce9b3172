# shellcheck shell=bash

# Stops the cluster's slurmctld as systemd would, starts another, and waits until it answers.
restart_controller() {
	# shellcheck disable=SC2016
	admin sh -c 'pid=$(cat /run/ctld.pid) && kill "$pid" &&
		while grep -qs "^State:.[RSD]" "/proc/$pid/status"; do sleep 0.1; done'
	"$@"
	admin setsid -f slurmctld -D >/dev/null 2>&1 3>&- 4>&-
	await admin sinfo >/dev/null 2>&1
}

# Restarts a node's slurmd as systemd would, with no boot.
restart_slurmd() {
	local old
	old=$(admin cat "/run/$1.pid")
	touch "$LAB/$1/stays-up"
	admin kill "$old"
	# shellcheck disable=SC2016
	await admin sh -c '[ "$(cat "/run/$0.pid" 2>/dev/null)" -gt "$1" ] 2>/dev/null' "$1" "$old"
}
