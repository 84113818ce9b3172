# ib-check explain.
load suite

@test "explain takes a code in any case, or a pasted reason whose port it fills in" {
	run -0 "$IB_CHECK" explain narrow
	[[ $output == *"Likely causes"*firmware*"Run next"*"ibstat DEVICE PORT"*Cure* ]]
	[[ $("$IB_CHECK" explain ' IB:Narrow') == "$output" ]]
	[[ $("$IB_CHECK" explain 'ib:narrow mlx5_1') == "$output" ]] # cut short by sinfo -R
	run -0 "$IB_CHECK" explain 'ib:narrow mlx5_10:2 is 1X SDR 2.5 Gb/s, expected 4X [ib-check]'
	[[ $output == *"ibstat mlx5_10 2 "* ]]
}

@test "explain finds our reason behind an admin's words" {
	reason='ib:init mlx5_0:1 is INIT with its link up [ib-check]'
	run -0 "$IB_CHECK" explain "$reason"
	[[ $("$IB_CHECK" explain "firmware update pending; $reason") == "$output" ]]
	[[ $("$IB_CHECK" explain "ticket 4711: $reason") == "$output" ]]
}

@test "explain puts no name into a command that a shell would act on" {
	run -0 "$IB_CHECK" explain 'ib:down a;reboot:1 is DOWN'
	[[ $output == *"ibstat DEVICE PORT"* ]]
}

@test "explain refuses an unknown code, and lists the codes" {
	SLURM_CONF=$BATS_TEST_TMPDIR/none run -3 "$IB_CHECK" explain narow
	[[ $output == *'unknown code "narow"; the codes are narrow, down, '* ]]
}

@test "explain alone gives each of the node's findings, and each code's advice once" {
	node two-rails-in-init
	set_port "$ROOT" mlx5_9:1 "rate=2.5 Gb/sec (1X SDR)"
	run -0 ib_check explain
	[[ $output == "n1: fail"*"fail: mlx5_9:1 is 1X SDR"*"ibstat mlx5_9 1"*"warn: mlx5_6:1"*"warn: mlx5_8:1"*opensm* ]]
	(($(grep -c '^Cure' <<<"$output") == 2))
}

@test "explain names the card's PCI address where a command needs it" {
	node pcie-trained-down
	run -0 ib_check explain
	[[ $output == *"lspci -vv -s 0000:01:00.0 "* ]]
}

@test "explain on a healthy node lists the codes" {
	node one-rail
	run -0 ib_check explain
	[[ $output == "n1: ok"*"no finding"*narrow*unreadable* ]]
}

@test "explain tells a technician which card it is, and where" {
	node labelled-card
	run -0 ib_check explain
	for fact in MT2321X04711 "Slot           7" 0000:01:00.0 28.41.1000 "$(field '.ports[0].guid')"; do
		[[ $output == *"$fact"* ]]
	done
	node narrow-link
	run -0 ib_check explain
	[[ $output == *0000:01:00.0* && ${output,,} != *serial* && $output != *Slot* ]]
}

@test "the ticket for a card that is gone has what the history knows of it" {
	node eight-rails
	ib_check --state-dir "$BATS_TEST_TMPDIR/state"
	guid=$(cat "$ROOT/sys/class/infiniband/mlx5_7/node_guid")
	node card-left-the-bus
	run -0 ib_check explain --state-dir "$BATS_TEST_TMPDIR/state"
	[[ $output == *"Repair ticket for mlx5_7 on n1"*"0000:08:00.0"*"$guid"* ]]
}
