#include "model/code.h"

#include <strings.h>

#include "util/text.h"

const struct code_info code_table[CODE_COUNT] = {
	[CODE_NARROW] = {
		.name = "narrow",
		.severity = SEVERITY_FAIL,
		.meaning = "An InfiniBand link is ACTIVE on a single lane.",
		.causes =
			"Old firmware on a new card: NDR cards have come up at 1X SDR and claimed no higher "
			"speed.\n"
			"A damaged or badly seated cable, or a bad switch port.\n",
		.next =
			"ibstat DEVICE PORT # the rate and the firmware; compare them with a good node's\n"
			"ibportstate -C DEVICE -P PORT -D 0 PORT query # on InfiniBand: what the card claims\n"
			"opainfo # on Omni-Path: the true width, as sysfs shows 2X and 3X as 1X\n",
		.cure =
			"Keep multi-node jobs off the node: one job across a 1X SDR link and a good one can "
			"overload the subnet manager and stall the fabric. If the card claims less than it "
			"was sold for, update its firmware and reboot; a new cable and ibportstate will not "
			"help. Otherwise reseat the cable, then replace it.",
	},
	[CODE_DOWN] = {
		.name = "down",
		.severity = SEVERITY_FAIL,
		.meaning = "A port that was in use, or that the config expects, has no link.",
		.causes =
			"Polling: the cable is loose or broken, or the switch or its port is off.\n"
			"Disabled: on Ethernet, any loss of carrier. On InfiniBand, somebody or the firmware "
			"shut the port, as for heat or an unsupported cable.\n"
			"The cable was removed on purpose.\n",
		.next =
			"ibstat DEVICE PORT # the physical state\n"
			"dmesg -T | grep -iE 'mlx|hfi|qib' # cable, power and heat events\n"
			"ib-check status # do other nodes share the fault?\n",
		.cure =
			"If a switch's nodes went down together, see to the switch. Otherwise reseat the "
			"cable, then replace it. If the port is meant to be unused, run \"ib-check forget "
			"DEVICE:PORT\" and lower any Ports= line.",
	},
	[CODE_INIT] = {
		.name = "init",
		.severity = SEVERITY_FAIL,
		.meaning = "The link is up, but no subnet manager has brought it to ACTIVE.",
		.causes =
			"No subnet manager is running. Ports that were ACTIVE stay so, and only those that "
			"bounced show it.\n"
			"The subnet manager is overloaded, or cannot reach this part of the fabric.\n"
			"The port is cabled to a switch or a host outside the fabric.\n"
			"An iWARP port has no IPv4 address.\n",
		.next =
			"ib-check --deep # does a subnet manager answer, and what is at the far end?\n"
			"systemctl status opensm # on the subnet manager's host\n",
		.cure =
			"Start or restart the subnet manager, and read its log. The port then becomes ACTIVE "
			"by itself.",
	},
	[CODE_SLOW] = {
		.name = "slow",
		.severity = SEVERITY_WARN,
		.meaning = "A link is slower than its card, its siblings, its past week or the config call for.",
		.causes =
			"The link trained down over a poor or badly seated cable.\n"
			"The cable or the switch port is of an older generation, or the port is split.\n"
			"The firmware is old, or the kernel: it shows a speed that it does not know as SDR.\n",
		.next =
			"ibportstate -C DEVICE -P PORT -D 0 PORT query # on InfiniBand: the enabled speeds\n"
			"ethtool NETDEV # on Ethernet\n"
			"ib-check --deep # the switch port at the far end\n",
		.cure =
			"Reseat the cable, then replace it, and compare the firmware with a good node's. If "
			"the rate is intended, run \"ib-check forget DEVICE:PORT\" and give the port a Ports= "
			"line with its own Rate=. If a test with traffic drained the node, run \"ib-check verify\" after the repair.",
	},
	[CODE_ABSENT] = {
		.name = "absent",
		.severity = SEVERITY_FAIL,
		.meaning = "An adapter is gone or has no driver, or the node has too few ports.",
		.causes =
			"The card has left the PCI bus, from heat, power or bad seating.\n"
			"The driver failed on the card, or its module is not loaded, as after a kernel "
			"update.\n"
			"RoCE is disabled, or a switchdev card has no virtual function.\n"
			"The card was removed on purpose, or a Ports= line is meant for other nodes.\n",
		.next =
			"lspci -k | grep -iA3 -E 'infiniband|mellanox|omni-path' # is it on the bus, and with "
			"a driver?\n"
			"dmesg -T | grep -iE 'mlx|hfi|qib|AER' # why the driver gave up\n",
		.cure =
			"Load the module that the finding names. If the card is off the bus, cut the node's "
			"power, then reseat or replace the card. If it was removed on purpose, run \"ib-check "
			"forget\" and lower any Ports= line.",
	},
	[CODE_HUNG] = {
		.name = "hung",
		.severity = SEVERITY_FAIL,
		.meaning = "An adapter does not answer.",
		.causes =
			"The card's firmware has crashed, so that each command waits for its timeout.\n"
			"The card is being reset or flashed, or has had a PCIe error.\n",
		.next = "dmesg -T | grep -iE 'timeout|health|AER' # not ibstat, which would hang too\n",
		.cure =
			"Reboot the node, and cut its power if that is not enough. If it happens again, "
			"update the firmware, then replace the card.",
	},
	[CODE_FLAP] = {
		.name = "flap",
		.severity = SEVERITY_FAIL,
		.meaning = "A link keeps being lost: by default, 3 times in an hour or 5 in a day.",
		.causes =
			"A loose, bent or dirty cable, or a transceiver that overheats.\n"
			"Work on the switch or the cabling.\n",
		.next =
			"perfquery -C DEVICE -P PORT # on InfiniBand: LinkDownedCounter\n"
			"cat /sys/class/net/NETDEV/carrier_down_count # on Ethernet\n"
			"ib-check status # when each loss was, and who shared it\n",
		.cure =
			"Clean and reseat the cable, then replace it. After the repair, run \"ib-check verify NODE\", "
			"which sends traffic, resumes the node if it passes, and forgives its losses. To forgive "
			"them without a test, resume the node or run \"ib-check forget DEVICE:PORT\".",
	},
	[CODE_ERRORS] = {
		.name = "errors",
		.severity = SEVERITY_FAIL,
		.meaning = "A link's error counters are rising.",
		.causes =
			"A dirty, bent or failing cable or transceiver.\n"
			"A bad port on the card or the switch.\n",
		.next =
			"perfquery -C DEVICE -P PORT # on InfiniBand: add -R only to clear a counter that is at its "
			"ceiling\n"
			"ib-check fabric --watch 5m # on InfiniBand: which links' counters rise, at either end\n"
			"ethtool -S NETDEV | grep -iE 'crc|symbol' # on Ethernet\n",
		.cure =
			"Clean and reseat the cable, then replace it, then try another switch port. An idle "
			"link shows no errors, so by default no health check lifts this drain. After the repair, "
			"run \"ib-check verify NODE\", which sends traffic and resumes the node if it passes.",
	},
	[CODE_VERBS] = {
		.name = "verbs",
		.severity = SEVERITY_WARN,
		.meaning = "The link works, but programs cannot open the adapter.",
		.causes =
			"The user-space provider for this card is not installed, as in a trimmed node image.\n"
			"The provider is from another release than libibverbs, or lacks a library of its own.\n"
			"The module ib_uverbs is not loaded, or udev made nothing in /dev/infiniband.\n",
		.next =
			"ibv_devinfo -d DEVICE # fails as MPI would\n"
			"ls -l /dev/infiniband /etc/libibverbs.d\n",
		.cure =
			"Install ibverbs-providers (Debian, Ubuntu) or libibverbs (RPM systems), and run "
			"\"modprobe ib_uverbs\". If the provider is installed but cannot be loaded, take it and "
			"libibverbs from one release. Until then MPI fails obscurely or falls back to TCP in "
			"silence; --ib-check=strict forbids the fallback.",
	},
	[CODE_PCIE] = {
		.name = "pcie",
		.severity = SEVERITY_WARN,
		.meaning = "A PCIe link above the adapter is slower than it can be, or has errors.",
		.causes =
			"The card or its riser is badly seated or dirty.\n"
			"A BIOS setting limits or splits the slot.\n",
		.next =
			"lspci -vv -s ADDRESS | grep -E 'LnkCap|LnkSta' # what the card can do, and what it "
			"does\n"
			"lspci -tv # the hops above it\n"
			"dmesg -T | grep -E 'AER|PCIe Bus Error' # which hop had errors\n",
		.cure =
			"Cut the node's power, so that the link trains again. If it stays slow or has errors, reseat the "
			"card and the riser, and check the BIOS.",
	},
	[CODE_DEGRADED] = {
		.name = "degraded",
		.severity = SEVERITY_WARN,
		.meaning = "A port runs on only some of its links.",
		.causes =
			"A bond's member or a card's plane has lost its cable or its switch port.\n"
			"The switch keeps a bond's member out of the LACP group.\n",
		.next = "ip -br link # the link that the finding names\n",
		.cure =
			"Reseat that link's cable, and check its switch port. If a plane is meant to be unused, "
			"run \"ib-check forget DEVICE:PORT\".",
	},
	[CODE_NO_SM] = {
		.name = "no-sm",
		.severity = SEVERITY_WARN,
		.never_fails = true,
		.meaning = "The subnet manager does not answer.",
		.causes =
			"The subnet manager has died or hangs. Ports stay ACTIVE, but a link that bounces "
			"will not come back.\n"
			"It is overloaded, as by a job across a 1X SDR link.\n"
			"A standby is taking over, which can last most of a minute.\n",
		.next =
			"sminfo -C DEVICE -P PORT # ask it again\n"
			"ib-check fabric # look for narrow links\n",
		.cure =
			"Restart the subnet manager, and run a standby on another host. This node is not at "
			"fault, and is never drained for it.",
	},
	[CODE_PHANTOM] = {
		.name = "phantom",
		.severity = SEVERITY_INFO,
		.meaning = "An Ethernet port on an InfiniBand card is ACTIVE, but has no IP address.",
		.causes =
			"A driver upgrade made the uncabled port of a dual-protocol card an Ethernet port. "
			"Open MPI warns or dies on it.\n"
			"The port is meant for Ethernet, but has not been given its address.\n",
		.next =
			"ibstat DEVICE # the link layer of each port\n"
			"ib-check env # what jobs get, to keep them off it\n",
		.cure =
			"Jobs are steered around it, so nothing is urgent. Unless it is meant for Ethernet, "
			"pin both ports to InfiniBand, with "
			"\"mstconfig -d ADDRESS set LINK_TYPE_P1=IB LINK_TYPE_P2=IB\" or mlx4_core's "
			"port_type_array=1,1, and reboot. Never switch a port's type on a running node: that "
			"has crashed nodes.",
	},
	[CODE_FIRMWARE] = {
		.name = "firmware",
		.severity = SEVERITY_WARN,
		.meaning = "A card's firmware is older than the config allows, or differs from a like card's.",
		.causes = "The card was replaced, missed an update, or has not been reset since one.\n",
		.next = "mstflint -d ADDRESS query # the flashed and the running version\n",
		.cure = "Update the firmware, and reboot.",
	},
	[CODE_UNREADABLE] = {
		.name = "unreadable",
		.severity = SEVERITY_UNKNOWN,
		.never_fails = true,
		.meaning = "The probe could not read what it needs to judge a port.",
		.causes =
			"The driver is loading, or has marked the card as dead.\n"
			"The probe ran into Timeout=, or waited in vain for an earlier one.\n"
			"Counters cannot be read in a container, which is only a note.\n",
		.next =
			"ib-check # once more, as this often passes\n"
			"dmesg -T | tail -n 50\n",
		.cure =
			"Nothing is drained for it, and only strict jobs avoid the node. If it lasts, reboot "
			"the node. Raise Timeout= if the node is merely slow, or put a device that jobs never "
			"use under Ignore=.",
	},
	[CODE_UNREACHABLE] = {
		.name = "unreachable",
		.severity = SEVERITY_FAIL,
		.meaning = "In a ping-pong, no message gets through an ACTIVE port.",
		.causes =
			"The switch port is in the wrong partition or VLAN.\n"
			"The cable leads to another rail's switch, or the port has a wrong address.\n",
		.next =
			"ib-check --deep # the switch port that the cable leads to\n"
			"grep -v 0x0000 /sys/class/infiniband/DEVICE/ports/PORT/pkeys/* # compare with a good node\n",
		.cure =
			"Correct the switch port or the cabling. No health check can see this fault, so "
			"then run \"ib-check verify\", which resumes the node if it passes.",
	},
	[CODE_MTU] = {
		.name = "mtu",
		.severity = SEVERITY_FAIL,
		.meaning = "In a ping-pong, small messages get through, and full-sized ones do not.",
		.causes = "A switch port on the way has a lower MTU than the hosts.\n",
		.next = "ibv_devinfo -d DEVICE | grep mtu # what the port sends\n",
		.cure =
			"Raise the switch port's MTU. No health check can see this fault, so then run "
			"\"ib-check verify\", which resumes the node if it passes.",
	},
	[CODE_MISMATCH] = {
		.name = "mismatch",
		.severity = SEVERITY_WARN,
		.never_fails = true,
		.meaning = "In a ping-pong, a node differs from the others in its rails, rate, MTU or subnets.",
		.causes =
			"The job has nodes of two kinds.\n"
			"Two cables are swapped, or a port has another MTU, partition or address.\n",
		.next = "ibv_devinfo -d DEVICE # compare with another node\n",
		.cure = "Make the nodes alike, or keep a job to one kind with --constraint.",
	},
	[CODE_ADDRESS] = {
		.name = "address",
		.severity = SEVERITY_WARN,
		.meaning = "A RoCE port lacks its IP address, or an IPoIB interface has gone down.",
		.causes =
			"A DHCP lease ran out, or the network service was restarted and left the interface out.\n"
			"The driver was reloaded, and nothing set the interface up again.\n"
			"The interface has a new name, which its network profile does not match.\n",
		.next =
			"ip address show NETDEV # compare with a good node\n"
			"journalctl -b -g NETDEV # what took the address away\n",
		.cure =
			"Bring the interface up with its address. Until then NCCL and rdma_cm can hang on "
			"it. If it is meant to be unused, run \"ib-check forget DEVICE:PORT\", or put a "
			"port that jobs never use under Ignore=.",
	},
	[CODE_DRIVER] = {
		.name = "driver",
		.severity = SEVERITY_WARN,
		.meaning = "The kernel logged a firmware crash, a timeout, heat or a lack of power.",
		.causes =
			"The card's firmware crashed or stalled, and the driver may have reset it.\n"
			"The card or its transceiver gets too little air.\n"
			"The slot gives too little power for the card or its transceiver.\n",
		.next =
			"dmesg -T | grep -F ADDRESS # the kernel's own words\n"
			"devlink health show pci/ADDRESS # how often the firmware failed, and whether it recovered\n",
		.cure =
			"For heat, check the fans and the air baffles. For power, connect the card's power "
			"cable or use another slot. For a crash or a timeout, update the firmware, then "
			"replace the card. After the repair, run \"ib-check forget DEVICE\".",
	},
	[CODE_ACS] = {
		.name = "acs",
		.severity = SEVERITY_INFO,
		.meaning = "PCIe ACS sends traffic between an adapter and its GPU through the CPU.",
		.causes =
			"The IOMMU is on, so the kernel enabled Access Control Services on the PCIe switch.\n"
			"The BIOS enables ACS.\n",
		.next =
			"lspci -tv # the switch that the adapter and the GPU share\n"
			"lspci -vvv | grep -E '^[0-9a-f]|ACSCtl' # ReqRedir+ or CmpltRedir+ on its ports\n",
		.cure =
			"GPUDirect RDMA is slow this way, and can hang. Unless the node runs virtual "
			"machines or has ConnectX-8 Data Direct, turn ACS off in the BIOS, or boot with "
			"pci=disable_acs_redir= and the switch ports' addresses. "
			"If ACS is intended, add acs to Off=.",
	},
	[CODE_CABLING] = {
		.name = "cabling",
		.severity = SEVERITY_WARN,
		.never_fails = true,
		.meaning = "Against a saved subnet, a link or a switch is missing, or leads elsewhere.",
		.causes =
			"A cable is loose or broken, or a switch is off.\n"
			"A cable was put back into the wrong port after a repair.\n"
			"The fabric was changed on purpose since the file was saved.\n",
		.next =
			"ib-check fabric --expect FILE # both ends of each cable\n"
			"iblinkinfo --down # the switch ports that have no link\n",
		.cure =
			"Reseat or move the cables that the finding names. If the change is intended, run "
			"\"ib-check fabric --save FILE\" again.",
	},
};

int code_find(const char *name)
{
	for (int code = 0; code < CODE_COUNT; code++)
		if (strcasecmp(name, code_table[code].name) == 0)
			return code;
	return -1;
}

int code_parse(const char *name, struct error *error)
{
	int code = code_find(name);

	if (code >= 0)
		return code;
	error_set(error, "unknown code \"%.80s\"; the codes are", name);
	for (code = 0; code < CODE_COUNT; code++)
		text_append(error->text, sizeof(error->text), "%s %s", code ? "," : "", code_table[code].name);
	return -1;
}

const char *const code_severity_names[] = { "off", "note", "warn", "unknown", "fail" };

const char *code_verdict_name(enum severity severity)
{
	return severity <= SEVERITY_INFO ? "ok" : code_severity_names[severity];
}
