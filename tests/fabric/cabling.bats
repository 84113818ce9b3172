#!/usr/bin/env bats
# ib-check fabric --save and --expect
load suite

# saved SHAPE [SETTING]...: a subnet that is in fabric.net. No subnet manager runs, so cables can be moved freely.
saved() {
	start_sim "$@"
	echo Off=init,no-sm >"$CONFIG"
	run -0 sweep --save fabric.net
}

compare() {
	sweep --expect fabric.net "$@"
}

# plug END END [END END]...: takes the cables out of the first of each pair, and joins the pairs.
plug() {
	local ends=("$@") i
	for ((i = 0; i < $#; i += 2)); do tell "Unlink ${ends[i]}"; done
	for ((i = 0; i < $#; i += 2)); do tell "Link ${ends[i]} ${ends[i + 1]}"; done
}

CHANGES='.findings[] | "\(.change) \(.node):\(.node_port) \(.switch):\(.switch_port)"'

@test "--save writes what ibnetdiscover writes, and --expect reads either" {
	nodes() { grep -v '^#' | awk -v RS= '{ gsub("\n", "|") } 1' | sort; }
	start_subnet 70 n7=2xHDR leaf-02=4xEDR "leaf-01:=MF0;leaf-01:MQM8700/U1" $'n5:=\e[31m\xff #[1]'
	run -0 sweep --save fabric.net
	at n2 ibnetdiscover >"$SIM/real.net"
	diff <(nodes <"$SIM/real.net") <(nodes <"$SIM/fabric.net")
	at n40 ibnetdiscover --grouping --full >"$SIM/grouped.net"
	for file in fabric.net real.net grouped.net; do
		run -0 sweep --expect "$file" --json
		is '.findings, .cabling[] | tojson' "[] 76 76 0 []"
	done
}

@test "a dead uplink is named with both ends, and a host that is off or has a new adapter is no alarm" {
	saved 12/4
	tell 'Unlink "n9"[1]'
	tell 'Guid "n10" 0x777'
	run -0 compare
	[[ $output == *"17 of the file's 18 links in place"$'\n'"Hosts off       n9"$'\n'*": ok" ]]
	tell 'Unlink "leaf-02"[5]'
	run -0 sweep
	run -1 compare
	[[ $output == *"leaf-02 port 5  spine-01"*" 3  warn: cabling: is missing"*"warn (1 cabling fault)" ]]
}

@test "swapped and moved cables are named, with where they belong" {
	saved 12/4
	plug '"n3"[1]' '"leaf-02"[1]' '"n5"[1]' '"leaf-01"[3]' '"n12"[1]' '"leaf-01"[8]'
	run -1 compare --json
	is "$CHANGES" "swapped n5 ibsim0:1 leaf-01:3 swapped n3 ibsim0:1 leaf-02:1 moved n12 ibsim0:1 leaf-01:8"
	is '.findings[] | "\(.expected_switch):\(.expected_switch_port)", .expected_node' \
		"leaf-02:1 n3 ibsim0 leaf-01:3 n5 ibsim0 leaf-03:4 null"
}

@test "a dead switch is one finding, and its hosts are not taken to be off" {
	saved 12/4
	tell 'Unlink "leaf-03"'
	run -1 compare --json
	is "$CHANGES, (.links[] | .node)" \
		"missing-switch null:null leaf-03:null n9 ibsim0 n10 ibsim0 n11 ibsim0 n12 ibsim0 spine-01 spine-01"
	is '.cabling.hosts_off | length' 0
}

@test "a link whose end is silent is not called missing" {
	saved 4 "n4:=n3 ibsim1"
	tell 'Error "n4" 100'
	run -3 compare --json
	is '.findings[].code, (.cabling.hosts_off | length)' "unreadable 0"
}

@test "a host's lost rail is judged under its own lines of the config, at the end of a watch too" {
	saved 4 "n4:=n3 ibsim1"
	tell 'Unlink "n4"[1]'
	run -1 compare --json --watch 1s
	[[ $output == *'"change":"missing-link"'* ]]
	for line in Ignore=ibsim1 Note=cabling Off=init,cabling; do
		printf '%s\n' Off=init,no-sm "NodeName=n3 $line" >"$CONFIG"
		run -0 compare
	done
}

@test "the picture shows what is missing, and where a moved cable belongs" {
	saved 12/4
	tell 'Unlink "leaf-03"'
	tell 'Unlink "leaf-02"[5]'
	plug '"n3"[1]' '"leaf-02"[7]'
	run -1 compare --dot
	output=$(dot -Tjson <<<"$output")
	# shellcheck disable=SC2016
	is '.objects as $all | [.edges[] | select(.style) | "\($all[.tail, .head].label[:7]) \(.style) \(.label)"] | sort[]' \
		"$(printf '%s\n' {leaf-01,'n3 ibsi'}" dotted expected on port 3" {leaf-02,'n3 ibsi'}" dashed port 7: moved" \
			{leaf-02,spine-0}" dotted port 3 to 5: missing-link" {leaf-03,spine-0}" dotted 2 cables" |
			LC_ALL=C sort | paste -sd ' ')"
	is '.objects[] | select(.style == "dotted").label' 'leaf-03\nmissing, with 4 host links'
}

@test "a file that cannot be used is refused with status 3, and costs no saved one" {
	saved 12/4
	refuses() { run -3 sweep "${@:2}" && [[ $output == "ib-check: "*"$1"* ]]; }
	cp "$SIM/fabric.net" "$SIM/kept.net"
	head -n -7 "$SIM/fabric.net" >"$SIM/cut.net"
	refuses "is the file cut short?" --expect cut.net --save fabric.net
	sed 's/-00000/-fffff/g' "$SIM/fabric.net" >"$SIM/other.net"
	refuses "no node of the subnet of ibsim0:1" --expect other.net --save fabric.net
	refuses "No such file" --expect nowhere.net
	refuses "larger than the limit of 64 MiB" --expect /dev/zero
	refuses "No such file" --save nowhere/fabric.net
	refuses "No space" --save /dev/full
	refuses "needs the name of a file" --save -
	cmp "$SIM/fabric.net" "$SIM/kept.net"
}
