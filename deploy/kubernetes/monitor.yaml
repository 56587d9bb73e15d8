# The page has no login: reach it by port-forward, or put a proxy that has one in front.
apiVersion: apps/v1
kind: Deployment
metadata: {name: umore-monitor}
spec:
  selector: {matchLabels: {app.kubernetes.io/component: monitor}}
  template:
    metadata: {labels: {app.kubernetes.io/component: monitor}}
    spec:
      containers:
        - name: umore
          args: [monitor]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: umore-monitor}
spec:
  selector: {app.kubernetes.io/component: monitor}
  ports: [{name: http, port: 8016, targetPort: http}]
