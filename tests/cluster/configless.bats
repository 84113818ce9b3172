# Nodes that get Slurm's files from the controller, and have none of their own.
load suite

# go_configless NODE: boots it with an empty /etc/slurm.
go_configless() {
	on "$1" mount -t tmpfs none /etc/slurm
	echo '--conf-server ctl' >"$LAB/$1/slurmd.args"
	on "$1" /run/reboot
	await grep -qs conf-cache "$LAB/$1/run/slurm-conf"
	await user srun -w "$1" true
}

@test "a configless node steers, drains, moves its job and comes back" {
	CONF=SlurmctldParameters=enable_configless start_cluster phantom-port one-rail
	go_configless n1
	prints mlx4_0:2 user srun -w n1 printenv OMPI_MCA_btl_openib_if_exclude

	set_port "$LAB/n1" mlx4_0:1 "rate=2.5 Gb/sec (1X SDR)"
	id=$(submit hostname)
	await_state COMPLETED "$id"
	prints n2 job NodeList "$id"
	[[ $(on n1 ib-check drained) == *"ib:narrow mlx4_0:1"* ]]

	on n1 sh -c 'echo ResumeAfter=0 >/etc/slurm/ib-check.conf'
	mend_link n1 mlx4_0:1
	health n1
	prints "" drained
}

@test "doctor finds a configless node's files" {
	CONF="SlurmctldParameters=enable_configless
		HealthCheckProgram=$PROGRAMS/health
		HealthCheckInterval=120" start_cluster one-rail
	go_configless n1
	run -0 on n1 ib-check doctor
	[[ $output == *"conf-cache/plugstack.conf:1"* ]]
}
