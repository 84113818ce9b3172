# shellcheck shell=bash
# The parts from which a guest of `lab` is put together. They need LAB, STAGE and the words of `guest.bash`.
#
# Node nX, from n1 to n4, has the devices nXr0 and nXr1. Rail R is the bridge railR and the subnet 198.18.R.0/24:
#
#   nXrR (RDMA and network device, 198.18.R.X) ==veth== nXrR-sw (the switch's port) -- railR
#
# To Slurm, n1 and n3 are on one leaf switch and n2 and n4 on another.

prepare_machine() {
	mount -t proc proc /proc
	mount -t sysfs sysfs /sys
	mount -t devtmpfs dev /dev
	mount -t tmpfs -o mode=755 run /run
	mount -m -t tmpfs shm /dev/shm
	mount -m -t devpts pts /dev/pts
	ln -s /proc/self/fd /dev/fd
	mount -m -t 9p -o trans=virtio,version=9p2000.L lab "$LAB"
	cp -R "$STAGE/usr/." /usr
	ulimit -l unlimited
	hostname ctl
	ip link set lo up
	rm -f /etc/hosts /etc/resolv.conf
	{ echo "127.0.0.1 localhost ctl" && for node in "${NODES[@]}"; do echo "127.0.1.${node#n} $node"; done; } >/etc/hosts
	echo "alice:x:$ALICE:$ALICE::/run/alice:/bin/sh" >>/etc/passwd
	echo "alice:x:$ALICE:" >>/etc/group
	install -d -o alice /run/alice
}

# Soft-RoCE works only in the first network namespace, so all nodes share it. Its packets still cross the wire, if the
# kernel takes packets from its own addresses and only the right port answers ARP.
make_fabric() {
	local port
	sysctl -q net.ipv4.conf.all.{accept_local=1,arp_ignore=1,arp_announce=2,rp_filter=0}
	{
		printf 'link add %s up type bridge\n' rail0 rail1 island
		for port in "${PORTS[@]}"; do
			echo "link add $port mtu $MTU up type veth peer name $port-sw mtu $MTU"
			echo "link set $port-sw master rail${port#*r} up"
			echo "address add 198.18.${port#*r}.${port:1:1}/24 dev $port"
		done
	} | ip -batch -
	for port in "${PORTS[@]}"; do echo "link add $port type rxe netdev $port"; done >/run/rdma.batch
	rdma -b /run/rdma.batch
	chmod 666 /dev/infiniband/*
}

write_slurm_conf() {
	mkdir -p /etc/slurm /run/{munge,ctld,spool}
	[[ $(slurmd -V) == *\ 2[23].* ]] && echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf ||
		echo CgroupPlugin=disabled >/etc/slurm/cgroup.conf
	echo "optional /usr/lib/slurm/spank_ib_check.so" >/etc/slurm/plugstack.conf
	printf 'SwitchName=%s\n' 'leaf0 Nodes=n[1,3]' 'leaf1 Nodes=n[2,4]' 'spine Switches=leaf[0-1]' >/etc/slurm/topology.conf
	cat >/etc/slurm/slurm.conf <<-END
		ClusterName=lab
		SlurmctldHost=ctl(127.0.0.1)
		SlurmUser=root
		StateSaveLocation=/run/ctld
		SlurmdSpoolDir=/run/spool/%n
		SlurmdPidFile=/run/%n.pid
		SlurmctldLogFile=/run/ctld.log
		SlurmdLogFile=/run/%n.log
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		TopologyPlugin=topology/tree
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=sched_interval=1,batch_sched_delay=0
		SlurmdParameters=config_overrides
		MessageTimeout=60
		MpiDefault=none
		TmpFS=/dev/shm
		MailProg=/bin/true
		ReturnToService=2
		Prolog=/usr/libexec/ib-check/prolog
		PrologFlags=Alloc
		NodeName=n[1-4] Port=[17001-17004] CPUs=2
		PartitionName=all Nodes=ALL Default=YES
	END
}

start_controller() {
	(umask 077 && head -c 128 /dev/urandom >/run/munge/key)
	munged -f --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed
	slurmctld
	until [[ $(ss -Hltn) == *:6817* ]]; do sleep 0.2; done
}

# A node is a host name, and a view of /sys/class and /dev/infiniband that holds its own devices alone.
be_node() {
	local view=/run/view/$1 device name
	hostname "$1"
	mkdir -p "$view"/{infiniband,infiniband_verbs,dev,run,state} /run/ib-check /var/lib/ib-check
	for device in /sys/class/infiniband_verbs/uverbs*; do
		read -r name <"$device/ibdev"
		[[ $name == "$1"r* ]] || continue
		cp -P "/sys/class/infiniband/$name" "$view/infiniband"
		cp -P "$device" "$view/infiniband_verbs"
		cp -a "/dev/infiniband/${device##*/}" "$view/dev"
	done
	cp /sys/class/infiniband_verbs/abi_version "$view/infiniband_verbs"
	cp -a /dev/infiniband/rdma_cm "$view/dev"
	mount --bind "$view/infiniband" /sys/class/infiniband
	mount --bind "$view/infiniband_verbs" /sys/class/infiniband_verbs
	mount --bind "$view/dev" /dev/infiniband
	mount --bind "$view/run" /run/ib-check
	mount --bind "$view/state" /var/lib/ib-check
	mount -t tmpfs shm /dev/shm
	echo $$ >"/run/$1.namespace"
}

await_nodes() {
	until [[ $(sinfo -h -t idle -o %D) == "${#NODES[@]}" ]]; do sleep 0.5; done
}

# A line on the second serial port gives the script that many seconds, and gets its status in answer. The jobs of a
# script that overruns are described and then cancelled, so that one hang fails one test.
serve() {
	local status=0 seconds
	cd /run/alice || return
	exec 3<>/dev/ttyS1
	stty raw -echo <&3
	while echo "$status" >&3 && read -r seconds <&3; do
		status=0
		timeout --foreground "$seconds" bash -e "$LAB/script" </dev/null >"$LAB/output" 2>&1 3>&- || status=$?
		((status == 124)) || continue
		printf '%s\n' "the script did not end in $seconds s:" "$(describe_cluster 2>&1)" >>"$LAB/output"
		scancel -p all || true
	done
}
