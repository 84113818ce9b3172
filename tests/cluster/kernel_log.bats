# What the kernel tells of an adapter reaches the job, the node's note and the drain reason.
# shellcheck disable=SC2016
load suite

# A file stands in for the node's /dev/kmsg.
start_with_log() {
	start_cluster one-rail
	: >"$LAB/n1.kmsg"
	on n1 sh -c '[ -e /dev/kmsg ] || touch /dev/kmsg; mount --bind "$0" /dev/kmsg' "$LAB/n1.kmsg"
	health n1
}

kernel_logs() {
	printf '%s\n' "3,7,$(on n1 cut -d. -f1 /proc/uptime)000000,-;mlx5_core 0000:01:00.0: $1" " DEVICE=+pci:0000:01:00.0" \
		>>"$LAB/n1.kmsg"
}

@test "a firmware crash and a fall in rate are told to the job that runs, and drain nothing" {
	start_with_log
	id=$(submit "touch runs; $(until_file end)")
	await test -e "$LAB/home/runs"
	kernel_logs "poll_health:795:(pid 0): Fatal error 1 detected"
	set_port "$LAB/n1" mlx5_0:1 "rate=200 Gb/sec (4X HDR)"
	health n1; health n1
	await grep -q 'mlx5_0 was reported by the kernel for a firmware crash' "$LAB/home/$id.out"
	await grep -q 'mlx5_0:1 fell from 400 Gb/s to 200 Gb/s' "$LAB/home/$id.out"
	prints 2 grep -c "link event" "$LAB/syslog"
	[[ $(admin sinfo -h -n n1 -O Comment:3000) == *'{finding,warn,driver,mlx5_0,'*'{driver,own,1,'* ]]
	prints "" drained
}

@test "a prolog that finds a link down names the kernel's cause, with no health check between" {
	start_with_log
	kernel_logs "Port module event[error]: module 0, Cable error, High Temperature"
	set_port "$LAB/n1" mlx5_0:1 "state=1: DOWN" "phys_state=3: Disabled"
	submit true
	await prints n1 drained
	[[ $(reason_of n1) == "ib:down mlx5_0:1 "*"; the kernel reported an overheated module"* ]]
}
