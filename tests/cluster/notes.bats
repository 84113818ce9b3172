# A node's note, among the other things that stand in its Comment.
load suite

comment_of() {
	admin scontrol -o show node "$1" | sed -n 's/.*Comment=//p'
}

@test "an admin's remark about ib-check is kept, and a Comment in JSON is left as it is" {
	start_cluster one-rail*2
	remark='rack 7 [ib-check 2026-12-01: false alarm, ticket 4711]' json='{"podName": "slurmd-7"}'
	admin scontrol update node=n1 comment="$remark"
	admin scontrol update node=n2 comment="$json"
	lose_link n1; lose_link n2
	configure MaxDrained=2
	health n1 n2; health n1 n2
	prints "n1 n2" drained
	[[ $(comment_of n1) == "$remark [ib-check 2 {"*"{finding,fail,down,"* ]]
	prints "$json" comment_of n2
}

@test "a note that was overwritten is back by the next health check of a node with a finding" {
	start_cluster no-subnet-manager pcie-trained-down
	configure Action=observe
	health n1 n2; health n1 n2
	admin scontrol update 'node=n[1-2]' comment='ticket 4711'
	health n1 n2
	[[ $(comment_of n1) == 'ticket 4711 [ib-check 2 {'*',observe,'*'{finding,fail,init,'* ]]
	[[ $(comment_of n2) == 'ticket 4711 [ib-check 2 {'*'{finding,warn,pcie,'* ]]
}

@test "a sound node's stamp is renewed after a boot and when its config goes bad, and not otherwise" {
	start_cluster one-rail
	user srun true
	prints "" comment_of n1
	health n1
	[[ $(comment_of n1) == "[ib-check 2 {$(admin ib-check --version | cut -d' ' -f2),"*",good,"* ]]
	calls=$(controller_calls)
	health n1; user srun true
	prints "$calls" controller_calls

	configure Rate=fast
	health n1
	[[ $(comment_of n1) == *",bad,"* ]]
	admin scontrol update node=n1 comment=new
	cat /proc/sys/kernel/random/uuid >"$LAB/n1/boot_id"
	health n1
	[[ $(comment_of n1) == "new [ib-check 2 {"* ]]
}
