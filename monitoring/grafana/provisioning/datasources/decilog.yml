apiVersion: 1

datasources:
  - name: Prometheus
    uid: decilog-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 15s

  - name: decilog
    uid: decilog-postgres
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: grafana
    jsonData:
      database: decilog
      sslmode: disable
      postgresVersion: 1500
      maxOpenConns: 8
    secureJsonData:
      # Without braces, Grafana leaves a $ inside the password alone.
      password: $GRAFANA_DB_PASSWORD
