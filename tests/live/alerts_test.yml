# For `promtool test rules`.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'wmark_watermark_timestamp_seconds{instance="moving"}', values: 0+60x60}
      - {series: 'wmark_watermark_timestamp_seconds{instance="stuck"}', values: 0+60x20 1200+0x40}
      - {series: 'wmark_events_total{instance="moving",outcome="on_time"}', values: 1+9x60}
      - {series: 'wmark_events_total{instance="held",outcome="on_time"}', values: 0+0x20 1+9x40}
      - {series: 'wmark_events_total{instance="new",outcome="on_time"}', values: 0+0x60}
    alert_rule_test:
      - {eval_time: 25m, alertname: WmarkWatermarkStalled}
      - eval_time: 45m
        alertname: WmarkWatermarkStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: stuck}
            exp_annotations: {summary: No window is sealing on stuck; `wm status` says why.}
          - exp_labels: {severity: critical, instance: held}
            exp_annotations: {summary: No window is sealing on held; `wm status` says why.}

  - interval: 1m
    input_series:
      - {series: 'wmark_events_total{instance="steady",outcome="on_time"}', values: 0+900x240}
      - {series: 'wmark_events_total{instance="steady",outcome="late"}', values: 0+100x240}
      - {series: 'wmark_events_total{instance="worse",outcome="on_time"}', values: 0+900x240}
      - {series: 'wmark_events_total{instance="worse",outcome="late"}', values: 0+0x180 0+100x60}
    alert_rule_test:
      - {eval_time: 170m, alertname: WmarkLateShareRising}
      - eval_time: 220m
        alertname: WmarkLateShareRising
        exp_alerts:
          - exp_labels: {severity: warning, instance: worse}
            exp_annotations: {summary: 10% of events are late on worse.}

  - interval: 1m
    input_series:
      - {series: 'wmark_lateness_expiry_timestamp_seconds{instance="a"}', values: 88200+0x60}
      - {series: 'wmark_output_up{instance="a"}', values: 1 0+0x9}
      - {series: 'wmark_held_back_files{instance="a"}', values: 0 1 0 0 2+0x5 0+0x5}
      - {series: 'wmark_source_up{instance="a"}', values: 1 0 1 1 0+0x9}
      - {series: 'wmark_events_total{instance="a",outcome="bad"}', values: 3+0x20 4+0x9}
    alert_rule_test:
      - {eval_time: 20m, alertname: WmarkTemporaryLatenessExpiring}
      - eval_time: 40m
        alertname: WmarkTemporaryLatenessExpiring
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The raised lateness on a runs out within a day.}
      - {eval_time: 1m, alertname: WmarkSourceDown}
      - eval_time: 8m
        alertname: WmarkSourceDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: a cannot reach its topic.}
      - {eval_time: 2m, alertname: WmarkOutputDown}
      - eval_time: 4m
        alertname: WmarkOutputDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: a cannot publish; its rows wait in the ledger.}
      - {eval_time: 3m, alertname: WmarkFilesHeldBack}
      - eval_time: 8m
        alertname: WmarkFilesHeldBack
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: a is holding files back; `wm status` says why.}
      - {eval_time: 11m, alertname: WmarkFilesHeldBack}
      - {eval_time: 19m, alertname: WmarkBadRecords}
      - eval_time: 25m
        alertname: WmarkBadRecords
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, outcome: bad}
            exp_annotations: {summary: a is skipping bad records.}
