# Prometheus alert rules. Every node reports the same books, hence the max().
groups:
  - name: remessa
    rules:
      - alert: RemessaDependencyDown
        expr: remessa_up == 0
        for: 2m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.instance }} cannot reach its {{ $labels.component }}." }

      - alert: RemessaRailPaused
        expr: max(remessa_sending_paused{by="rail"}) == 1
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Sending is paused by a fault: credentials, balance or the provider. See /health." }

      - alert: RemessaPaymentStuck
        expr: max(remessa_oldest_unfinished_payment_age_seconds) > 1800
        for: 10m
        labels: { severity: page }
        annotations: { summary: "A payment has been due for over half an hour, and has no outcome." }

      - alert: RemessaLeftPaused
        expr: max(remessa_sending_paused{by="operator"}) == 1
        for: 1h
        labels: { severity: ticket }
        annotations: { summary: "An operator paused sending an hour ago." }

      - alert: RemessaPaymentsHeld
        expr: max(sum by (instance) (remessa_payments{state="held"})) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "{{ $value }} payments are waiting for a person." }

      - alert: RemessaInboxStuck
        expr: remessa_oldest_inbox_file_age_seconds > 600
        labels: { severity: ticket }
        annotations: { summary: "A file has been in {{ $labels.instance }}'s inbox for ten minutes." }

      - alert: RemessaOutboxStuck
        expr: max(remessa_oldest_undelivered_answer_age_seconds) > 600
        labels: { severity: ticket }
        annotations: { summary: "An answer has waited ten minutes for the outbox." }
