# The manual's examples, and a config from init, on a cluster.
load suite

@test "a config from init lets its nodes run, and drains one that has lost a card" {
	start_cluster 'eight-rails*2' 'one-rail*2' card-left-the-bus
	configure "$(user sh -c 'srun -l -N5 -n10 ib-check --json 2>&1 | ib-check init')"
	user srun -w 'n[1-4]' true
	user srun -N2 -w n5 true || true
	await prints n5 drained
	[[ $(reason_of n5) == "ib:absent node has 7 usable ports"* ]]
}

@test "init never takes one node's ports for another's when srun mixes their lines" {
	local right
	start_cluster 'eight-rails*4' card-left-the-bus nvlink-management-and-storage
	right=$(user sh -c 'srun -l -N6 ib-check --json | ib-check init')
	for _ in 1 2 3; do
		run -0 user sh -c 'srun -N6 ib-check --json | ib-check init'
		[[ $output == "$right" ]]
	done
}

@test "the examples of the man page and of --help work" {
	local command
	start_whole 'one-rail*4'
	sed -n '/^\.EX/,/^\.EE/{/^\./!p}' "$TOP/man/ib-check.1.in" >"$LAB/home/examples"
	for command in doctor drained init explain; do
		"$IB_CHECK" "$command" --help | sed '1,/^Examples:/d' >>"$LAB/home/examples"
	done

	# The last of them explains n1's reason.
	sed -i '$i scontrol update NodeName=n1 State=DRAIN Reason="ib:down mlx5_0:1 is DOWN [ib-check]"' "$LAB/home/examples"
	run -0 admin bash -e -o pipefail examples </dev/null
	[[ $output == *"NodeName=n[1-4] Ports=1 Rate=400"*"ibstat mlx5_0 1"* ]]
}

@test "completion offers the node's ports, and the cluster's nodes" {
	start_cluster eight-rails one-rail
	completes() {
		# shellcheck disable=SC2016
		on n1 bash -c 'source /usr/share/bash-completion/completions/ib-check
			COMP_LINE=$1 COMP_POINT=${#1} _ib_check ib-check; echo "${COMPREPLY[*]}"' bash "ib-check $1"
	}
	[[ $(completes 'forget mlx5_3') == mlx5_3:1 && $(completes 'forget mlx5_3:') == 1 ]]
	[[ $(completes '--node ') == "n1 n2" ]]
}

@test "the man page is well formed, and it, the completion and the alert rules are installed" {
	mandoc -T lint -W warning "$STAGE/usr/share/man/man1/ib-check.1"
	run -1 grep -E '@[a-zA-Z]+@' "$STAGE/usr/share/man/man1/ib-check.1"
	cmp "$STAGE/usr/share/bash-completion/completions/ib-check" "$TOP/etc/ib-check.bash-completion"
	cmp "$STAGE/usr/share/doc/ib-check/examples/alerts.yml" "$TOP/etc/alerts.yml"
}
