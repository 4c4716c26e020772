apiVersion: 1
providers:
  - name: Croupier
    type: file
    options:
      path: /etc/grafana/dashboards
