# ib-check doctor, run by an unprivileged user unless a test says otherwise.
# shellcheck disable=SC2016
load suite

STACK=/etc/slurm/plugstack.conf

# says TOPIC SEVERITY [LINE]: doctor's remark on the topic has that severity, and ends with that line to add.
says() {
	local found
	found=$(user ib-check doctor --json | jq -r --arg topic "$1" '.checks[] | select(.topic == $topic) |
		"\(.severity) \(.line // "")"')
	[[ $found == "$2 "* && ($# == 2 || $found == "$2 $3") ]] || { echo "$1: $found" && return 1; }
}

script() {
	put "$1" '#!/bin/sh' "${@:2}"
	admin chmod 755 "$1"
}

set_key() {
	admin sed -i "/^${1%%=*}=/d" /etc/slurm/slurm.conf
	append /etc/slurm/slurm.conf "$1"
}

@test "doctor passes a whole installation, from the login node and in a job" {
	start_whole one-rail
	run -0 user ib-check doctor
	[[ $output == *"set up well"* && $output != *warn* ]]
	run -0 user srun ib-check doctor
}

@test "doctor's lines, added as printed, take a bare cluster to one that drains a narrow link" {
	SPANK='' FLAGS='' start_cluster one-rail
	admin sed -i /^Prolog=/d /etc/slurm/slurm.conf
	admin scontrol reconfigure
	run -2 user ib-check doctor --json
	append "$STACK" "$(jq -r '.checks[] | select(.topic == "plugstack").line' <<<"$output")"
	append /etc/slurm/slurm.conf "$(jq -r '.checks[].line | strings | select(test("^[A-Za-z]+="))' <<<"$output")"
	says slurm warn "scontrol reconfigure"
	admin scontrol reconfigure
	await user ib-check doctor

	write_tree narrow-link "$LAB/n1"
	# slurmd takes up the new lines a little later than the controller.
	a_job_drains() { submit true && prints n1 drained; }
	await a_job_drains
}

@test "doctor follows includes, and finds a plugin that is required, repeated or misspelt" {
	start_whole one-rail
	put "$STACK" "# optional $PLUGIN" "include plugstack.conf.d/*.conf" "include $STACK"
	says plugstack fail "optional $PLUGIN"
	put /etc/slurm/plugstack.conf.d/ib.conf "" "	optional  $PLUGIN default=strict # ours"
	says plugstack ok
	put /etc/slurm/plugstack.conf.d/ib.conf "required $PLUGIN default=strict"
	says plugstack warn "optional $PLUGIN default=strict"
	put /etc/slurm/plugstack.conf.d/ib.conf "optional $PLUGIN default=strikt"
	says plugstack warn
	put /etc/slurm/plugstack.conf.d/ib.conf "optional $PLUGIN" "optional $PLUGIN"
	says plugstack warn
	admin chmod 600 /etc/slurm/plugstack.conf.d/ib.conf
	says plugstack unknown
}

@test "doctor finds a plugin that is missing, is none, or was built for another release" {
	start_whole one-rail
	mkdir "$LAB/old"
	put "$STACK" "optional $LAB/old/spank_ib_check.so"
	says plugin fail "optional $PLUGIN"
	head -c 900 "$STAGE$PLUGIN" >"$LAB/old/spank_ib_check.so"
	says plugin fail "optional $PLUGIN"
	gcc -shared -xc -o "$LAB/old/spank_ib_check.so" - <<<'const unsigned plugin_version = 0x150808;'
	chmod -R a+rX "$LAB/old"
	run -2 user ib-check doctor
	[[ $output == *"built for Slurm 21.08, so Slurm $(admin sinfo -V | grep -oE '[0-9]+\.[0-9]+') does not load it"* ]]
}

@test "doctor sees the prolog behind a site's scripts and globs, but not in a comment" {
	PROLOG=/etc/slurm/prolog.sh start_whole one-rail
	script /etc/slurm/prolog.sh "# $PROGRAMS/prolog" 'for each in /etc/slurm/prolog.d/*; do "$each"; done'
	says prolog fail
	script /etc/slurm/prolog.d/10-ib "[ ! -x $PROGRAMS/prolog ] || $PROGRAMS/prolog"
	says prolog ok
	script /etc/slurm/prolog.sh "run-parts /etc/slurm/prolog.d"
	says prolog ok
	admin chmod 700 /etc/slurm/prolog.sh
	says prolog unknown
	admin ib-check doctor

	admin ln -sf "$PROGRAMS/prolog" /etc/slurm/prolog.d/10-ib
	set_key 'Prolog=/etc/slurm/prolog.d/*'
	says prolog ok
}

@test "doctor reads Prolog lines as this release of Slurm does: the last, or all" {
	start_whole one-rail
	append /etc/slurm/slurm.conf Prolog=/bin/true
	admin scontrol reconfigure
	lists_site_prolog() { admin scontrol show config | grep -q '^Prolog.*/bin/true'; }
	await lists_site_prolog
	if admin scontrol show config | grep -q "$PROGRAMS/prolog"; then says prolog ok; else says prolog fail; fi
}

@test "doctor takes the example wrapper around NHC, and says what NHC alone lacks" {
	HEALTH=/usr/sbin/nhc start_whole one-rail
	script /usr/sbin/nhc true
	says health warn "[ ! -x $PROGRAMS/health ] || $PROGRAMS/health"
	put /etc/nhc/nhc.conf " * || check_cmd_status -r 0 $PROGRAMS/health"
	says health ok
	admin rm /etc/nhc/nhc.conf
	set_key HealthCheckProgram=/usr/share/doc/ib-check/examples/health.sh
	says health ok
}

@test "doctor finds the settings that undo a check, and keeps the site's other flags" {
	start_whole one-rail
	set_key PrologFlags=Alloc,DeferBatch,Serial
	says flags warn PrologFlags=Alloc,Serial
	set_key PrologFlags=Alloc,NoHold
	says flags warn PrologFlags=Alloc
	set_key PrologFlags=Alloc,Serial
	says flags ok
	set_key PrologEpilogTimeout=15
	says timeout fail
	set_key HealthCheckInterval=0
	says interval warn
	set_key HealthCheckNodeState=ALLOC,MIXED
	says states warn HealthCheckNodeState=ANY
	if [[ $(admin sinfo -V) != *\ 22.* ]]; then # it came with 23.02
		set_key HealthCheckNodeState=NONDRAINED_IDLE
		says states warn HealthCheckNodeState=ANY
	fi
}

@test "doctor names a line of the config that holds for no node" {
	start_whole 'one-rail*2'
	configure ResumeAfter=5m 'Ports=1 NodeName=N[2-9]' 'NodeName=DEFAULT Action=drain'
	run -0 user ib-check doctor
	[[ $output != *node-names* ]]
	configure 'NodeName=n1 Ports=1' '' 'NodeName=node[1-2] Ports=2'
	run -0 user ib-check doctor
	[[ $output == *"ib-check.conf:3 names no node of this cluster"* ]]
}

@test "doctor finds a bad config, a metrics file that is never read, a lost program and a history in memory" {
	start_whole one-rail
	configure Action=observe Metrics=/run/ib-check.txt
	says config note
	says metrics warn Metrics=/run/ib-check.txt.prom
	configure Ports=1 Prots=2
	run -2 user ib-check doctor
	[[ $output == *'ib-check.conf:2: unknown key "Prots"'* ]]
	admin rm "$PROGRAMS/worker"
	says programs fail
	admin mount -t tmpfs tmpfs /var/lib
	says history warn
}

@test "doctor still reads this host's files while the controller is away" {
	start_whole one-rail
	stop_controller
	run -3 user ib-check doctor
	[[ $output == *"unknown slurm       cannot ask the controller"* && $output == *"ok      prolog"* ]]
}

@test "doctor says so where there is no slurm.conf, and checks the rest" {
	start_whole one-rail
	run -3 user env SLURM_CONF=/etc/slurm/none.conf ib-check doctor
	[[ $output == *none.conf*"No such file"* ]]
	admin rm /etc/slurm/slurm.conf
	run -3 user ib-check doctor
	[[ $output == *"no slurm.conf"* && $output == *"ok      history"* ]]
}

@test "doctor names JobRequeue=0, idle_on_node_suspend and an Epilog, and only where they are set" {
	start_whole one-rail
	run -0 user ib-check doctor
	[[ $output != *JobRequeue* && $output != *suspend* && $output != *Epilog* ]]
	script /etc/slurm/epilog
	append /etc/slurm/slurm.conf JobRequeue=0 SlurmctldParameters=Idle_On_Node_Suspend Epilog=/etc/slurm/epilog
	says requeue note JobRequeue=1
	says suspend note
	run user ib-check doctor
	[[ $output == *"near the top of /etc/slurm/epilog:"* ]]
}

@test "doctor notes a node whose driver counts neither exhausted retries nor timeouts" {
	start_whole one-rail
	run -0 user srun ib-check doctor
	[[ $output == *"mlx5_0:1 counts neither"* ]]
	mkdir "$LAB/n1/sys/class/infiniband/mlx5_0/ports/1/hw_counters"
	set_port "$LAB/n1" mlx5_0:1 hw_counters/local_ack_timeout_err=0
	run -0 user srun ib-check doctor
	[[ $output != *"counts neither"* ]]
}
