# What all the Deployments share; kustomization.yaml merges it into each.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8016"}
    spec:
      # Services would add variables named UMORE_*, which are umore's settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: umore
          image: umore
          env: [{name: UMORE_CONFIG, value: /etc/umore/umore.toml}]
          envFrom: [{secretRef: {name: umore, optional: true}}]
          ports: [{name: http, containerPort: 8016}]
          # Allows for compiling the kernels, and for a broker that is slow to appear.
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 15, timeoutSeconds: 5, failureThreshold: 8}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/umore, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: umore}}
        - {name: tmp, emptyDir: {}}
