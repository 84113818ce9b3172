# What each choice of PrologFlags makes of a two-node batch job, when one node's link is still coming up after a boot
# and the controller is reconfigured or restarted 24 s into the wait. Each test prints its outcomes. No job may fail, and
# with Alloc or Contain it must run once, with nothing drained. They take minutes, and so are no default suite.
load ../cluster/suite
load ../cluster/controller

reconfigure() {
	admin scontrol reconfigure
}

has_ended() {
	[[ $(job State "$1") != @(PENDING|RUNNING|COMPLETING|CONFIGURING|) ]]
}

# outcome EVENT NODE: how the job ends, how often its script starts, and what is drained.
outcome() {
	local id start
	UPTIME=30 start_cluster one-rail*2
	set_port "$LAB/$2" mlx5_0:1 "state=2: INIT"
	start=$SECONDS
	id=$(submit -N2 'echo started; srun true')
	await eval "((SECONDS - $start >= 24))"
	"$1"
	await eval "((SECONDS - $start >= 28))"
	mend_link "$2"
	PATIENCE=60 await has_ended "$id" 2>/dev/null || true
	echo "$(job State "$id"), started $(grep -cx started "$LAB/home/$id.out" 2>/dev/null || true), requeued $(job RestartCnt "$id")," \
		"drained $(drained | wc -w)"
	stop_cluster
}

# choice FLAGS [SETTING]
choice() {
	local event node result
	for event in reconfigure restart_controller; do
		for node in n1 n2; do
			result=$(FLAGS=$1 CONF=${2:-} outcome "$event" "$node")
			echo "# $(slurmd -V) | ${1:-none} ${2:-} | $event | $node booting | $result" >&3
			[[ -z $1 || $result == "COMPLETED, started 1, "*"drained 0" ]] || failed=1
			[[ $result != *FAIL* ]] || failed=1
		done
	done
	[[ -z ${failed:-} ]]
}

@test "Alloc" {
	choice Alloc
}

@test "Alloc, with time for all of BootWait" {
	choice Alloc BatchStartTimeout=60
}

@test "Contain" {
	CGROUPS=1 choice Contain BatchStartTimeout=60
}

@test "no flags" {
	choice "" BatchStartTimeout=60
}
