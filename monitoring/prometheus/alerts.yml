# Every rule aggregates `instance` away, so it fires once however many replicas run.
#
# A series that first appears above zero shows no increase(). Where that can happen, a rule also looks for series
# that did not exist one window ago.
groups:
  - name: decilog
    rules:
      - alert: DecilogDown
        expr: count by (job) (up{job="decilog"} == 0) or absent(up{job="decilog"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A decilog replica cannot be scraped.

      - alert: DecilogUpstreamErrors
        expr: |
          sum by (upstream) (rate(decilog_upstream_errors_total[5m]))
            / sum by (upstream) (rate(decilog_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls to {{ $labels.upstream }} fail."

      - alert: DecilogUpstreamSlow
        # Chat replies take seconds by nature, so only upstreams that decide are held to this.
        expr: |
          histogram_quantile(0.95, sum by (upstream, le) (rate(decilog_upstream_duration_seconds_bucket[5m]))) > 5
            and sum by (upstream) (decilog_decisions_total) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One call in twenty to {{ $labels.upstream }} takes over 5 s."

      - alert: DecilogOverheadHigh
        expr: histogram_quantile(0.95, sum by (le) (rate(decilog_overhead_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: decilog adds over 100 ms to one call in twenty. Check its CPU and the spool's disk.

      - alert: DecilogRecordsDropped
        # Damage to the spool is found at start-up, before the first scrape.
        expr: |
          sum by (reason) (
            increase(decilog_records_dropped_total[15m]) > 0
              or (decilog_records_dropped_total > 0 unless decilog_records_dropped_total offset 15m)
          )
        labels: { severity: critical }
        annotations:
          summary: "Decisions were lost before they reached Postgres ({{ $labels.reason }})."

      - alert: DecilogRecordsSetAside
        expr: |
          sum(
            increase(decilog_records_set_aside_total[15m]) > 0
              or (decilog_records_set_aside_total > 0 unless decilog_records_set_aside_total offset 15m)
          )
        labels: { severity: warning }
        annotations:
          summary: Postgres refused some records. `decilog set-aside` lists them.

      - alert: DecilogDecisionsRejected
        # A `box` question is no fault: it has no probabilities to store.
        expr: |
          sum by (upstream) (rate(decilog_decisions_rejected_total{reason!="unknown_type"}[15m]))
            / sum by (upstream) (
              rate(decilog_decisions_rejected_total[15m]) or rate(decilog_decisions_total[15m])
            ) > 0.01
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the questions to {{ $labels.upstream }} get no row."

      - alert: DecilogCallsUnrecorded
        # A client that leaves is everyday traffic.
        expr: |
          sum by (upstream, reason) (
            increase(decilog_requests_unrecorded_total{reason!="abandoned"}[15m]) > 0
              or (
                decilog_requests_unrecorded_total{reason!="abandoned"} > 0
                  unless decilog_requests_unrecorded_total offset 15m
              )
          )
        labels: { severity: warning }
        annotations:
          summary: "Calls to {{ $labels.upstream }} were not read in full ({{ $labels.reason }}). `requests.unread` marks them."

      - alert: DecilogSpoolFilling
        expr: max(decilog_spool_bytes / decilog_spool_max_bytes) > 0.5
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A spool is {{ $value | humanizePercentage }} full. At 100% new records are dropped."

      - alert: DecilogDatabaseBehind
        expr: count(decilog_spool_oldest_age_seconds > 60 or decilog_database_up == 0)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Postgres is down or over a minute behind. Records wait in the spool.

      - alert: DecilogSecretMismatch
        expr: max(decilog_secret_mismatch) == 1
        labels: { severity: warning }
        annotations:
          summary: A replica's DECILOG_SECRET is not the database's, so its state hashes match no others.

      - alert: DecilogModelChanged
        expr: |
          time() - max by (project, upstream, model_requested, model_served) (decilog_model_change_timestamp_seconds)
            < 3600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.model_requested }} at {{ $labels.upstream }} is now served by {{ $labels.model_served }}."

      - alert: DecilogModelUnpriced
        expr: |
          sum by (upstream, model) (
            increase(decilog_requests_unpriced_total[1h]) > 0
              or (decilog_requests_unpriced_total > 0 unless decilog_requests_unpriced_total offset 1h)
          ) and on (upstream) decilog_upstream_priced == 1
        labels: { severity: warning }
        annotations:
          summary: "Calls to {{ $labels.model }} at {{ $labels.upstream }} have no cost. Add its price, then run `decilog reprice`."

      - alert: DecilogDrift
        expr: max by (project, question, model_requested) (decilog_drift_shifted) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The answers to {{ $labels.question }} have shifted. `decilog report` says what moved."

      - alert: DecilogGateBreached
        expr: max by (project, question) (decilog_gate_breached) == 1
        labels: { severity: critical }
        annotations:
          summary: "The automatic answers to {{ $labels.question }} are wrong more often than its max_error allows."
