# Metrics=, with the real node_exporter on the cluster's own loopback, and the real promtool.
# shellcheck disable=SC2016
load suite

PAGE=$TOP/docs/metrics.md
FILE=$(sed -n 's/^Metrics=//p' "$PAGE")

# The exporter ends with the cluster.
start_exporter() {
	admin setsid -f prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory="${FILE%/*}" </dev/null >/dev/null 2>&1 3>&- 4>&-
	await scrape >/dev/null
}

scrape() {
	admin curl -fs http://127.0.0.1:9100/metrics
}

served() {
	scrape | grep -xF "$1"
}

@test "node_exporter serves a node's metrics, and they follow a fault and its repair" {
	start_cluster eight-rails
	configure "Metrics=$FILE"
	start_exporter
	user srun true
	served 'ib_check_verdict{verdict="ok"} 1'
	served 'ib_check_port_rate_bytes_per_second{port="mlx5_7:1"} 5e+10'

	set_port "$LAB/n1" mlx5_7:1 "rate=2.5 Gb/sec (1X SDR)"
	health n1
	served 'node_textfile_scrape_error 0'
	served 'ib_check_verdict{verdict="ok"} 0'
	served 'ib_check_verdict{verdict="fail"} 1'
	served 'ib_check_findings{code="narrow",port="mlx5_7:1",severity="fail"} 1'
	served 'ib_check_port_lanes{port="mlx5_7:1"} 1'
	served 'ib_check_port_avoided{port="mlx5_7:1"} 1'
	served 'ib_check_port_usable{port="mlx5_7:1"} 0'
	admin cat "$FILE" | promtool check metrics
	diff <(admin sed -n 's/^# HELP \(\w*\).*/\1/p' "$FILE" | sort) <(grep -oP '^\| `\Kib_check_\w+' "$PAGE" | sort)

	mend_link n1 mlx5_7:1
	health n1
	served 'ib_check_verdict{verdict="ok"} 1'
	[[ $(scrape) != *ib_check_findings* && $(admin ls "${FILE%/*}") != *~* ]]
}

@test "the metrics tell of a drain and its end at once, and count the link's losses" {
	start_cluster 'one-rail*2'
	configure "NodeName=n1 Metrics=$FILE" ResumeAfter=0
	has() { admin grep -qxF "$1" "$FILE"; }
	health n1
	has 'ib_check_drained 0'
	has 'ib_check_port_link_losses{port="mlx5_0:1"} 0'
	lose_link n1
	bounce n1 2
	health n1
	health n1
	prints n1 drained
	has 'ib_check_drained 1'
	has 'ib_check_port_link_losses{port="mlx5_0:1"} 1' # its counter is read once it is back
	mend_link n1
	health n1
	prints "" drained
	has 'ib_check_drained 0'
	has 'ib_check_port_link_losses{port="mlx5_0:1"} 2'
}

@test "the metrics tell of a mistake in the config" {
	start_cluster one-rail
	configure "Metrics=$FILE"
	health n1
	admin grep -qx 'ib_check_config_ok 1' "$FILE"
	configure "Metrics=$FILE" FlapPerHour=5
	health n1
	admin grep -qx 'ib_check_config_ok 0' "$FILE"
}

@test "odd text from a device, repeated findings and a node with no adapter all make good metrics" {
	start_cluster one-rail no-adapter
	configure "Metrics=$FILE" Ports=1 "NodeName=n2 Ports=2"
	printf 'a"b\\\xff} 1\n' >"$LAB/n1/sys/class/infiniband/mlx5_0/board_id"
	start_exporter
	health n1
	scrape | grep -F 'board="a\"b\\\\xff} 1"'
	admin cat "$FILE" | promtool check metrics
	health n2
	served 'ib_check_findings{code="absent",port="",severity="fail"} 2'
	admin cat "$FILE" | promtool check metrics
}

@test "a metrics file that cannot be written is logged, and stops no job" {
	start_cluster one-rail
	configure Metrics=/etc/passwd/ib-check.prom
	user srun true
	await logged 'cannot write "/etc/passwd/ib-check.prom"'
	[[ -z $(drained) ]]
}

@test "each alert rule fires for its fault, and none for a healthy node" {
	promtool test rules "$TOP/tests/admin/alerts_test.yml"
}

@test "the manual lists the alert rules, and its queries and the rules use only its metrics" {
	local name
	diff <(grep -oP 'alert: \K\w+' "$TOP/etc/alerts.yml") <(grep -oP '^\| `\K[A-Z]\w+' "$PAGE")
	while read -r name; do grep -q "^| \`$name\`" "$PAGE"; done < <(grep -ohP '(?<!:)ib_check_\w+' "$TOP/etc/alerts.yml" "$PAGE")
	sed -n '/^```promql/{n;p}' "$PAGE" | jq -Rn '{groups: [{name: "page", rules: [inputs | {record: "q\(input_line_number)", expr: .}]}]}' \
		>"$BATS_TEST_TMPDIR/queries.yml"
	run -0 promtool check rules "$BATS_TEST_TMPDIR/queries.yml"
	[[ $output == *"2 rules found"* ]]
}
