# shellcheck shell=bash
# Accounting for a cluster of cluster.bash: a real slurmdbd on a real MariaDB. Both run inside the cluster's
# namespaces, keep their data in its /run, and end with it.

# sql STATEMENT...: runs them on the accounting database.
sql() {
	admin mariadb --no-defaults -S /run/mariadb/socket -N -B slurm <<<"$*"
}

listens_on() {
	[[ $(admin ss -Hltn) == *:$1\ * ]]
}

port_is_closed() {
	! listens_on "$1"
}

# start_daemon LOG COMMAND...: the test runner waits for all who hold its descriptors 3 and 4.
start_daemon() {
	admin setsid -f "${@:2}" </dev/null >>"$LAB/$1" 2>&1 3>&- 4>&-
}

# Without grant tables, MariaDB starts on an empty folder and takes any user.
start_mariadb() {
	admin mkdir -p /run/mariadb/data/slurm
	start_daemon mariadb.log mariadbd --no-defaults --user=root --datadir=/run/mariadb/data --tmpdir=/run/tmp \
		--socket=/run/mariadb/socket --bind-address=127.0.0.1 --skip-grant-tables --skip-name-resolve \
		--innodb-log-file-size=8M --innodb-buffer-pool-size=32M --innodb-use-native-aio=0
	await sql 'select 1' &>/dev/null
}

# start_slurmdbd [LINE]...: with more lines for slurmdbd.conf.
# shellcheck disable=SC2120 # only some tests give any
start_slurmdbd() {
	put /etc/slurm/slurmdbd.conf DbdHost=localhost SlurmUser=root PidFile=/run/dbd.pid "LogFile=$LAB/dbd.log" \
		StorageType=accounting_storage/mysql StorageHost=127.0.0.1 StorageUser=root StorageLoc=slurm "$@"
	admin chmod 600 /etc/slurm/slurmdbd.conf
	start_daemon dbd.stderr slurmdbd -D
	await listens_on 6819
}

# stop_daemon PID-FILE PORT. The id is that inside the cluster's own namespace.
stop_daemon() {
	local pid
	pid=$(admin cat "$1")
	admin sh -c "kill $pid"
	await port_is_closed "$2"
	await prints '' admin sh -c "ps -o stat= -p $pid | sed /Z/d"
}

stop_slurmdbd() {
	stop_daemon /run/dbd.pid 6819
}

start_controller() {
	start_daemon ctld.stderr slurmctld -D
	await listens_on 6817
	await prints '' admin sinfo -h -t unknown -o %N
}

# restart_controller [LINE]...: with more lines for slurm.conf.
restart_controller() {
	stop_daemon /run/ctld.pid 6817
	printf '%s\n' "$@" | admin tee -a /etc/slurm/slurm.conf >/dev/null
	start_controller
}

# start_accounting [LINE]...: gives a running cluster its accounting, with more lines for slurm.conf.
start_accounting() {
	start_mariadb
	start_slurmdbd
	restart_controller AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=localhost "$@"
	await prints lab admin sacctmgr -n -P show cluster format=cluster
}
