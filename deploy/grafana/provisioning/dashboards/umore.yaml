apiVersion: 1
providers:
  - name: umore
    type: file
    options:
      path: /etc/grafana/dashboards
