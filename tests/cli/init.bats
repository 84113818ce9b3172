# ib-check init, on the JSON of imaginary nodes.
# shellcheck disable=SC2016
load suite

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	touch empty.conf new.conf
}

# tree CASE: prints the folder of that case, which the tests of this file share.
tree() {
	local folder=$BATS_FILE_TMPDIR/$1
	flock "$folder.lock" sh -c '[ -e "$3" ] || python3 "$1/mktree.py" "$1/cases.toml" "$2" "$3"' sh "$LAB_TOOLS" "$1" "$folder"
	echo "$folder"
}

# json CASE NODE...: a line for each node.
json() {
	{ "$IB_CHECK" --json --root "$(tree "$1")" --config empty.conf || true; } |
		jq -c '.node = $ARGS.positional[]' --args "${@:2}"
}

# verdict CASE NODE: under new.conf.
verdict() {
	"$IB_CHECK" --json --root "$(tree "$1")" --config new.conf --node "$2" | grep -oP '"verdict":"\K\w+'
}

# Runs init on standard input into new.conf, and prints its lines without the link layer, separated by semicolons.
lines_of() {
	"$IB_CHECK" init >new.conf && sed -n 's/ LinkLayer=.*//; s/^NodeName=//p' new.conf | paste -sd';'
}

expect_lines() {
	[[ $(lines_of) == "$1" ]] || { cat new.conf && return 1; }
}

healthy_cases() {
	sed -n '/^# Faulty/q; s/^\[\(.*\)\]$/\1/p' "$LAB_TOOLS/cases.toml" | while read -r each; do
		[[ $(verdict "$each" n1) != ok ]] || echo "$each"
	done
}

