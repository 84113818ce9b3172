# What the kernel tells of adapters: its log, AER and ACS, on imaginary nodes and in their captures.
load suite

CARD=0000:01:00.0

setup() {
	STATE=(--state-dir "$BATS_TEST_TMPDIR/state") RECORDS=0
	NOW=$(cut -d. -f1 /proc/uptime)000000
	node rail-with-ipoib
}

# record TEXT [ADDRESS] [PRIORITY]: as /dev/kmsg gives it.
record() {
	printf '%s\n' "${3:-3},$((RECORDS++)),$NOW,-;mlx5_core ${2:-$CARD}: $1" " SUBSYSTEM=pci" \
		" DEVICE=+pci:${2:-$CARD}" >>"$ROOT/dev/kmsg"
}

# adapters TOML...: makes $ROOT a node with these, as cases.toml has them, and with no past.
adapters() {
	printf '%s\n' "x.adapters = [" "${@/%/,}" "]" >"$ROOT.toml"
	python3 "$LAB_TOOLS/mktree.py" "$ROOT.toml" x "$ROOT"
	rm -rf "${STATE[1]}" "$ROOT/dev/kmsg"
}

# aer FUNCTION CORRECTED FATAL
aer() {
	local folder=$ROOT/sys/bus/pci/devices/$1
	printf 'RxErr 0\nBadTLP %d\nTOTAL_ERR_COR %d\n' "$2" "$2" >"$folder/aer_dev_correctable"
	printf 'DLP 0\nTOTAL_ERR_NONFATAL 0\n' >"$folder/aer_dev_nonfatal"
	printf 'DLP %d\nTOTAL_ERR_FATAL %d\n' "$3" "$3" >"$folder/aer_dev_fatal"
}

findings() {
	field '.findings[] | "\(.code): \(.message)"' "$@"
}

@test "each driver's words are understood, and its everyday ones count for nothing" {
	while IFS='|' read -r meaning text; do
		: >"$ROOT/dev/kmsg"
		record "$text"
		said=$(findings)
		[[ ${said% in the past hour*} == "${meaning:+driver: had $meaning}" ]] || { echo "$text: $said" && false; }
	done <<-'END'
		a firmware crash|poll_health:801:(pid 0): device's health compromised - reached miss count
		a firmware crash|poll_health:795:(pid 0): Fatal error 1 detected
		a firmware crash|print_health_info:431:(pid 0): Health issue observed, firmware internal error, severity(3) ERROR:
		a firmware command timeout|wait_func:1189:(pid 72061): ACCESS_REG(0x805) timeout. Will cause a leak of a command resource
		a firmware command timeout|command 0x49 timed out (go bit not cleared)
		a firmware command timeout|QPLIB: bnxt_re_is_fw_stalled: FW STALL Detected. cmdq[0xe]=0x3 waited (103641 > 100000) msec
		a firmware command timeout|rdmap0s6: The device didn't send any completion for admin cmd REG_MR(7) status 0 (ctx 0x1)
		a firmware command timeout|rdmap0s6: Wait for completion (polling) timeout
		a fatal error that needs a reset|rdmap0s6: Admin queue is closed
		a fatal error that needs a reset|rdmap0s6: Reset indication didn't turn off
		a fatal error that needs a reset|irdma0: HMC Error
		a fatal error that needs a reset|rocep76s0: critical PE Error, GLPE_CRITERR=0x00011424
		a fatal error that needs a reset|rocep76s0: Requesting a reset
		|irdma0: ICE OICR event notification: oicr = 0x10000003
		|irdma0: Q1 Resource Check
		|rdmap0s6: Failed to process command REG_MR (opcode 7) comp_status 7 err -22
		overheating|temp_warn:170:(pid 0): High temperature on sensors with bit set 0 1
		an overheated module|temp_warn:170:(pid 0): High temperature on sensors with bit set 1 0
		an overheated module|temp_warn:170:(pid 0): High temperature on sensors with bit set 0x2 0x0.
		an overheated module|Port module event[error]: module 0, Cable error, High Temperature
		too little power for the module|Port module event[error]: module 0, Cable error, Power budget exceeded
		|mlx5_pcie_event:304:(pid 268): PCIe slot advertised sufficient power (75W).
		|poll_health:795:(pid 0): Fatal error 3 detected
		|Port module event: module 0, Cable plugged
		|Port module event: module 0, Cable unplugged
		|print_health_info:431:(pid 0): Health issue observed, unrecognized error, severity(6) INFO:
	END
}

