# KubeRay gives up, without a retry, on a run whose head has not answered for 300 s. This starts it again.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: hemicycle-resume
spec:
  schedule: "7-59/15 * * * *" # never at the same minute as the nightly one
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 300
      template:
        metadata:
          labels:
            app.kubernetes.io/name: hemicycle
        spec:
          serviceAccountName: hemicycle-nightly
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: nightly
              image: hemicycle
              command: [python, /opt/nightly/nightly.py, /var/run/secrets/kubernetes.io/serviceaccount, --if-lost]
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              resources:
                requests: {cpu: 50m, memory: 128Mi}
                limits: {cpu: 500m, memory: 128Mi}
              volumeMounts:
                - {name: script, mountPath: /opt/nightly, readOnly: true}
          volumes:
            - name: script
              configMap:
                name: hemicycle-nightly
