# Whose history and whose ports they are.
# shellcheck disable=SC2016
load suite

@test "a history that was cloned with an image drains nobody, and its events are not the clone's" {
	start_cluster eight-rails one-rail no-adapter
	health n1
	set_port "$LAB/n1" mlx5_0:1 counters/link_downed=1
	health n1
	for clone in n2 n3; do cp "$LAB"/n1/state/* "$LAB/$clone/state"; done
	run -0 on n2 ib-check
	user srun -w n2,n3 true
	health n2 n3; health n2 n3
	prints "" drained
	logged "node n2.*: the history is that of n1; it was set aside"
	prints n1 xargs < <(admin sinfo -h -N -O NodeList,Comment:200 | awk '/loss/ { print $1 }')
}

@test "so is one that the first release wrote, which names no node" {
	start_cluster one-rail
	cp "$LAB_TOOLS/format-1/history" "$LAB/n1/state"
	echo 0000:0000:0000:0099 >"$LAB/n1/sys/class/infiniband/mlx5_0/node_guid"
	user srun true
	prints "" drained
	logged "the history is that of another node"
}

@test "--node says whose ports it judges, and whose history it forgets" {
	start_cluster one-rail*2
	health n1
	for command in check forget; do
		run -0 on n1 ib-check "$command" --node n2
		[[ ${lines[0]} == "ib-check: these are the ports and the history of this host, n1; --node only applies the config of n2" ]]
	done
	prints "n2 n1" jq -r '"\(.node) \(.host)"' < <(on n1 ib-check --json --node n2)
	run -0 on n1 ib-check --node n1
	[[ $output != *"this host"* ]]
}
