# For `promtool test rules`. Each series has a value a minute.
rule_files: [../../etc/alerts.yml]
tests:
  - name: a healthy node with a note
    interval: 1m
    input_series:
      - { series: 'ib_check_findings{instance="n1",code="phantom",severity="note"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n1",verdict="fail"}', values: 0+0x45 }
      - { series: 'ib_check_last_run_timestamp_seconds{instance="n1"}', values: 0+60x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []

  - name: one failing node
    interval: 1m
    input_series:
      - { series: 'ib_check_findings{instance="n1",code="narrow",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n1",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n2",verdict="fail"}', values: 0+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaPortFailing"}', value: 1 }

  - name: a warning
    interval: 1m
    input_series:
      - { series: 'ib_check_findings{instance="n1",code="pcie",severity="warn"}', values: 1+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaPortDegraded"}', value: 1 }

  - name: one node without a subnet manager
    interval: 1m
    input_series:
      - { series: 'ib_check_findings{instance="n1",code="no-sm",severity="warn"}', values: 1+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []

  - name: two such nodes
    interval: 1m
    input_series:
      - { series: 'ib_check_findings{instance="n1",code="no-sm",severity="warn"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n2",code="no-sm",severity="warn"}', values: 1+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="SubnetManagerSilent"}', value: 1 }

  - name: three nodes of four failing
    interval: 1m
    input_series:
      - { series: 'ib_check_findings{instance="n1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n2",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n3",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n1",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n2",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n3",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n4",verdict="fail"}', values: 0+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaManyNodesFailing"}', value: 1 }
          - { labels: '{alertname="RdmaPortFailing"}', value: 3 }

  - name: checks that have stopped
    interval: 1m
    input_series:
      - { series: 'ib_check_last_run_timestamp_seconds{instance="n1"}', values: 0+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="IbCheckStale"}', value: 1 }

  - name: a mistake in one node's config
    interval: 1m
    input_series:
      - { series: 'ib_check_config_ok{instance="n1"}', values: 0+0x45 }
      - { series: 'ib_check_config_ok{instance="n2"}', values: 1+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="IbCheckBadConfig"}', value: 1 }

  - name: a dead leaf
    interval: 1m
    input_series:
      - { series: 'ib_check_port_switch_info{instance="n1",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n1",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n1",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n2",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n2",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n2",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n3",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n3",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n3",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n4",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n4",verdict="fail"}', values: 0+0x45 }
      - { series: 'ib_check_findings{instance="n1",code="absent",severity="fail"}', values: 1+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaSwitchDown"}', value: 1 }

  - name: a dead leaf, and a bad cable on another rail
    interval: 1m
    input_series:
      - { series: 'ib_check_port_switch_info{instance="n1",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n1",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n1",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n2",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n2",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n2",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n3",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n3",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n3",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n4",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n4",verdict="fail"}', values: 0+0x45 }
      - { series: 'ib_check_findings{instance="n1",port="b:1",code="narrow",severity="fail"}', values: 1+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaSwitchDown"}', value: 1 }
          - { labels: '{alertname="RdmaPortFailing"}', value: 1 }

  - name: two bad cables of four
    interval: 1m
    input_series:
      - { series: 'ib_check_port_switch_info{instance="n1",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n1",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n1",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n2",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n2",verdict="fail"}', values: 1+0x45 }
      - { series: 'ib_check_findings{instance="n2",port="a:1",code="down",severity="fail"}', values: 1+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n3",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n3",verdict="fail"}', values: 0+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n4",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_verdict{instance="n4",verdict="fail"}', values: 0+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaPortFailing"}', value: 2 }

  - name: a leaf that keeps rebooting, and a bad cable on another
    interval: 1m
    input_series:
      - { series: 'ib_check_port_switch_info{instance="n1",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_port_unplanned_losses{instance="n1",port="a:1"}', values: 3+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n2",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_port_unplanned_losses{instance="n2",port="a:1"}', values: 3+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n3",port="a:1",switch="leaf"}', values: 1+0x45 }
      - { series: 'ib_check_port_unplanned_losses{instance="n3",port="a:1"}', values: 4+0x45 }
      - { series: 'ib_check_port_switch_info{instance="n4",port="a:1",switch="other"}', values: 1+0x45 }
      - { series: 'ib_check_port_unplanned_losses{instance="n4",port="a:1"}', values: 9+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaSwitchUnsteady"}', value: 1 }

  - name: a drain that waits for an admin, and one that lifts itself
    interval: 1m
    input_series:
      - { series: 'ib_check_drained{instance="n1"}', values: 1+0x45 }
      - { series: 'ib_check_drained_for{instance="n1",code="errors",port="a:1",resume="by-hand"}', values: 1+0x45 }
      - { series: 'ib_check_drained{instance="n2"}', values: 1+0x45 }
      - { series: 'ib_check_drained_for{instance="n2",code="down",port="a:1",resume="by-itself"}', values: 1+0x45 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="RdmaNodeAwaitsAdmin"}', value: 1 }
