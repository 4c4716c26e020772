# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: only a league that has work and is not paused can stall
    interval: 1m
    input_series:
      - {series: 'croupier_last_result_timestamp_seconds{job="stuck"}', values: 0x20}
      - {series: 'croupier_queued_matches{job="stuck"}', values: 0x20}
      - {series: 'croupier_open_tables{job="stuck"}', values: 4x20}
      - {series: 'croupier_paused{job="stuck"}', values: 0x20}
      - {series: 'croupier_last_result_timestamp_seconds{job="well"}', values: 0+60x20}
      - {series: 'croupier_queued_matches{job="well"}', values: 9x20}
      - {series: 'croupier_open_tables{job="well"}', values: 4x20}
      - {series: 'croupier_paused{job="well"}', values: 0x20}
      - {series: 'croupier_last_result_timestamp_seconds{job="paused"}', values: 0x20}
      - {series: 'croupier_queued_matches{job="paused"}', values: 9x20}
      - {series: 'croupier_open_tables{job="paused"}', values: 0x20}
      - {series: 'croupier_paused{job="paused"}', values: 1x20}
      - {series: 'croupier_last_result_timestamp_seconds{job="idle"}', values: 0x20}
      - {series: 'croupier_queued_matches{job="idle"}', values: 0x20}
      - {series: 'croupier_open_tables{job="idle"}', values: 0x20}
      - {series: 'croupier_paused{job="idle"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: LeagueStalled, exp_alerts: []}
      - eval_time: 15m
        alertname: LeagueStalled
        exp_alerts:
          - exp_labels: {job: stuck, severity: critical}
            exp_annotations:
              summary: Matches are waiting, and none has finished for ten minutes.

  - name: a coordinator that dies is missed, and one that finishes is not
    interval: 30s
    input_series:
      - {series: 'croupier_expected_matches{job="died"}', values: 90000x20 stale}
      - {series: 'croupier_stored_matches{job="died"}', values: 0+300x20 stale}
      - {series: 'croupier_matches_total{job="died"}', values: 0+300x20 stale}
      - {series: 'croupier_workers{job="died"}', values: 2x20 stale}
      - {series: 'croupier_expected_matches{job="done"}', values: 6050x20 stale}
      - {series: 'croupier_stored_matches{job="done"}', values: 0+300x20 stale}
      - {series: 'croupier_matches_total{job="done"}', values: 0+300x20 stale}
      - {series: 'croupier_workers{job="done"}', values: 2x20 stale}
    alert_rule_test:
      - {eval_time: 9m, alertname: CoordinatorGone, exp_alerts: []}
      - eval_time: 20m
        alertname: CoordinatorGone
        exp_alerts:
          - exp_labels: {job: died, severity: critical}
            exp_annotations:
              summary: The coordinator has gone before its league was finished.

  - name: faults are weighed against the matches played
    interval: 1m
    input_series:
      - {series: 'croupier_faults_total{job="bad", kind="crash"}', values: 0+4x10}
      - {series: 'croupier_faults_total{job="bad", kind="timeout"}', values: 0+4x10}
      - {series: 'croupier_matches_total{job="bad"}', values: 0+100x10}
      - {series: 'croupier_faults_total{job="busy", kind="crash"}', values: 0+8x10}
      - {series: 'croupier_matches_total{job="busy"}', values: 0+1000x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: FaultSpike
        exp_alerts:
          - exp_labels: {job: bad, severity: warning}
            exp_annotations:
              summary: There is more than one fault in twenty matches.

  - name: one lost worker is no cause for alarm
    interval: 1m
    input_series:
      - {series: 'croupier_workers_lost_total{job="one"}', values: 0x4 1x5}
      - {series: 'croupier_workers_lost_total{job="many"}', values: 0+1x10}
      - {series: 'croupier_workers{job="all"}', values: 2x4 0x5}
      - {series: 'croupier_queued_matches{job="all"}', values: 9x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: WorkersLost
        exp_alerts:
          - exp_labels: {job: many, severity: warning}
            exp_annotations: {summary: "Workers keep being lost, or none is left."}
          - exp_labels: {job: all, severity: warning}
            exp_annotations: {summary: "Workers keep being lost, or none is left."}
