# Prometheus alert rules. Replicas give the same figures, so each rule takes one of them.
groups:
  - name: tickcone
    rules:
      - alert: TickconeDown
        expr: up{job="tickcone"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} can't be scraped. See whether it runs, and the key."

      - alert: TickconeDatabaseDown
        expr: tickcone_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The database is away, full or read-only. `tickcone health` gives the cause.

      - alert: TickconeNoWorker
        expr: max(tickcone_worker_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No worker runs, so nothing is refreshed. Start `tickcone worker`.

      - alert: TickconeNightMissed
        expr: time() - max(tickcone_last_nightly_timestamp_seconds > 0) > 30 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: No nightly run has finished for {{ $value | humanizeDuration }}. See `tickcone jobs`.

      - alert: TickconeProviderOut
        expr: max by (provider) (tickcone_provider_out) > 0
        for: 3h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.provider }} gives no prices. `tickcone health` says why."

      - alert: TickconeRefreshFailing
        expr: max(tickcone_failed_tickers) > 0
        for: 3h
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} tickers failed to refresh. `tickcone check` tries the providers."

      - alert: TickconeStalePrices
        expr: max(tickcone_stale_tickers) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} tickers lack a day's prices. `tickcone list` shows which."

      - alert: TickconeMessagesWaiting
        expr: max by (destination) (tickcone_messages_waiting) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Destination {{ $labels.destination }} takes no messages. `tickcone messages` says why.

      - alert: TickconeServerErrors
        expr: sum(increase(tickcone_request_seconds_count{status=~"5.."}[10m])) > 5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Requests are failing. The log has each one.

      - alert: TickconePortfolioUnpriced
        expr: max by (portfolio) (tickcone_portfolio_unpriced_holdings) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.portfolio }}'s value and risk leave out {{ $value }} holdings."

      # Choose your own share.
      - alert: TickconePortfolioRisk
        expr: max by (portfolio) (tickcone_portfolio_var95 / (tickcone_portfolio_value > 0)) > 0.1
        labels: { severity: info }
        annotations:
          summary: >-
            {{ $labels.portfolio }} has one chance in twenty of losing over
            {{ $value | humanizePercentage }} in ten trading days.
