# Prometheus alert rules. Every node reports the same journal, hence the max().
groups:
  - name: remessa
    rules:
      # Every other rule needs the daemon's own metrics, and is silent without them.
      - alert: RemessaDown
        expr: absent(remessa_up)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "No remessa process can be scraped. Payments may have stopped."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessadown

      # A scrape job is known as remessa's by its metrics, whatever its name.
      - alert: RemessaNodeDown
        expr: up == 0 and on (job) last_over_time(remessa_up[1d]) and on () remessa_up
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessanodedown

      - alert: RemessaDependencyDown
        expr: remessa_up == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its {{ $labels.component }}."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessadependencydown

      - alert: RemessaRailPaused
        expr: max(remessa_sending_paused{by="rail"}) == 1
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "Sending is paused by a fault: credentials, balance or the provider. See /health."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessarailpaused

      - alert: RemessaPayerPaused
        expr: max by (customer) (remessa_payers_paused{by="rail"}) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "A payer is paused by a lack of funds or a run of errors. See /status."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessapayerpaused

      - alert: RemessaPaymentStuck
        expr: max(remessa_oldest_unfinished_payment_age_seconds) > 1800
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "A payment has been due for over half an hour, and has no outcome."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessapaymentstuck

      - alert: RemessaPaidTwice
        expr: max by (reason) (remessa_payments_needing_attention{reason=~"paid-twice|paid-after-all"}) > 0
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} payments may have been paid twice ({{ $labels.reason }}). Check at the bank."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessapaidtwice

      - alert: RemessaCopyAtBank
        expr: max by (account) (remessa_bank_copies) > 0
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} payments of account {{ $labels.account }} have a copy waiting at the bank. Cancel it there before it is paid."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessacopyatbank

      - alert: RemessaBankFileWaiting
        expr: max by (account) (remessa_oldest_waiting_bank_file_age_seconds) > 900
        labels: { severity: page }
        annotations:
          summary: "A file of account {{ $labels.account }} was made 15 minutes ago, and has not been handed over."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessabankfilewaiting

      - alert: RemessaBankSilent
        expr: max by (account) (remessa_bank_payments_unanswered) > 0
        labels: { severity: page }
        annotations:
          summary: "The bank of account {{ $labels.account }} is overdue with the outcome of {{ $value }} payments. Fetch its retornos."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessabanksilent

      - alert: RemessaAccountStopped
        expr: max by (account) (remessa_bank_account_stopped) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "Account {{ $labels.account }} makes no files: it is paused, or waits for its NSA after a restore."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessaaccountstopped

      - alert: RemessaPartlyRefunded
        expr: max(remessa_payments_needing_attention{reason="partly-refunded"}) > 0
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value }} settled payments were refunded in part, or by an unknown amount."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessapartlyrefunded

      - alert: RemessaBatchSetAside
        expr: max(remessa_batches_set_aside) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: "A batch cannot be split, and its payer's later batches are waiting."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessabatchsetaside

      - alert: RemessaJournalDamaged
        expr: max(remessa_damaged) > 0
        labels: { severity: page }
        annotations:
          summary: "Stored payments or files fail their checksum. The log names their batches."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessajournaldamaged

      - alert: RemessaCopiesUnpaid
        expr: max(remessa_payments_needing_attention{reason="unpaid-copy"}) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value }} payments were refused as copies of others that then went unpaid."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessacopiesunpaid

      - alert: RemessaPaymentsFailing
        expr: max(remessa_payments_failing) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "The rail keeps giving errors for {{ $value }} payments."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessapaymentsfailing

      - alert: RemessaLeftPaused
        expr: max(remessa_sending_paused{by="operator"}) == 1
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: "An operator paused sending an hour ago."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessaleftpaused

      - alert: RemessaPaymentsHeld
        expr: max(sum by (instance) (remessa_payments{state="held"})) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value }} payments are waiting for a person."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessapaymentsheld

      - alert: RemessaWebhookStuck
        expr: max by (customer) (remessa_oldest_undelivered_webhook_age_seconds) > 1800
        labels: { severity: ticket }
        annotations:
          summary: "An event has waited half an hour for the webhook of {{ or $labels.customer \"the institution\" }}."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessawebhookstuck

      - alert: RemessaMailStuck
        expr: max(remessa_oldest_unsent_mail_age_seconds) > 3600
        labels: { severity: ticket }
        annotations:
          summary: "A mail has waited an hour for the mail server, so people are not being told what needs them."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessamailstuck

      - alert: RemessaDiskLow
        expr: remessa_disk_free_bytes < 2 * remessa_disk_reserve_bytes
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} refuses new files for want of disk space, or soon will."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessadisklow

      - alert: RemessaCustomerOverQuota
        expr: max by (customer) (remessa_customer_over_quota) > 0
        labels: { severity: ticket }
        annotations:
          summary: "New files from {{ $labels.customer }} wait, since it is over its daily quota."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessacustomeroverquota

      - alert: RemessaInboxStuck
        expr: remessa_oldest_inbox_file_age_seconds > 600
        labels: { severity: ticket }
        annotations:
          summary: "A file has been in {{ $labels.instance }}'s inbox for ten minutes."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessainboxstuck

      - alert: RemessaOutboxStuck
        expr: max(remessa_oldest_undelivered_answer_age_seconds) > 600
        labels: { severity: ticket }
        annotations:
          summary: "An answer has waited ten minutes for the outbox."
          runbook_url: https://github.com/remessa/remessa/blob/main/docs/operator/runbook.md#remessaoutboxstuck
