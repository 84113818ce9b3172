#!/bin/sh
# Sends a repair ticket when ib-check has drained nodes and their last jobs have ended. Copy this script to
# /etc/slurm on the controller, change send() to suit your ticket system or chat, and run this once as SlurmUser:
#
#   strigger --set --node --drained --flags=PERM --program=/etc/slurm/drain-trigger.sh
#
# Slurm passes a hostlist of the nodes that became drained together, for any reason.
set -eu
PATH=/usr/local/bin:/usr/bin:/bin # add Slurm's folder if it is elsewhere
export PATH

# send SUBJECT, with the ticket on standard input.
send() {
	mail -s "$1" root
}

ours=$(sinfo -a -h -N -t drain -n "$1" -o '%N %E' | awk '$2 ~ /^ib:/ && $NF == "[ib-check]" { print $1 }' | sort -u)
[ -n "$ours" ] || exit 0
nodes=$(scontrol show hostlistsorted "$(echo "$ours" | paste -sd,)")
ib-check explain "$nodes" 2>&1 | send "ib-check drained $nodes"
