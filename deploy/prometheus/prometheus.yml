# Merge into Prometheus's own configuration. The alerts and the dashboard expect the job to be named vetka.

rule_files: [alerts.yml]

scrape_configs:
  - job_name: vetka
    scrape_interval: 30s
    authorization:
      # Holds the output of: vetka token create --role metrics
      credentials_file: vetka.token
    static_configs:
      # Each node by its own address, and not through the proxy.
      - targets: ["127.0.0.1:8080"]
