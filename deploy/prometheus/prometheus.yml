global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: croupier
    static_configs:
      - targets: [coordinator:9750]
