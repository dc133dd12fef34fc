apiVersion: batch/v1
kind: CronJob
metadata:
  name: pool-nightly
  labels:
    app.kubernetes.io/name: pool
spec:
  schedule: "30 22 * * *"
  timeZone: Asia/Shanghai
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 1800
      backoffLimit: 5
      podFailurePolicy:
        rules:
          # Only after exit 1 can trying again help.
          - action: FailJob
            onExitCodes:
              operator: In
              values: [2, 3, 4]
      template:
        metadata:
          labels:
            app.kubernetes.io/name: pool
            app.kubernetes.io/component: nightly
        spec:
          restartPolicy: Never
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
              args: [refill, --date, tomorrow]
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
