global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The alert rules expect this job name.
  - job_name: decilog
    static_configs:
      - targets: ["decilog:8801"]
