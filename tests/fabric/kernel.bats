#!/usr/bin/env bats
# Soft-RoCE on Debian's own kernel, under QEMU. One boot plays all the scenes; see `guest`.
bats_require_minimum_version 1.7.0

pack_guest() {
	local provider tools
	provider=$(echo /usr/lib/*/libibverbs/librxe-*.so)
	mapfile -t tools < <(command -v ip rdma)
	mkdir -p guest/{bin,opt,sys,proc,dev,tmp}
	cp /bin/busybox guest/bin
	cp "${tools[@]}" guest/opt
	cp -R "$STAGE/usr" "$1/modules" guest
	cp "$BATS_TEST_DIRNAME/guest" guest/init
	ldd "$STAGE/usr/bin/ib-check" "${tools[@]}" "$provider" | grep -o '/[^ ]* (' | tr -d ' (' |
		sort -u | xargs cp -L --parents -t guest "$provider" /etc/libibverbs.d/rxe.driver
	chmod -R a+rX guest
	(cd guest && find . | cpio --quiet -o -H newc) >initrd
}

setup_file() {
	local kernel=${STAGE%/*/*}/node-kernel
	cd "$BATS_FILE_TMPDIR" || return
	"$BATS_TEST_DIRNAME/../lab/fetch-kernel" "$kernel" crc32_generic crc32c_generic veth bonding rdma_rxe e1000e aer_inject
	pack_guest "$kernel"
	timeout 600 qemu-system-x86_64 -accel tcg -m 512 -nic none -nodefaults -display none -serial file:console -no-reboot \
		-machine q35 -global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off \
		-device pcie-root-port,id=riser,chassis=1 -device e1000e,bus=riser,netdev=hub,romfile= \
		-netdev hubport,id=hub,hubid=0 -kernel "$kernel/vmlinuz" -initrd initrd \
		-append 'console=ttyS0 quiet no_timer_check panic=-1' </dev/null
}

# shows SCENE FILTER PATTERN
shows() {
	local got
	got=$(sed -n "s/^@ $1 //p" "$BATS_FILE_TMPDIR/console" | jq -r "$2" | paste -sd ' ')
	# shellcheck disable=SC2053
	[[ $got == $3 ]] || { echo "got \"$got\"" && cat "$BATS_FILE_TMPDIR/console" && return 1; }
}

@test "a kernel with no RDMA device is ok" {
	shows no-adapter '.verdict, (.ports | length)' "ok 0"
}

@test "a healthy soft-RoCE port is ok, and carries a loopback message" {
	shows healthy '.verdict, (.ports[] | .name, .link_layer, .loopback, .sm)' "ok rxe0:1 Ethernet ok null"
}

@test "a link that is taken down is seen" {
	shows link-down '.verdict, (.findings[] | .code, .port)' "warn down rxe0:1"
}

@test "a removed provider library is named" {
	shows no-library '.verdict, (.findings[] | .code, .message)' "warn verbs *librxe-*; install ibverbs-providers*"
}

@test "a removed driver file is named" {
	shows no-driver-file '.verdict, (.findings[] | .code, .message)' "warn verbs */etc/libibverbs.d/rxe.driver; install *"
}

@test "a missing device node is not blamed on the provider" {
	shows no-node '.verdict, (.findings[] | .code, .message)' "warn verbs *expected udev to make one"
}

@test "--deep finds that a user cannot register memory" {
	shows no-locked-memory '.verdict, (.findings[] | .code, .message)' "warn verbs *cannot register memory*"
}

@test "a job whose GID index has no address is told which port, and one whose index has is not" {
	grep -q '^@ empty-gid .*NCCL_IB_GID_INDEX.*rxe0:1' "$BATS_FILE_TMPDIR/console"
	grep -qx '@ good-gid .\?' "$BATS_FILE_TMPDIR/console"
}

@test "three losses of carrier are a flap" {
	shows carrier-losses '.findings[] | .code, .port, .message' "flap rxe0:1 lost its link 3 times in an hour*"
}

@test "a bond has the rate of its members, and is degraded while one is down" {
	shows bond '.verdict, (.ports[] | .name, .netdev, .rate)' "ok rxe1:1 bond0 20"
	shows bond-member-down '.verdict, (.findings[] | .code, .port, .message)' "warn degraded rxe1:1 *b1*"
}

@test "a RoCE port that loses its address is named, until it has it again" {
	shows lost-address '.verdict, (.findings[] | .code, .port, .message)' "warn address rxe0:1 has lost its IP address on v0*"
	shows address-back .verdict ok
}

@test "a program's line in the kernel's log counts for nothing" {
	shows forged-record '.verdict, (.ports[] | .name, .netdev)' "ok rxe2:1 eth0"
}

@test "a corrected PCIe error is only a note" {
	shows corrected-error '.verdict, (.findings[] | .code, .port, .message)' "ok pcie rxe2 had a few corrected PCIe errors*"
}

@test "the kernel's record of an uncorrected one is the likely cause of a link that then goes down" {
	shows uncorrected-error '.findings[] | select(.code == "down").message' "*; the kernel reported a PCIe failure"
}

@test "a capture is judged as the live kernel was, and has none of its addresses" {
	filter='.verdict, (.findings[] | .code, .port, .message), (.ports[] | .name, .state, .rate, .mtu)'
	for scene in lost-address carrier-losses bond-member-down corrected-error uncorrected-error; do
		live=$(sed -n "s/^@ $scene //p" "$BATS_FILE_TMPDIR/console" | jq -r "$filter" | paste -sd ' ')
		[[ $live == @(warn*|ok\ pcie*) ]]
		shows "$scene-captured" "$filter" "$live"
	done
	shows carrier-losses '.ports[].subnet' 192.0.2.0/24
	shows carrier-losses-captured '.ports[].subnet | . != "192.0.2.0/24" and endswith("/24")' true
}
