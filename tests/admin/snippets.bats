# The installed example scripts, for a site that has a prolog or a health check already.
# shellcheck disable=SC2016
# shellcheck source=tests/cluster/suite.bash
source "$BATS_TEST_DIRNAME/../cluster/suite.bash"

EXAMPLES=/usr/share/doc/ib-check/examples

# script FILE LINE...
script() {
	put "$1" '#!/bin/sh' "${@:2}"
	admin chmod 755 "$1"
}

# with_site_prolog LINE CASE...: the example wraps a prolog of that one line.
with_site_prolog() {
	PROLOG=$EXAMPLES/prolog.sh start_cluster "${@:2}"
	script /etc/slurm/prolog.site "$1"
}

# NHC is not in Debian, so this is a stand-in. Like NHC, it drains under "NHC:" while its check fails, resumes only
# what it drained, and ends non-zero on a failure.
with_nhc() {
	start_cluster "$@"
	configure ResumeAfter=0
	script /usr/sbin/nhc 'node=$(hostname); reason=$(sinfo -h -n "$node" -o %E)' \
		'if [ -e /etc/disk-full ]; then' \
		'	[ "$reason" != none ] || scontrol update NodeName="$node" State=DRAIN Reason="NHC: disk full"' \
		'	exit 1' \
		'fi' \
		'case $reason in NHC:*) scontrol update NodeName="$node" State=RESUME ;; esac'
}

both_checks() {
	on n1 env -i SLURMD_NODENAME=n1 "$EXAMPLES/health.sh"
}

@test "prolog.sh runs ib-check and the site's prolog" {
	with_site_prolog 'touch "/run/site-$SLURMD_NODENAME"' narrow-link one-rail
	id=$(submit hostname)
	await_state COMPLETED "$id"
	[[ $(reason_of n1) == "ib:narrow "* && $(output_of "$id" | tail -n 1) == n2 ]]
	admin test -e /run/site-n2
}

@test "prolog.sh passes a job's mode on" {
	with_site_prolog true missing-provider one-rail
	health n1
	id=$(submit --ib-check=strict hostname)
	await_state COMPLETED "$id"
	[[ $(output_of "$id") == *"moved off n1"*n2 && -z $(drained) ]]
}

@test "prolog.sh does not mask the failure of the site's prolog" {
	with_site_prolog 'exit 3' one-rail
	submit true
	await prints "Prolog error" reason_of n1
}

@test "prolog.sh runs jobs on a node without ib-check" {
	with_site_prolog 'touch /run/site' one-rail
	admin rm -r "$PROGRAMS"
	user srun true
	admin test -e /run/site
	[[ -z $(drained) ]]
}

@test "health.sh drains and undrains for a link while the other check passes" {
	with_nhc one-rail
	lose_link n1
	both_checks
	both_checks
	[[ $(reason_of n1) == "ib:down "*"[ib-check]" ]]
	mend_link n1
	both_checks
	[[ -z $(drained) ]]
}

@test "health.sh hands a mended node straight to the other check if that fails" {
	with_nhc one-rail
	lose_link n1
	both_checks
	both_checks
	put /etc/disk-full
	run -1 both_checks
	[[ $(reason_of n1) == "ib:down "* ]]
	mend_link n1
	run -1 both_checks
	[[ $(reason_of n1) == "NHC: disk full" ]]
}

@test "health.sh neither overwrites nor lifts the other check's drain" {
	with_nhc one-rail
	put /etc/disk-full
	run -1 both_checks
	for change in lose_link lose_link mend_link; do
		"$change" n1
		run -1 both_checks
		[[ $(reason_of n1) == "NHC: disk full" ]]
	done
	run -1 grep -E 'drained the node' "$LAB/syslog"
}

@test "health.sh runs the other check on a node without ib-check" {
	with_nhc one-rail
	admin rm -r "$PROGRAMS"
	put /etc/disk-full
	run -1 both_checks
	[[ $(drained) == n1 && -z $output ]]
}

# A job is running when its node is drained; then its Epilog ends with this status, and the link is mended.
drain_then_epilog() {
	CONF=Epilog=/etc/slurm/epilog start_cluster one-rail
	configure ResumeAfter=0
	script /etc/slurm/epilog
	line=$(user ib-check doctor --json | jq -r '.checks[] | select(.topic == "epilog").line')
	script /etc/slurm/epilog "$line" "exit $1"
	id=$(submit "touch up; $(until_file end)")
	await test -e "$LAB/home/up"
	lose_link n1; health n1; health n1
	touch "$LAB/home/end"
	await prints drained admin sinfo -h -o %T
	mend_link n1; health n1
}

@test "doctor's line for an Epilog keeps a mended node drained if that Epilog failed" {
	drain_then_epilog 1
	prints n1 drained
	prints "Epilog error" reason_of n1
	run user ib-check doctor --json
	jq -e '.checks[] | select(.topic == "epilog").severity == "ok"' <<<"$output"
}

@test "and lets it return if the Epilog passed" {
	drain_then_epilog 0
	prints "" drained
}

@test "keep-drain leaves an admin's drain, and a node in service, as they are" {
	start_cluster one-rail*2
	admin scontrol update NodeName=n1 State=DRAIN Reason=RMA
	for node in n1 n2; do on "$node" env -i SLURMD_NODENAME="$node" "$PROGRAMS/keep-drain"; done
	[[ $(drained) == n1 && $(reason_of n1) == RMA ]]
}

@test "drain-trigger.sh sends a ticket for our drain, and none for an admin's" {
	start_cluster 'one-rail*3'
	script /usr/local/bin/mail "{ echo \"\$*\"; cat; } >>$LAB/mail.new && cp $LAB/mail.new $LAB/mail"
	admin cp "$EXAMPLES/drain-trigger.sh" /etc/slurm
	admin sh -c "$(admin sed -n 's/^# *strigger/strigger/p' /etc/slurm/drain-trigger.sh)"
	health n1
	lose_link n1
	health n1
	admin scontrol update NodeName=n2 State=DRAIN Reason=disk
	health n1
	await grep -qs '^Cure' "$LAB/mail"
	[[ $(<"$LAB/mail") == "-s ib-check drained n1 root"*"Repair ticket for mlx5_0:1 on n1"* ]]
	admin /etc/slurm/drain-trigger.sh 'n[2-3]'
	prints 1 grep -c '^-s ' "$LAB/mail"
}
