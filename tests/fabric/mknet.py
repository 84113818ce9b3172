#!/usr/bin/env python3
"""Write a subnet for ibsim: mknet.py SHAPE [LINK=RATE]...

SHAPE is "incident" (one switch, 11 hosts of which n4 to n11 are at 1X SDR, and 2 empty ports), or a number of hosts
for a two-level tree: "8/4" has four to a leaf. Hosts are n1, n2..., and n1 hangs on port 1 of leaf-01. A LINK is a
host's name, or a leaf's for its first uplink, and a RATE is as 1xSDR. NODE:=TEXT gives a node another description.
"""

import os
import sys
from dataclasses import dataclass, field

HEALTHY = "4xHDR"
HOSTS_A_LEAF = 32
LEAVES_A_SPINE = 36


@dataclass
class Node:
    kind: str
    name: str
    description: str
    port_count: int = 0
    links: list[str] = field(default_factory=list)


def join(one: Node, other: Node, rate: str) -> None:
    one.port_count += 1
    other.port_count += 1
    for near, far in (one, other), (other, one):
        own = "lid 0 lmc 0 " if near.kind == "Ca" else ""
        near.links.append(f'[{near.port_count}] "{far.name}"[{far.port_count}] # {own}"x" lid 0 {rate}')


def switches(role: str, count: int) -> list[Node]:
    return [Node("Switch", f"{role}-{i:02}", f"{role}-{i:02}") for i in range(1, count + 1)]


def build(rates: dict[str, str], host_count: int, hosts_a_leaf: int = HOSTS_A_LEAF) -> list[Node]:
    """Hang the hosts on leaves, each leaf on a spine by two cables, and several spines on a core."""
    hosts = [Node("Ca", f"n{i}", f"n{i} ibsim0") for i in range(1, host_count + 1)]
    leaves = switches("leaf", -(-host_count // hosts_a_leaf))
    spines = switches("spine", -(-len(leaves) // LEAVES_A_SPINE) if len(leaves) > 1 else 0)
    cores = switches("core", len(spines) > 1)
    for index, host in enumerate(hosts):
        join(leaves[index // hosts_a_leaf], host, rates.get(host.name, HEALTHY))
    for index, leaf in enumerate(leaves if spines else []):
        for rate in rates.get(leaf.name, HEALTHY), HEALTHY:
            join(leaf, spines[index // LEAVES_A_SPINE], rate)
    for spine in spines if cores else []:
        join(spine, cores[0], HEALTHY)
    for leaf in leaves:
        leaf.port_count += 2
    return hosts + leaves + spines + cores


def main(shape: str, *settings: str) -> None:
    rates = {f"n{i}": "1xSDR" for i in range(4, 12)} if shape == "incident" else {}
    given = dict(setting.split("=", 1) for setting in settings)
    for node in build(rates | given, *([11] if shape == "incident" else map(int, shape.split("/")))):
        description = given.get(f"{node.name}:", node.description)
        port_zero = " enhanced port 0 lid 0 lmc 0" if node.kind == "Switch" else ""
        lines = [f'{node.kind} {node.port_count} "{node.name}" # "{description}"{port_zero}', *node.links]
        sys.stdout.buffer.write(os.fsencode("\n".join(lines) + "\n\n"))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
