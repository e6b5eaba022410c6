apiVersion: 1

providers:
  - name: decilog
    type: file
    options:
      path: /etc/grafana/dashboards