@test "a lack of slot power is a note at boot, and a warning later" {
	# verdict_at SECONDS: of a node that logged the line that long after its boot, and is checked a minute later.
	verdict_at() {
		NOW=${1}000000 record "mlx5_pcie_event:326:(pid 12): Detected insufficient power on the PCIe slot (27W)."
		unshare --map-root-user --time --boottime $(($1 + 60 - $(cut -d. -f1 /proc/uptime))) "$IB_CHECK" --root "$ROOT" --config "$CONFIG" --json |
			jq -r '"\(.verdict) \(.findings[] | "\(.code) \(.severity)")"'
	}
	echo Fail=driver >"$CONFIG"
	prints "ok driver note" verdict_at 9
	prints "ok driver note" verdict_at 400
	: >"$CONFIG"
	prints "warn driver warn" verdict_at 900
}

@test "a program's line counts for nothing, nor does another device's, nor one without a device" {
	record "Fatal error 1 detected" "$CARD" 11
	record "Fatal error 1 detected" 0000:77:00.0
	printf '3,9,%s,-;Fatal error 1 detected\\x0a DEVICE=+pci:%s\n' "$NOW" "$CARD" >>"$ROOT/dev/kmsg"
	prints "" findings
}

@test "the log is read from where it was left off" {
	record "Fatal error 1 detected"
	prints warn field .verdict "${STATE[@]}"
	ib_check forget "${STATE[@]}"
	prints ok field .verdict "${STATE[@]}"
	record "Fatal error 1 detected"
	prints warn field .verdict "${STATE[@]}"
}

@test "the kernel's cause is in the drain reason" {
	prints ok field .verdict "${STATE[@]}"
	record "Port module event: module 0, Cable unplugged"
	set_port "$ROOT" mlx5_0:1 "state=1: DOWN" "phys_state=3: Disabled"
	[[ $(field .reason "${STATE[@]}") == "ib:down mlx5_0:1 "*"; the kernel reported an unplugged cable; fw "* ]]
}

@test "a log without end does not hold up the check, which says what it missed" {
	ln -s /dev/zero "$ROOT/dev/kmsg"
	prints "ok" field .verdict
	[[ $(findings) == "unreadable: has a kernel log too long to read in time"* ]]
}

@test "a rise in AER errors is a warning, at the adapter or above it, unless it is a few corrected ones" {
	aer "$CARD" 5 0
	aer 0000:00:00.1 9 0
	prints "" findings "${STATE[@]}"
	aer 0000:00:00.1 11 0
	prints "pcie: had a few corrected PCIe errors at a hop above it, as some sound machines do" findings "${STATE[@]}"
	prints ok field .verdict "${STATE[@]}"
	aer 0000:00:00.1 50009 0
	prints "pcie: has had corrected PCIe errors at a hop above it (AER counted 50000), expected under 1000 an hour" \
		findings "${STATE[@]}"
	aer "$CARD" 5 1
	prints "pcie: has had uncorrected PCIe errors (AER counted 1), expected none" findings "${STATE[@]}"
}

@test "a record from long ago counts for nothing, though it is the log's last" {
	record "Fatal error 1 detected"
	run -0 unshare --map-root-user --time --boottime 7200 "$IB_CHECK" --root "$ROOT" --config "$CONFIG"
	run -1 ib_check
}

@test "records and AER errors count on a bond's second function and on a second plane" {
	for layout in 'bond = [200000, 200000]' 'planes = [200000, 200000], representors = 4, mbps = 200000'; do
		adapters "{ names = 'r0', pci = '15b3:1021', $layout, ports = ['Eth ACTIVE 2X NDR'] }"
		aer 0000:01:00.1 0 0
		prints "" findings "${STATE[@]}"
		aer 0000:01:00.1 0 3
		record "Fatal error 1 detected" 0000:01:00.1
		[[ $(findings "${STATE[@]}") == "pcie: "*"counted 3"*"driver: had a firmware crash"* ]]
	done
}

