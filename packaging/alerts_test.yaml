# For `promtool test rules`. Node a dies at minute 5, and node b at minute 15.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="pay", instance="a"}', values: 1x4 0x30 }
      - { series: 'up{job="pay", instance="b"}', values: 1x14 0x20 }
      - { series: 'up{job="other", instance="c"}', values: 0x35 }
      - { series: 'remessa_up{job="pay", instance="a", component="journal"}', values: 1x4 stale }
      - { series: 'remessa_up{job="pay", instance="b", component="journal"}', values: 1x14 stale }
    alert_rule_test:
      - { eval_time: 4m, alertname: RemessaNodeDown, exp_alerts: [] }
      - eval_time: 8m
        alertname: RemessaNodeDown
        exp_alerts:
          - exp_labels: { severity: page, job: pay, instance: a }
            exp_annotations:
              summary: "a cannot be scraped."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessanodedown
      - { eval_time: 14m, alertname: RemessaDown, exp_alerts: [] }
      - eval_time: 18m
        alertname: RemessaDown
        exp_alerts: &down
          - exp_labels: { severity: page }
            exp_annotations:
              summary: "No remessa process can be scraped. Payments may have stopped."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessadown
      - { eval_time: 18m, alertname: RemessaNodeDown, exp_alerts: [] }

  # A daemon that never started.
  - alert_rule_test:
      - { eval_time: 3m, alertname: RemessaDown, exp_alerts: *down }
    interval: 1m

  # The disk of node a falls below twice its reserve at minute 5. Customer acme is over its quota on both nodes, until minute 5.
  - interval: 1m
    input_series:
      - { series: 'remessa_disk_free_bytes{instance="a"}', values: 200x4 199x10 }
      - { series: 'remessa_disk_free_bytes{instance="b"}', values: 900x15 }
      - { series: 'remessa_disk_reserve_bytes{instance="a"}', values: 100x15 }
      - { series: 'remessa_disk_reserve_bytes{instance="b"}', values: 100x15 }
      - { series: 'remessa_customer_over_quota{instance="a", customer="acme"}', values: 1x4 stale }
      - { series: 'remessa_customer_over_quota{instance="b", customer="acme"}', values: 1x4 stale }
    alert_rule_test:
      - { eval_time: 4m, alertname: RemessaDiskLow, exp_alerts: [] }
      - eval_time: 6m
        alertname: RemessaDiskLow
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: "a refuses new files for want of disk space, or soon will."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessadisklow
      - eval_time: 4m
        alertname: RemessaCustomerOverQuota
        exp_alerts:
          - exp_labels: { severity: ticket, customer: acme }
            exp_annotations:
              summary: "New files from acme wait, since it is over its daily quota."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessacustomeroverquota
      - { eval_time: 6m, alertname: RemessaCustomerOverQuota, exp_alerts: [] }

  # Account itau has a file that waits from minute 0, a silent bank from minute 5, and a copy until minute 5. Account bb is well.
  - interval: 1m
    input_series:
      - { series: 'remessa_oldest_waiting_bank_file_age_seconds{instance="a", account="itau"}', values: 0+60x20 }
      - { series: 'remessa_oldest_waiting_bank_file_age_seconds{instance="b", account="itau"}', values: 0+60x20 }
      - { series: 'remessa_oldest_waiting_bank_file_age_seconds{instance="a", account="bb"}', values: 0x20 }
      - { series: 'remessa_bank_payments_unanswered{instance="a", account="itau"}', values: 0x4 3x15 }
      - { series: 'remessa_bank_copies{instance="a", account="itau"}', values: 2x4 0x15 }
      - { series: 'remessa_bank_account_stopped{instance="a", account="itau"}', values: 1x20 }
      - { series: 'remessa_bank_account_stopped{instance="a", account="bb"}', values: 0x20 }
    alert_rule_test:
      - { eval_time: 15m, alertname: RemessaBankFileWaiting, exp_alerts: [] }
      - eval_time: 16m
        alertname: RemessaBankFileWaiting
        exp_alerts:
          - exp_labels: { severity: page, account: itau }
            exp_annotations:
              summary: "A file of account itau was made 15 minutes ago, and has not been handed over."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessabankfilewaiting
      - { eval_time: 4m, alertname: RemessaBankSilent, exp_alerts: [] }
      - eval_time: 5m
        alertname: RemessaBankSilent
        exp_alerts:
          - exp_labels: { severity: page, account: itau }
            exp_annotations:
              summary: "The bank of account itau is overdue with the outcome of 3 payments. Fetch its retornos."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessabanksilent
      - eval_time: 0m
        alertname: RemessaCopyAtBank
        exp_alerts:
          - exp_labels: { severity: page, account: itau }
            exp_annotations:
              summary: "2 payments of account itau have a copy waiting at the bank. Cancel it there before it is paid."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessacopyatbank
      - { eval_time: 6m, alertname: RemessaCopyAtBank, exp_alerts: [] }
      - { eval_time: 14m, alertname: RemessaAccountStopped, exp_alerts: [] }
      - eval_time: 16m
        alertname: RemessaAccountStopped
        exp_alerts:
          - exp_labels: { severity: ticket, account: itau }
            exp_annotations:
              summary: "Account itau makes no files: it is paused, or waits for its NSA after a restore."
              runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessaaccountstopped
