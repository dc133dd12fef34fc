apiVersion: v1
kind: ConfigMap
metadata:
  name: pool
  labels:
    app.kubernetes.io/name: pool
data:
  # The Redis URL and the AWS_* settings are in the Secret `pool`: see docs/deployment.md.
  # Each entry here is a job.
  verify.toml: |
    format = "verify"
    # Keep this the same as the CronJob's timeZone.
    timezone = "Asia/Shanghai"
    size = 100_000
    ahead = 2
    archive = "s3://your-bucket/codes"
    block_rude = true
    block_spreadsheet = true
