# A server and workers on your PostgreSQL, in place of server.yaml. See docs/deploying.md.
apiVersion: v1
kind: Namespace
metadata:
  name: drover
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: drover
  namespace: drover
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: drover
  namespace: drover
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: drover
  template:
    metadata:
      labels:
        app.kubernetes.io/name: drover
    spec:
      serviceAccountName: drover
      # The Service's own links would be variables named DROVER_*.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: drover
          image: registry.example.com/drover:0.1.0
          # The ConfigMap's files, and the flags of a run, such as --auto-merge.
          args: [serve, migration.ts, --workers, --host, 0.0.0.0, --no-link, --sandbox, kubernetes]
          workingDir: /migrations
          envFrom:
            # The forges' tokens and the models' keys.
            - secretRef: { name: drover-credentials, optional: true }
          env:
            # The same image as above.
            - { name: DROVER_SANDBOX_IMAGE, value: "registry.example.com/drover:0.1.0" }
            - { name: DROVER_HOME, value: /tmp/drover }
            - { name: DROVER_CACHE, value: /var/cache/drover }
            - { name: HOME, value: /tmp }
            # The names by which the server is called, and the hosts that callers may name.
            - { name: DROVER_ALLOWED_HOSTS, value: "drover.drover.svc:7420,github.com" }
            - name: DROVER_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_DATABASE_URL }
            - name: DROVER_TOKEN
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_TOKEN }
            - name: DROVER_CALLBACK_SECRET
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_CALLBACK_SECRET }
          ports:
            - { name: http, containerPort: 7420 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            failureThreshold: 24
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: migrations, mountPath: /migrations, readOnly: true }
            - { name: cache, mountPath: /var/cache/drover }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: migrations, configMap: { name: drover-migrations } }
        # Scanned code decides what lands here. Past a limit the server starts afresh, and its jobs go on.
        - { name: cache, emptyDir: { sizeLimit: 40Gi } }
        - { name: tmp, emptyDir: { sizeLimit: 10Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: drover-worker
  namespace: drover
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: drover-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: drover-worker
    spec:
      serviceAccountName: drover
      # Longer than the drain, so that a worker hands its rows back before it is killed.
      terminationGracePeriodSeconds: 660
      # The Service's own links would be variables named DROVER_*.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: registry.example.com/drover:0.1.0
          args: [worker, migration.ts, --drain-seconds, "600", --concurrency, "4", --sandbox, kubernetes]
          workingDir: /migrations
          envFrom:
            # The forges' tokens and the models' keys.
            - secretRef: { name: drover-credentials, optional: true }
          env:
            # The same image as above.
            - { name: DROVER_SANDBOX_IMAGE, value: "registry.example.com/drover:0.1.0" }
            - { name: DROVER_HOME, value: /tmp/drover }
            - { name: DROVER_CACHE, value: /var/cache/drover }
            - { name: HOME, value: /tmp }
            - name: DROVER_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_DATABASE_URL }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: migrations, mountPath: /migrations, readOnly: true }
            - { name: cache, mountPath: /var/cache/drover }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: migrations, configMap: { name: drover-migrations } }
        # Repositories decide what lands here. Past a limit the worker starts afresh, and others take its rows.
        - { name: cache, emptyDir: { sizeLimit: 40Gi } }
        - { name: tmp, emptyDir: { sizeLimit: 10Gi } }
---
apiVersion: v1
kind: Service
metadata:
  name: drover
  namespace: drover
spec:
  selector:
    app.kubernetes.io/name: drover
  ports:
    - { name: http, port: 7420, targetPort: http }
