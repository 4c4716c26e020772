groups:
  - name: croupier
    rules:
      - alert: LeagueStalled
        expr: >-
          time() - croupier_last_result_timestamp_seconds > 600
          and croupier_queued_matches + croupier_open_tables > 0
          and croupier_paused == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Matches are waiting, and none has finished for ten minutes.

      # A coordinator that stops with matches left to play. One that finishes has few left.
      - alert: CoordinatorGone
        expr: >-
          last_over_time(croupier_expected_matches[1h]) - last_over_time(croupier_stored_matches[1h])
          > 30 * max_over_time(rate(croupier_matches_total[1m])[1h:1m])
          unless croupier_workers
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The coordinator has gone before its league was finished.

      - alert: FaultSpike
        expr: >-
          sum without (kind) (increase(croupier_faults_total[5m])) >= 10
          and sum without (kind) (rate(croupier_faults_total[5m]))
          > 0.05 * rate(croupier_matches_total[5m])
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: There is more than one fault in twenty matches.

      - alert: WorkersLost
        expr: >-
          increase(croupier_workers_lost_total[10m]) >= 3
          or (croupier_workers == 0 and croupier_queued_matches > 0)
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Workers keep being lost, or none is left.
