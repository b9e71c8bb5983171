# One hunt over four pods. The Job fails if it has findings; the merged reports
# are on the volume, in a folder named after the Job's uid.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flakehunt-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: flakehunt
spec:
  completionMode: Indexed
  completions: 4 # keep SHARDS equal to this
  parallelism: 4
  activeDeadlineSeconds: 7200
  backoffLimit: 4
  podFailurePolicy:
    rules:
      # An evicted pod runs again; findings (1) and trouble (2) are final.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      - action: FailJob
        onExitCodes: {containerName: hunt, operator: In, values: [1, 2]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hunt
          image: snag-hunt # built from the Dockerfile beside this file
          args: [-count=1000, ./...]
          env:
            - {name: SHARDS, value: "4"}
            - {name: REPORTS, value: /reports}
            - name: HUNT
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: reports, mountPath: /reports}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: flakehunt-reports}