@test "a crash counts once on a card that has never worked, unless the card is ignored" {
	local down="ports = ['Eth DOWN/Disabled 4X QDR']"
	for layout in "$down" "planes = [0, 0], representors = 4, $down" "ports = ['Eth DOWN/Disabled 4X QDR gids=no']"; do
		adapters "{ names = 'r0', pci = '15b3:1023', $layout }"
		record "poll_health:1151:(pid 0): device's health compromised - reached miss count"
		for _ in first second; do
			prints "warn driver" field '"\(.verdict) \(.findings[].code)"' "${STATE[@]}"
		done
	done
	echo Ignore=r0 >"$CONFIG"
	prints "" findings "${STATE[@]}"
}

@test "a reset of irdma or EFA is a warning on its own card, whether or not the card has come back" {
	local e810="pci = '8086:1592', driver = 'ice'" efa="pci = '1d0f:efa1', driver = 'efa', netdev = false"
	while IFS='|' read -r layout text ports; do
		adapters "{ names = 'r0', $layout }"
		echo "$ports" >"$CONFIG"
		prints ok field .verdict "${STATE[@]}"
		record "r0: $text"
		prints "warn driver" field '"\(.verdict) \(.findings[] | select(.severity != "note").code)"' "${STATE[@]}"
		rm -r "$ROOT/sys/class/infiniband/r0"
		[[ $(findings "${STATE[@]}") == *"a fatal error that needs a reset"* ]]
	done <<-END
		$e810, ports = ['Eth ACTIVE 4X EDR lid=1']|Requesting a reset
		$e810, files = { node_type = '4: RNIC' }, ports = ['Eth ACTIVE 4X EDR lid=1']|HMC Error|Ports=r0
		$e810, bond = [100000, 100000], ports = ['Eth ACTIVE 4X EDR lid=1']|PE Push Error
		$efa, ports = ['? ACTIVE 4X EDR']|Admin queue is closed
	END
}

@test "a crash that leaves no RDMA device is named as the cause, at later checks too" {
	adapters "{ names = '-', pci = '15b3:1021', driver = '', netdev = false, ports = ['IB DOWN 4X SDR'] }"
	record "Fatal error 1 detected"
	for _ in first second; do
		[[ $(findings "${STATE[@]}") == "absent: "*"; the kernel reported a firmware crash" ]]
	done
	node rail-with-ipoib
	prints "" findings "${STATE[@]}"
}

@test "ACS is no matter in a guest" {
	node acs-above-the-gpu
	mkdir "$ROOT/proc"
	echo "flags : fpu vme hypervisor lahf_lm" >"$ROOT/proc/cpuinfo"
	prints "" findings
}

@test "a capture has the log, AER and ACS, and neither a record's text nor a serial number" {
	node acs-above-the-gpu
	aer "$CARD" 0 0
	prints ok field .verdict "${STATE[@]}"
	aer "$CARD" 4000 0
	record "Fatal error 1 detected by SECRET"
	ib_check capture "$BATS_TEST_TMPDIR/node.tar.gz" "${STATE[@]}"
	replayed=$("$IB_CHECK" --json --root "$BATS_TEST_TMPDIR/node.tar.gz" | jq -r '.findings[] | "\(.code): \(.message)"')
	[[ $replayed == "$(findings "${STATE[@]}")" && $replayed == pcie:*driver:*acs:* ]]
	run -1 grep -aE 'SECRET|SERIAL42' < <(zcat "$BATS_TEST_TMPDIR/node.tar.gz")
}

@test "the retry counters of EFA and ionic give link events" {
	local counters=$ROOT/sys/class/infiniband/r0/ports/1/hw_counters
	local retries=2 timeouts=7 # the kinds of event, as the history has them
	while read -r layer others counter event; do
		adapters "{ names = 'r0', pci = '1d0f:efa1', ports = ['$layer ACTIVE 4X EDR'] }"
		mkdir "$counters"
		for count in 7 5007; do
			echo 3 >"$counters/$others"
			echo "$count" >"$counters/$counter"
			prints ok field .verdict "${STATE[@]}"
		done
		prints "$event 5000" sed -En 's/^event\tkind=([0-9]+)\t.*\tcount=([0-9]+).*/\1 \2/p' "${STATE[1]}/history"
	done <<-END
		? retrans_timeout_events unresponsive_remote_events $retries
		? unresponsive_remote_events retrans_timeout_events $timeouts
		Eth tx_rdma_ack_timeout req_tx_retry_excd_err $retries
		Eth req_tx_retry_excd_err tx_rdma_ack_timeout $timeouts
		Eth req_tx_retry_excd_err tx_rdma_retx_pkts $timeouts
	END
}
