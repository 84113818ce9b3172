# ib-check check
load suite

@test "the table has a row for each port, and then the verdict with what was expected" {
	node narrow-link
	run -2 ib_check check
	diff - <(echo "$output") <<-END
		PORT       LINK LAYER  STATE   RATE             FIRMWARE    FINDING
		ibp66s0:1  InfiniBand  ACTIVE  1X SDR 2.5 Gb/s  28.40.1000  fail: narrow

		n1: fail
		  narrow: ibp66s0:1 is 1X SDR 2.5 Gb/s, expected 4X
	END
}

@test "there is colour on a terminal, and none with NO_COLOR or in a pipe" {
	node narrow-link
	on_terminal() { env "$@" script -qc "$IB_CHECK --root $ROOT --config $CONFIG" /dev/null </dev/null; }
	[[ $(on_terminal TERM=xterm NO_COLOR=) == *$'\e[1;31mfail: narrow\e[0m'* ]]
	run on_terminal TERM=xterm NO_COLOR=1
	[[ $output == *"fail: narrow"* && $output != *$'\e'* ]]
	TERM=xterm run -2 ib_check
	[[ $output != *$'\e'* ]]
}

@test "the JSON is one line, with null for what does not apply" {
	node phantom-port
	run -0 ib_check --json
	((${#lines[@]} == 1))
	prints '[1,"n1","ok",null,["mlx4_0:2"],null]' jq -c '[.schema, .node, .verdict, .reason, .exclude, .transport]' <<<"$output"
	prints 'phantom note mlx4_0:2' field '.findings[] | "\(.code) \(.severity) \(.port)"'
	prints 'mlx4_0:1 InfiniBand ACTIVE 40 2.36.5000' field '.ports[0] | "\(.name) \(.link_layer) \(.state) \(.rate) \(.firmware)"'
}

@test "misuse and a bad config end with status 3 and name the cause" {
	node one-rail
	run -3 ib_check --jsno
	run -3 ib_check chekc
	[[ $output == *'unknown command "chekc"'* ]]
	run -3 ib_check --root "$ROOT/nowhere"
	run -3 ib_check --config "$CONFIG.missing"
	[[ $output == *"No such file"* ]]
	printf 'Ports=1\nNodeName=gpu[01- Ports=8\n' >"$CONFIG"
	run -3 ib_check --json
	[[ $output == "$CONFIG:2: "*"is not closed" ]]
	echo Ports=1 | iconv -t UTF-16 >"$CONFIG"
	run -3 ib_check
	[[ $output == "$CONFIG:1: "*"save it as UTF-8" ]]
}

@test "a config for 20,000 nodes is read, and one past the limit is refused" {
	node one-rail
	seq 20000 -1 1 | sed 's/.*/NodeName=n& Ports=2/' >"$CONFIG"
	run -2 ib_check
	run -3 ib_check --config /dev/zero
	[[ $output == *"larger than the limit of 16 MiB"* ]]
}

@test "256 adapters are checked, and more are refused without a failure" {
	node one-rail
	class=$ROOT/sys/class/infiniband
	for i in $(seq 255); do cp -P "$class/mlx5_0" "$class/copy_$i"; done
	prints 256 field '.ports | length'
	cp -P "$class/mlx5_0" "$class/one_more"
	echo Ports=1000 >"$CONFIG"
	run -3 ib_check
	[[ $output == *"more than the limit of 256 adapters"* ]]
}

@test "bytes from a device stay text" {
	node narrow-link
	printf '\033[2J"\\\377%%n\nsecond line\n' >"$ROOT/sys/class/infiniband/ibp66s0/fw_ver"
	prints '\x1b[2J"\\xff%n\x0asecond line' field '.ports[0].firmware'
	[[ $(field .reason) == *"second line [ib-check]" ]]
	run -2 ib_check
	[[ $output != *$'\e'* ]]
}

@test "a hung adapter is given up on, and hides no other's fault" {
	node one-narrow-rail-of-eight
	hang_port "$ROOT" mlx5_2:1
	echo Timeout=2s >"$CONFIG"
	prints $'narrow fail mlx5_7:1\nhung unknown mlx5_2' field '.findings[] | "\(.code) \(.severity) \(.port)"'
}

@test "NVLink functions and ignored ports are never read" {
	node nvlink-management-and-storage
	hang_port "$ROOT" mezz_0:1
	hang_port "$ROOT" mlx5_9:1
	echo Ignore=mlx5_9:1 >"$CONFIG"
	prints '"ok" []' field '"\(.verdict | tojson) \(.findings)"'
}

@test "a tree that was copied without its links gets the same verdict" {
	node narrow-link
	copy=$BATS_TEST_TMPDIR/copy
	mkdir -p "$copy/sys/class/infiniband"
	cp -R "$ROOT/sys/class/infiniband/ibp66s0/." "$copy/sys/class/infiniband/ibp66s0"
	[[ $(field .reason --root "$copy") == "ib:narrow ibp66s0:1 "* ]]
}

@test "a weak PCIe hop above a switch is found, and a slow slot is not one" {
	node one-rail
	port=$(readlink -f "$ROOT/sys/class/infiniband/mlx5_0/device/..")
	link() { echo "$2 GT/s PCIe" >"$1/current_link_speed" && echo "$3 GT/s PCIe" >"$1/max_link_speed" &&
		echo 16 | tee "$1/current_link_width" >"$1/max_link_width"; }
	link "$port/.." 8.0 16.0
	link "$port/../.." 8.0 8.0
	run -0 ib_check
	link "$port/../.." 8.0 32.0
	run -1 ib_check
	[[ $output == *"has a PCIe switch above it at 8 GT/s x16, expected 16 GT/s x16"* ]]
}
