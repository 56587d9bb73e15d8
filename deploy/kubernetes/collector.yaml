# One collector, never two at once: X allows a token one connection.
apiVersion: apps/v1
kind: Deployment
metadata: {name: umore-collector}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app.kubernetes.io/component: collector}}
  template:
    metadata: {labels: {app.kubernetes.io/component: collector}}
    spec:
      containers:
        - name: umore
          args: [collect]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 768Mi}
          volumeMounts: [{name: state, mountPath: /var/lib/umore}]
      volumes: [{name: state, persistentVolumeClaim: {claimName: umore-collector}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: umore-collector}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: umore-collector}
spec:
  selector: {app.kubernetes.io/component: collector}
  publishNotReadyAddresses: true # The monitor asks most of all when the source is down.
  ports: [{name: http, port: 8016, targetPort: http}]
