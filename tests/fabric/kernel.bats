#!/usr/bin/env bats
# Soft-RoCE on Debian's own kernel, under QEMU. One boot plays all the scenes; see `guest`.
bats_require_minimum_version 1.7.0

# Keeps the image and its modules, in the order of loading. The package is not installed, as it would change the boot.
fetch_kernel() {
	local package release place module
	package=$(apt-cache depends linux-image-amd64 | awk '$1 == "Depends:" { print $2; exit }')
	release=${package#linux-image-}
	apt-get -qq -o APT::Sandbox::User=root download "$package"
	dpkg -x "$package"_*.deb unpacked
	depmod -b unpacked "$release"
	mkdir -p kernel/modules
	cp "unpacked/boot/vmlinuz-$release" kernel/vmlinuz
	modprobe -d unpacked -S "$release" -a --show-depends crc32_generic crc32c_generic veth rdma_rxe |
		awk '$1 == "insmod" && !seen[$2]++ { print 100 + NR, $2 }' |
		while read -r place module; do xz -dcf "$module" >"kernel/modules/$place.ko"; done
	rm -rf unpacked ./*.deb
	mv -T kernel "$1"
}

pack_guest() {
	local provider tools library
	provider=$(echo /usr/lib/*/libibverbs/librxe-*.so)
	mapfile -t tools < <(command -v ip rdma)
	library=$(dirname "$(find "$STAGE" -name libibcheck.so)")
	mkdir -p guest/{bin,opt,sys,proc,dev}
	cp /bin/busybox guest/bin
	cp "${tools[@]}" guest/opt
	cp -R "$STAGE/usr" "$1/modules" guest
	cp "$BATS_TEST_DIRNAME/guest" guest/init
	LD_LIBRARY_PATH=$library ldd "$STAGE/usr/bin/ib-check" "${tools[@]}" "$provider" | grep -o '/[^ ]* (' | tr -d ' (' |
		grep -v libibcheck | sort -u | xargs cp -L --parents -t guest "$provider" /etc/libibverbs.d/rxe.driver
	chmod -R a+rX guest
	(cd guest && find . | cpio --quiet -o -H newc) >initrd
}

setup_file() {
	local kernel=${STAGE%/*/*}/kernel
	cd "$BATS_FILE_TMPDIR" || return
	[[ -d $kernel ]] || fetch_kernel "$kernel"
	pack_guest "$kernel"
	timeout 600 qemu-system-x86_64 -accel tcg -m 512 -nic none -nodefaults -display none -serial file:console -no-reboot \
		-kernel "$kernel/vmlinuz" -initrd initrd -append 'console=ttyS0 quiet no_timer_check panic=-1' </dev/null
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
