# Example Prometheus alert rules for ib-check's Metrics= file. List this file under rule_files in prometheus.yml.
groups:
  - name: ib-check
    rules:
      - alert: RdmaPortFailing
        expr: ib_check_findings{severity="fail"} > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} fails for {{ $labels.code }} {{ $labels.port }}"
          description: "Run \"ib-check explain\" on the node."

      - alert: RdmaPortDegraded
        expr: ib_check_findings{severity=~"warn|unknown", code!="no-sm"} > 0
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
        expr: avg(ib_check_verdict{verdict="fail"}) > 0.1 and sum(ib_check_verdict{verdict="fail"}) > 2
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of the nodes fail their RDMA check"
          description: "Suspect a switch or a Ports= line. Run \"ib-check drained\"."

      # Allow several times HealthCheckInterval.
      - alert: IbCheckStale
        expr: time() - ib_check_last_run_timestamp_seconds > 1800
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has not been checked for half an hour"
          description: "Its other metrics are as old. Run \"ib-check doctor\" on the node."
