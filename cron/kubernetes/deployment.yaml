apiVersion: apps/v1
kind: Deployment
metadata:
  name: pool-watch
  labels:
    app.kubernetes.io/name: pool
spec:
  # Watchers may share an archive, and either may die.
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: pool
      app.kubernetes.io/component: watch
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pool
        app.kubernetes.io/component: watch
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: pool
              app.kubernetes.io/component: watch
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: job
          configMap:
            name: pool
      containers:
        - name: pool
          image: pool:0.1.0
          args: [refill, --watch, --metrics, "0.0.0.0:9464"]
          env:
            - name: POOL_JOB
              value: /etc/pool/jobs
          envFrom:
            - secretRef:
                name: pool
          volumeMounts:
            - name: job
              mountPath: /etc/pool/jobs
              readOnly: true
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          ports:
            - name: metrics
              containerPort: 9464
          # Stops a rollout with no usable job file. It does not ask Redis: a watcher outlives outages.
          readinessProbe:
            tcpSocket:
              port: metrics
