global:
  scrape_interval: 1m
  evaluation_interval: 1m

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: tickcone # The rules and the dashboard use this name.
    static_configs:
      - targets: ["127.0.0.1:8000"]
    # With keys, put TICKCONE_READ_KEY's value in a file:
    # authorization:
    #   credentials_file: read-key
