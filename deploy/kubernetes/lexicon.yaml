# One lexicon worker: its counts and its position are on one volume.
apiVersion: apps/v1
kind: Deployment
metadata: {name: umore-lexicon}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app.kubernetes.io/component: lexicon}}
  template:
    metadata: {labels: {app.kubernetes.io/component: lexicon}}
    spec:
      containers:
        - name: umore
          args: [lexicon, grow]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
          volumeMounts: [{name: state, mountPath: /var/lib/umore}]
      volumes: [{name: state, persistentVolumeClaim: {claimName: umore-lexicon}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: umore-lexicon}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 5Gi}}
