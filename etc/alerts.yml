# Example Prometheus alert rules for ib-check's Metrics= file. List this file under rule_files in prometheus.yml.
groups:
  - name: ib-check
    rules:
      # A switch looks dead while most of its links to hosts are down, on more than one host.
      - record: port:ib_check_down_on_switch
        expr: ib_check_port_switch_info and on (instance, port) ib_check_findings{code="down"}
      - record: switch:ib_check_dead
        expr: >
          count by (switch) (port:ib_check_down_on_switch) > count by (switch) (ib_check_port_switch_info) / 2
          and count by (switch) (count by (switch, instance) (port:ib_check_down_on_switch)) > 1
      - record: port:ib_check_on_dead_switch
        expr: port:ib_check_down_on_switch and on (switch) switch:ib_check_dead

      - record: port:ib_check_lost_often
        expr: ib_check_port_switch_info and on (instance, port) ib_check_port_unplanned_losses >= 3

      # The findings that no dead switch explains. One with no port is about the node's count of ports.
      - record: port:ib_check_own_findings
        expr: >
          ib_check_findings unless on (instance, port) port:ib_check_on_dead_switch
          unless (ib_check_findings{code="absent", port=""} and on (instance) port:ib_check_on_dead_switch)

      # One alert for the switch, and none for its nodes.
      - alert: RdmaSwitchDown
        expr: switch:ib_check_dead
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Switch {{ $labels.switch }} looks dead: {{ $value }} of its links to hosts are down"
          description: "Check the switch and its power before any cable. Run \"ib-check status\"."

      # Most of its hosts have lost their links three times in a week. Shared losses drain nobody, so this is all that tells.
      - alert: RdmaSwitchUnsteady
        expr: >
          count by (switch) (port:ib_check_lost_often) > count by (switch) (ib_check_port_switch_info) / 2
          and count by (switch) (count by (switch, instance) (port:ib_check_lost_often)) > 2
          unless switch:ib_check_dead
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Switch {{ $labels.switch }} keeps losing its links to hosts"
          description: "Check the switch's power and its log. Run \"ib-check status\"."

      # A node that still fails has an alert of its own, or its switch has.
      - alert: RdmaNodeAwaitsAdmin
        expr: >
          ib_check_drained_for{resume="by-hand"} and on (instance) ib_check_drained == 1
          unless on (instance) ib_check_findings{severity="fail"}
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is drained for {{ $labels.code }} {{ $labels.port }}, until an admin resumes it"
          description: "Run \"ib-check explain\" on the node for its repair ticket."

      - alert: RdmaPortFailing
        expr: port:ib_check_own_findings{severity="fail"} > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} fails for {{ $labels.code }} {{ $labels.port }}"
          description: "Run \"ib-check explain\" on the node."

      - alert: RdmaPortDegraded
        expr: port:ib_check_own_findings{severity=~"warn|unknown", code!="no-sm"} > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has {{ $labels.code }} {{ $labels.port }}"
          description: "Jobs still run there, unless they are strict. Run \"ib-check explain\" on the node."

      # One alert for the fabric, not one for each node.
      - alert: SubnetManagerSilent
        expr: count(count by (instance) (ib_check_findings{code="no-sm"})) >= 2
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The subnet manager does not answer {{ $value }} nodes"
          description: "A link that bounces will not come back. Run \"ib-check explain no-sm\"."

      # The share is that of the default MaxDrained=, past which faulty nodes stay in service.
      - alert: RdmaManyNodesFailing
        expr: >
          (count(count by (instance) (port:ib_check_own_findings{severity="fail"})) > 2)
          / count(ib_check_verdict{verdict="fail"}) > 0.1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of the nodes fail their RDMA check"
          description: "Suspect a switch or a Ports= line. Run \"ib-check status\"."

      # Allow several times HealthCheckInterval.
      - alert: IbCheckStale
        expr: time() - ib_check_last_run_timestamp_seconds > 1800
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has not been checked for half an hour"
          description: "Its other metrics are as old. Run \"ib-check doctor\" on the node."

      - alert: IbCheckBadConfig
        expr: ib_check_config_ok == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has a mistake in its ib-check.conf"
          description: "It is neither drained nor resumed. Run \"ib-check doctor\" on the node."