@test "init's lines pass each healthy case, alone and among all the others, and fail it without its cards" {
	local each count=0 cases
	mapfile -t cases < <(healthy_cases)
	((${#cases[@]} >= 14))
	for each in "${cases[@]}"; do
		"$IB_CHECK" init --root "$(tree "$each")" --config empty.conf --node n1 >new.conf
		[[ $(verdict "$each" n1) == ok ]]
		[[ $each == no-adapter || $(verdict no-adapter n1) == fail ]]
		json "$each" "n$((++count))" >>all.json
	done
	"$IB_CHECK" init <all.json >new.conf
	for count in "${!cases[@]}"; do [[ $(verdict "${cases[count]}" "n$((count + 1))") == ok ]]; done
}

@test "a node that has lost a card or runs slow stays in its group, is named, and fails" {
	{ json eight-rails gpu0{1,2} && json card-left-the-bus gpu03 && json one-rail cpu1 && json a-generation-slow cpu2; } |
		expect_lines 'gpu[01-03] Ports=8 Rate=400;cpu[1-2] Ports=1 Rate=400'
	grep -q '^#   gpu03: WILL FAIL, with 7 InfiniBand ports at 400 Gb/s' new.conf
	grep -q '^#   cpu2: WILL FAIL, with 1 InfiniBand port at 200 Gb/s' new.conf
	[[ $(verdict card-left-the-bus gpu03) == fail && $(verdict a-generation-slow cpu2) == fail ]]
}

@test "a lone node whose only InfiniBand port is down is not given a line for its storage Ethernet" {
	with_ethernet() {
		json one-rail "$@" | jq -c '.ports += [.ports[0] | .name = "mlx5_1:1" | .link_layer = "Ethernet" | .rate = 100]'
	}
	{
		with_ethernet n{1..5}
		with_ethernet n6 | jq -c '.ports[0].state = "DOWN" | .verdict = "warn"'
	} | expect_lines 'n[1-6] Ports=1 Rate=400'
	grep -qxF '# These lines would drain n6.' new.conf
}

@test "a port that is as slow on every node fails none, and one that is slow on a lone node fails it" {
	json like-cards-are-meant-to-run-at-two-rates n{1..5} | expect_lines 'n[1-5] Ports=2 Rate=400;n[1-5] Ports=1'
	grep -qxF '# These lines would drain no node.' new.conf
	[[ $(verdict like-cards-are-meant-to-run-at-two-rates n1) == warn ]]
	slow() { json like-cards-are-meant-to-run-at-two-rates "$@"; }
	fast() { slow "$@" | jq -c '.ports[].rate = 400 | .findings = [] | .verdict = "ok"'; }
	{ slow n1 && fast n{2..5}; } | expect_lines 'n[1-5] Ports=3 Rate=400'
	grep -qxF '# These lines would drain n1.' new.conf
	{ fast n1 && slow n{2..5}; } | lines_of
	grep -qxF '# These lines would drain no node.' new.conf
}

@test "among nodes with like cards at two rates, one that is a port short fails until it is repaired" {
	json like-cards-are-meant-to-run-at-two-rates n{1..6} >all.json
	for gone in 0 2; do
		jq -c "if .node == \"n6\" then del(.ports[$gone]) | .findings |= map(select(.port != \"mlx5_$gone:1\")) else . end" \
			all.json | expect_lines 'n[1-6] Ports=2 Rate=400;n[1-6] Ports=1'
		grep -qxF '# These lines would drain n6.' new.conf
	done
	json two-rates-and-a-dead-port n1 | expect_lines 'n1 Ports=2 Rate=400;n1 Ports=2'
}

@test "faulty nodes never lower the expectation, however many they are" {
	{ json one-rail n1 && json narrow-link n{2..9}; } | expect_lines 'n[1-9] Ports=1 Rate=400'
	grep -qF '#   n[2-9]: verdict fail (narrow)' new.conf
	{ json card-left-the-bus n{1..9} && json one-narrow-rail-of-eight n10; } | expect_lines 'n10 Ports=8 Rate=400;n[1-9] Ports=7 Rate=400'
	json two-rails-in-init n1 | expect_lines 'n1 Ports=8 Rate=200'
	json rail-lost-its-cable n1 | expect_lines 'n1 Ports=4 Rate=400'
	json driver-failed-on-one-card n1 | expect_lines 'n1 Ports=3 Rate=400;n1 Ports=1'
	json narrow-link n1 | expect_lines 'n1 Ports=1'
}

@test "a node whose adapter hangs stays in its group, and alone sets no expectation" {
	write_tree eight-rails hung
	hang_port hung mlx5_2:1
	echo Timeout=1s >short.conf
	"$IB_CHECK" --json --root hung --config short.conf --node n2 >hung.json || true
	{ json eight-rails n1 && cat hung.json; } | expect_lines 'n[1-2] Ports=8 Rate=400'
	expect_lines '' <hung.json
	grep -q 'could not be checked' new.conf
}

@test "a node with no adapter has lost its only card among many that have one, and is otherwise its own kind" {
	{ json one-rail n{1..5} && json no-adapter n6 login1; } | expect_lines 'n[1-6] Ports=1 Rate=400'
	grep -q 'nothing is expected of login1' new.conf
	{ json one-rail n{1..3} && json no-adapter n4; } | expect_lines 'n[1-3] Ports=1 Rate=400'
	{ json eight-rails n{1..9} && json no-adapter n10; } | expect_lines 'n[1-9] Ports=8 Rate=400'
}

@test "other kinds of node get their own lines, even under the same name" {
	{ json eight-rails n{1..20} && json one-rail n21; } | expect_lines 'n[1-20] Ports=8 Rate=400;n21 Ports=1 Rate=400'
	{ json one-rail n{1..20} && json true-scale n21; } | expect_lines 'n[1-20] Ports=1 Rate=400;n21 Ports=1 Rate=40'
	{ json one-rail n{1..20} && json a-generation-slow old1; } | expect_lines 'n[1-20] Ports=1 Rate=400;old1 Ports=1 Rate=200'
	{ json one-rail n{1..20} && json a-generation-slow n{21..30}; } |
		expect_lines 'n[1-20] Ports=1 Rate=400;n[21-30] Ports=1 Rate=200'
	grep -qF '#   n[21-30]: less than the similar n' new.conf
}

# drains_none: runs init on standard input, whose lines must drain no node.
drains_none() {
	lines_of && grep -qx '# These lines would drain no node.' new.conf
}

@test "a tie, or a cluster of under five nodes, drains no node, and the lesser ones are named" {
	{ json eight-rails n{3..1} && json card-left-the-bus n{4..6}; } | drains_none
	grep -qF '#   n[4-6]: less than the similar n1,' new.conf
	{ json eight-rails n1 && json card-left-the-bus n2 && json one-rail cpu{1..9}; } | drains_none
	{ json one-rail n{1..3} && json a-generation-slow n4; } | drains_none
	{ json one-rail n{1,2} && json no-adapter n3 && json eight-rails gpu{1..9}; } | drains_none
}

@test "an older generation keeps its own lines, if it has other boards or is more than one node in a hundred" {
	{ json one-rail n{1..50} && json a-generation-slow n51 | jq -c '.ports[].board = "HDR_ONLY"'; } | drains_none
	{ json one-rail n{1..200} && json a-generation-slow n{201..220}; } | drains_none
	{ json eight-rails n{1..50} && json eight-rails n51 | jq -c '.ports[].rate = 200'; } | drains_none
	{ json eight-rails n{1..200} && json card-left-the-bus n{201,202}; } | expect_lines 'n[1-202] Ports=8 Rate=400'
}

@test "a rate that a fault hides is not guessed where the peers, or the node's other ports, have two" {
	{ json one-rail n{1..9} && json a-generation-slow n{10,11} && json narrow-link n12; } | "$IB_CHECK" init >new.conf
	[[ $(verdict a-generation-slow n12) == ok && $(verdict narrow-link n12) == fail ]]
	json two-rails-in-init n1 | jq -c '.ports[0].rate = 100' | expect_lines 'n1 Ports=5 Rate=200;n1 Ports=1 Rate=100;n1 Ports=2'
}

@test "one node with a card more does not fail the rest" {
	{ json card-left-the-bus n{1..3} && json eight-rails n4; } | expect_lines 'n4 Ports=8 Rate=400;n[1-3] Ports=7 Rate=400'
}

@test "InfiniBand storage ports get a line, so that their loss is not a mere note; Ethernet beside rails gets none" {
	json nvlink-management-and-storage n1 | expect_lines 'n1 Ports=8 Rate=400;n1 Ports=2 Rate=200'
	[[ $(verdict eight-rails n1) == fail ]]
	prints '#NodeName=n1 Ports=mlx5_8:1,mlx5_9:1 Rate=200 Exclude=mlx5_8:1,mlx5_9:1' grep '^#NodeName' new.conf
	json rails-beside-storage-ethernet n1 | expect_lines 'n1 Ports=8 Rate=400'
	grep -q '^#   n1: also Ethernet' new.conf
}

@test "RoCE rails are expected beside an InfiniBand storage port" {
	json eight-rails n1 | jq -c '.ports[1:][].link_layer = "Ethernet"' | "$IB_CHECK" init >new.conf
	grep -qx 'NodeName=n1 Ports=7 Rate=400 LinkLayer=Ethernet' new.conf
	grep -qx 'NodeName=n1 Ports=1 Rate=400 LinkLayer=InfiniBand' new.conf
}

@test "odd boards and firmware are named, and stay text" {
	{
		json one-rail n{1..3}
		json one-rail n4 n5 | jq -c '.ports[0].firmware = "1.0\nAction=observe \\"'
		json one-rail n6 | jq -c '.ports[0].board = "OEM_7"'
	} | expect_lines 'n[1-6] Ports=1 Rate=400'
	grep -qF '#   n[4-5]: firmware 1.0\x0aAction' new.conf
	grep -qF '#   n6: board OEM_7' new.conf
	[[ $(verdict no-adapter n1) == fail ]]
}

@test "labels, stray lines, CRLF, repeats and pretty-printing change nothing" {
	{ json eight-rails n{1..3} && json card-left-the-bus n4; } >clean.json
	"$IB_CHECK" init <clean.json >clean.conf
	same() { "$IB_CHECK" init | diff - clean.conf; }
	sed 's/$/\r\n\r/; 2i srun: error: n4: task {3}: Exited with exit code 2' clean.json | same
	awk '{ print "host" NR ": " $0 }' clean.json | same
	{ json no-adapter n2 && cat clean.json clean.json; } | same
	jq -c '.ports[].node = "renamed"' clean.json | same
	jq . clean.json | same
	jq -sc . clean.json | same
	head -c -1 clean.json | same
}

# shuffle [-l]: cuts lines into srun's pieces, and deals them out in turn.
shuffle() {
	awk -v label="${1:-}" '{ line[NR] = $0 "\n" } END {
		for (at = 1; at < 9000; at += 1024)
			for (i = NR; i > 0; i--) {
				piece = substr(line[i], at, 1024)
				if (label && piece != "") { sub(/\n$/, "", piece); piece = sprintf("%3d: %s\n", i, piece) }
				printf "%s", piece
			}
	}'
}

@test "lines that srun has cut and mixed are put together by their labels, or by their ports' node names" {
	{
		json eight-rails n1 n22; json card-left-the-bus n3; json nvlink-management-and-storage n4
		# Padding moves the cut through every place in a line's end.
		json one-rail n | jq -c 'range(2039; 2079) as $length | .node = "m\($length)" | .ports += .ports |
			.ports[].node = .node | .reason = "" | .reason = "x" * ($length - (tojson | length))'
	} | jq -c '.ports[].node = .node' >clean.json
	(($(awk 'length >= 2039 && length < 2079' clean.json | wc -l) == 40))
	"$IB_CHECK" init <clean.json >clean.conf
	shuffle -l <clean.json | "$IB_CHECK" init | diff - clean.conf
	shuffle <clean.json | "$IB_CHECK" init | diff - clean.conf
}

@test "mixed lines that nothing tells apart are refused" {
	{ json eight-rails n1 && json card-left-the-bus n2; } | jq -c 'del(.ports[].node)' | shuffle >mixed
	run -3 "$IB_CHECK" init <mixed
	[[ $output == *"run srun with -l"* ]]
}

@test "a damaged line, or a name that is not one node's, is left out and reported" {
	{ json one-rail n1 'n[2-9]' 'n3 Action=observe' ALL && json eight-rails n4 | cut -c-500 && json one-rail n5; } >input
	run -1 --separate-stderr "$IB_CHECK" init <input
	# shellcheck disable=SC2154
	[[ ${lines[-1]} == "NodeName=n[1,5] Ports=1 "* && $stderr == *"left out 4 lines"* ]]
	run -3 "$IB_CHECK" init <<<"srun: error: Unable to allocate resources"
	[[ $output == *"no whole line"* ]]
}

@test "names with long numbers come out as the config can read them" {
	json one-rail vm1234567890{1,2} | "$IB_CHECK" init >new.conf
	[[ $(verdict one-rail vm12345678902) == ok && $(verdict no-adapter vm12345678902) == fail ]]
}

# many CASE COUNT: that many nodes, from n1.
many() {
	json "$1" @ | awk -F@ -v count="$2" '{ for (i = 1; i <= count; i++) print $1 "n" i $2 }'
}

@test "20,000 nodes fold into one line" {
	{ many eight-rails 20000 && json card-left-the-bus n777; } | expect_lines 'n[1-20000] Ports=8 Rate=400'
	grep -q '^#   n777: WILL FAIL' new.conf
}

@test "input past a limit is refused" {
	run -3 "$IB_CHECK" init < <(many no-adapter 65537)
	[[ $output == *"limit of 65536 nodes"* ]]
	run -3 "$IB_CHECK" init < <(yes)
	[[ $output == *"limit of 256 MiB"* ]]
	run -3 "$IB_CHECK" init < <(json one-rail n | jq -c 'range(1; 1002) as $i | .node = "n\($i)" | .ports[0].rate = $i')
	[[ $output == *"limit of 1000 kinds"* ]]
}

@test "the command ends with a complaint when memory runs out" {
	limited() (ulimit -v $((200 * 1024)) && exec "$IB_CHECK" "$@")
	limited --version || skip "ASan and qemu-user cannot start under ulimit -v"
	# init reserves 256 MiB for its input, however short that is.
	run -3 limited init < <(json one-rail n1)
	[[ $output == "ib-check: out of memory" ]]
}

@test "a node whose MTU or order of subnets differs from its peers' is named, and still passes" {
	json roce-rails n{1..5} | jq -c '.ports[1].subnet = "198.51.100.0/24" | if .node == "n2" then .ports[1].mtu = 1024
		elif .node == "n4" then .ports[0].subnet = "198.51.100.0/24" | .ports[1].subnet = "192.0.2.0/24"
		else . end' | expect_lines 'n[1-5] Ports=2 Rate=400'
	grep -q '^#   n2: MTU 1024 on mlx5_1:1, where its peers have ' new.conf
	grep -q '^#   n4: another order of subnets: mlx5_0:1 is on subnet .* which its peers have on mlx5_1:1' new.conf
	run -1 grep -E '^#   n[135]|WILL FAIL' new.conf
}

@test "a node that differs from its peers in IPoIB is named, whether it is the one with or the one without" {
	{ json rail-with-ipoib n{1..4} && json rail-without-ipoib n5; } | expect_lines 'n[1-5] Ports=1 Rate=400'
	grep -q '^#   n5: IPoIB is not up on mlx5_0:1, unlike on its peers' new.conf
	{ json rail-with-ipoib n4 && json rail-without-ipoib n{1..3}; } | expect_lines 'n[1-4] Ports=1 Rate=400'
	prints 1 grep -c IPoIB new.conf
	grep -q '^#   n4: IPoIB is up on mlx5_0:1' new.conf
}

# with_pkeys CASE DEVICE 'KEY...' NODE...: a line for each node, on which that device has this partition table.
with_pkeys() {
	local key index=0
	write_tree "$1" keyed
	for key in $3; do
		echo "$key" >"keyed/sys/class/infiniband/$2/ports/1/pkeys/$index"
		index=$((index + 1))
	done
	"$IB_CHECK" --json --root keyed --config empty.conf | jq -c '.node = $ARGS.positional[]' --args "${@:4}"
}

@test "a node in another partition is named, whichever rail and entry has the key, and still passes" {
	{ with_pkeys one-rail mlx5_0 '0x800b 0x7fff' n{1..4} && with_pkeys one-rail mlx5_0 '0x8031 0x7fff' n5; } | drains_none
	grep -q '^#   n5: partition keys 0x8031,0x7fff on mlx5_0:1, where its peers have 0x800b,0x7fff' new.conf
	{ with_pkeys eight-rails mlx5_6 '0x7fff 0x0000 0x8002' n{2,3} && with_pkeys eight-rails mlx5_6 '0x7fff 0x8000' n1; } | drains_none
	grep -q '^#   n1: partition keys 0x7fff on mlx5_6:1, where its peers have 0x7fff,0x8002' new.conf
	prints 1 grep -c partition new.conf
}

@test "a rail in a partition of its own, or a node that does not give its keys, is no difference" {
	with_pkeys eight-rails mlx5_6 0x8002 n{1..4} | jq -c 'if .node == "n4" then del(.ports[].pkeys) else . end' | drains_none
	run -1 grep partition new.conf
}

@test "partition keys are read for --json, and not by the check that a job waits for" {
	opens_pkeys() {
		ASAN_OPTIONS=detect_leaks=0 strace -fqq -o trace "$IB_CHECK" --root "$(tree one-rail)" --config empty.conf "$@"
		grep -q pkeys/ trace
	}
	opens_pkeys --json
	run -1 opens_pkeys
}

@test "nodes of an older release, which say nothing of IPoIB, do not differ in it" {
	json rail-with-ipoib n{1..3} | jq -c 'if .node == "n1" then . else del(.ports[].ipoib) end' |
		expect_lines 'n[1-3] Ports=1 Rate=400'
	run -1 grep IPoIB new.conf
}

@test "racks that each have subnets of their own are no odd nodes" {
	json roce-rails n{1..8} | jq -c '(.node[1:] | tonumber > 4) as $far | .ports[].subnet |= if $far then "1\(.)" else . end' |
		expect_lines 'n[1-8] Ports=2 Rate=400'
	run -1 grep subnet new.conf
}

@test "the nodes that init says its lines would drain are those that fail under them" {
	cases=(eight-rails eight-rails eight-rails card-left-the-bus one-narrow-rail-of-eight)
	for i in "${!cases[@]}"; do json "${cases[i]}" "n$i"; done | "$IB_CHECK" init >new.conf
	grep -qi '^#.*drain.* n\[3-4\]' new.conf
	prints "ok ok ok fail fail" xargs < <(for i in "${!cases[@]}"; do verdict "${cases[i]}" "n$i"; done)
}

@test "the line that init offers for a storage port requires it, and keeps jobs off it" {
	json storage-port n1 | "$IB_CHECK" init >new.conf
	[[ $(verdict storage-port-down n1) == ok ]]
	sed -i -E 's/^# *(NodeName=.*Exclude=)/\1/' new.conf
	[[ $(verdict storage-port n1) == ok && $(verdict storage-port-down n1) == fail ]]
	"$IB_CHECK" --json --root "$(tree storage-port)" --config new.conf --node n1 | jq -e '.exclude == ["mlx5_1:1"]'
}

@test "on a switchdev node init expects the virtual functions, and no representor" {
	json switchdev n1 | expect_lines 'n1 Ports=5 Rate=200'
}

@test "a port that the config requires, but not for MPI, stays so in init's lines" {
	printf '%s\n' Ports=mlx5_0:1 "Ports=mlx5_1:1 Exclude=mlx5_1:1" >empty.conf
	json storage-port n1 | expect_lines 'n1 Ports=1 Rate=400;n1 Ports=mlx5_1:1 Rate=100 Exclude=mlx5_1:1'
	[[ $(verdict storage-port n1) == ok && $(verdict storage-port-down n1) == fail ]]
}

@test "an iWARP port that the config names is named in init's lines too, which its node then meets" {
	"$IB_CHECK" --json --root "$(tree onboard-iwarp-beside-a-dead-link)" --config empty.conf >all.json || true
	port=$(jq -r 'first(.ports[] | select(.role == "iwarp").name)' all.json)
	cp -a "$(tree onboard-iwarp-beside-a-dead-link)" root
	for device in root/sys/class/infiniband/*; do [[ ${device##*/} == "${port%:*}" ]] || rm "$device"; done
	echo "Ports=$port" >named.conf
	"$IB_CHECK" init --root root --config named.conf --node n1 >new.conf
	grep -q "^NodeName=n1 Ports=$port" new.conf
	"$IB_CHECK" --root root --config new.conf --node n1
}
