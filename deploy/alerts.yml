# Prometheus alert rules for `wm run --listen`. The thresholds are a start; fit them to your stream.
groups:
  - name: wmark
    rules:
      - alert: WmarkWatermarkStalled
        # The second part is a job that has read events, but has no watermark yet.
        expr: >
          changes(wmark_watermark_timestamp_seconds[10m]) == 0
          or (sum without (outcome) (wmark_events_total) > 0
              unless wmark_watermark_timestamp_seconds)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No window is sealing on {{ $labels.instance }}; `wm status` says why.

      - alert: WmarkLateShareRising
        # Above 1%, of enough events to mean something, and twice the share of the day before.
        expr: >
          wmark:late_share:15m > 0.01
          and ignoring (outcome) increase(wmark_events_total{outcome="late"}[15m]) >= 20
          unless wmark:late_share:15m <= 2 * avg_over_time(wmark:late_share:15m[1d] offset 1h)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of events are late on {{ $labels.instance }}."

      - alert: WmarkTemporaryLatenessExpiring
        expr: wmark_lateness_expiry_timestamp_seconds - time() < 24 * 3600
        labels: {severity: warning}
        annotations:
          summary: The raised lateness on {{ $labels.instance }} runs out within a day.

      - alert: WmarkSourceDown
        expr: wmark_source_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its topic."

      - alert: WmarkOutputDown
        expr: wmark_output_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot publish; its rows wait in the ledger."

      - alert: WmarkFilesHeldBack
        expr: wmark_held_back_files > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is holding files back; `wm status` says why."

      - alert: WmarkBadRecords
        expr: increase(wmark_events_total{outcome="bad"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is skipping bad records."

      # The comparison leaves out periods without events, whose 0/0 would spoil the day's average.
      - record: wmark:late_share:15m
        expr: >
          sum without (outcome) (rate(wmark_events_total{outcome="late"}[15m]))
          / (sum without (outcome) (rate(wmark_events_total{outcome=~"late|on_time"}[15m])) > 0)
