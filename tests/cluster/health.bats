# HealthCheckProgram: draining idle nodes, and giving ours back.
load suite

fail_and_drain() {
	lose_link "$1"
	health "$1"; health "$1"
	prints "$1" drained
}

@test "run by slurmd, it drains an idle faulty node and undrains it once mended" {
	CONF="HealthCheckProgram=$PROGRAMS/health"$'\nHealthCheckInterval=1' start_cluster one-rail*2
	configure ResumeAfter=2s
	lose_link n2
	await prints n2 drained
	[[ $(reason_of n2) == "ib:down mlx5_0:1 is DOWN (Polling) but holds LID 17, expected ACTIVE; "*" [ib-check]" ]]
	mend_link n2
	await prints "" drained
	await logged "node n2: undrained the node, as it is mended: ib:down"
}

@test "it finds a slurm.conf that is not in the usual place" {
	start_cluster one-rail
	admin sh -c 'cp -a /etc/slurm /etc/elsewhere && rm /etc/slurm/slurm.conf'
	echo '-f /etc/elsewhere/slurm.conf' >"$LAB/n1/slurmd.args"
	on n1 /run/reboot
	await grep -qs elsewhere "$LAB/n1/run/slurm-conf"
	lose_link n1
	health n1; health n1
	prints drain admin env SLURM_CONF=/etc/elsewhere/slurm.conf sinfo -h -o %t
}

@test "it drains on the second failure in a row, not on the first" {
	start_cluster one-rail
	lose_link n1; health n1
	mend_link n1; health n1
	lose_link n1; health n1
	prints "" drained
	health n1
	prints n1 drained
}

@test "it makes no controller call while the node is healthy and not ours" {
	start_cluster one-rail*3
	configure ResumeAfter=0
	fail_and_drain n1
	mend_link n1; health n1
	health n2 n3 # for their stamps
	admin scontrol update node=n3 state=drain reason=upgrade
	calls=$(controller_calls)
	health n1 n2 n3; health n1 n2 n3
	prints "$calls" controller_calls
	prints n3 drained
}

@test "it undrains only after ResumeAfter of clean checks in a row" {
	start_cluster one-rail
	health_later() { on n1 "$LAB_TOOLS/later" "$1" env -i SLURMD_NODENAME=n1 "$PROGRAMS/health"; }
	fail_and_drain n1
	mend_link n1; health n1
	lose_link n1; health_later 400
	mend_link n1; health_later 500
	health_later 900
	prints n1 drained
	health_later 1200
	prints "" drained
}

@test "the third drain in a day waits for an admin, and its reason says so" {
	start_cluster one-rail
	configure ResumeAfter=0
	for third in "" "" n1; do
		set_port "$LAB/n1" mlx5_0:1 "rate=100 Gb/sec (1X NDR)"
		health n1; health n1
		prints n1 drained
		mend_link n1; health n1
		prints "$third" drained
	done
	[[ $(reason_of n1) == *"; resume by hand, as this is the third drain in a day [ib-check]" ]]
}

@test "a drain for errors waits for an admin, though the idle link shows none" {
	start_cluster one-rail
	configure ResumeAfter=0
	health_later() { on n1 "$LAB_TOOLS/later" "$1" env -i SLURMD_NODENAME=n1 "$PROGRAMS/health"; }
	health n1
	set_port "$LAB/n1" mlx5_0:1 counters/symbol_error=5000
	health_later 400; health_later 410
	[[ $(reason_of n1) == "ib:errors mlx5_0:1 had 5000 symbol errors"*"resume by hand"*"[ib-check]" ]]
	health_later 90000; health_later 99000
	run -0 grep -c 'ib:errors' <(reason_of n1)
	run -1 grep ib:errors "$LAB/n1/run/record"
	prints n1 drained
}

@test "Verify= names the drains that no health check lifts" {
	start_cluster one-rail
	configure ResumeAfter=0 Verify=down
	fail_and_drain n1
	mend_link n1; health n1
	[[ $(reason_of n1) == "ib:down "*"; resume by hand, or by ib-check verify [ib-check]" ]]
}

@test "a drain of ours that an admin has reworded or added to is theirs" {
	start_cluster one-rail
	configure ResumeAfter=0
	fail_and_drain n1
	reason="$(reason_of n1) : keep for RMA"
	admin scontrol update node=n1 state=drain reason="$reason"
	health n1
	mend_link n1; health n1; health n1
	prints n1 drained
	prints "$reason" reason_of n1
}

# slurmctld compares whole seconds, and has the boot's to within one. Asked for a reboot in the second of the last,
# it takes the node to be back at once, and never clears the flag.
boot_is_past() {
	local booted
	booted=$(admin env SLURM_TIME_FORMAT=%s scontrol show node n1 | grep -oP 'BootTime=\K\d+')
	((EPOCHSECONDS > booted + 1))
}

@test "our drain is still ours after scontrol reboot, twice over" {
	start_cluster one-rail
	configure ResumeAfter=0
	fail_and_drain n1
	reason=$(reason_of n1)
	for _ in 1 2; do
		boot=$(cat "$LAB/n1/boot_id")
		await boot_is_past
		admin scontrol reboot n1
		await eval "! prints $boot cat $LAB/n1/boot_id"
		await prints drained admin sinfo -h -o %T
		health n1
		prints "$reason" reason_of n1
	done
	mend_link n1; health n1
	prints "" drained
}

@test "a node whose state is in memory asks once after a boot whether it is ours" {
	UPTIME=400 start_cluster one-rail
	configure ResumeAfter=0
	fail_and_drain n1
	on n1 sh -c 'mount -t tmpfs state /var/lib/ib-check'
	mend_link n1; health n1
	prints "" drained
	calls=$(controller_calls)
	health n1
	prints "$calls" controller_calls
}

@test "forget accepts a removed cable, and the node comes back" {
	start_cluster eight-rails
	configure ResumeAfter=0
	health n1
	lose_link n1 mlx5_3:1
	health n1; health n1
	prints n1 drained
	on n1 ib-check forget mlx5_3:1
	health n1
	prints "" drained
}

@test "a drain that was made while the disk was full is still lifted after a reboot" {
	start_cluster one-rail
	configure ResumeAfter=0
	health n1
	on n1 mount -o remount,bind,ro /var/lib/ib-check
	fail_and_drain n1
	on n1 sh -c 'mount -o remount,bind,rw /var/lib/ib-check && rm -r /run/ib-check/*'
	cat /proc/sys/kernel/random/uuid >"$LAB/n1/boot_id"
	mend_link n1; health n1
	prints "" drained
}

@test "two nodes on one host are each drained, and each given back" {
	start_cluster one-rail*3
	configure ResumeAfter=0
	both() { for node in n1 n2; do on n1 env -i SLURMD_NODENAME=$node "$PROGRAMS/health"; done; }
	both
	lose_link n1
	both; both
	prints "n1 n2" drained
	mend_link n1; both
	prints "" drained
}

@test "a node that fails while it waits for a reboot is drained, and is still to be rebooted" {
	start_cluster one-rail*2
	await_state RUNNING "$(submit -N2 'sleep 600')"
	admin scontrol reboot n1
	admin scontrol reboot ASAP reason=kernel n2
	configure MaxDrained=2
	lose_link n1; lose_link n2
	health n1 n2; health n1 n2
	[[ $(reason_of n1) == ib:down* && $(reason_of n2) == kernel* ]]
	[[ $(admin scontrol show node n1) == *REBOOT_REQUESTED* ]]
}
