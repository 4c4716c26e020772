apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: croupier
  annotations:
    # The containers' own commands are used, with KubeRay's in $KUBERAY_GEN_RAY_START_CMD.
    ray.io/overwrite-container-cmd: "true"
spec:
  rayVersion: "2.61.0"
  enableInTreeAutoscaling: true
  autoscalerOptions:
    env: &token
      - {name: RAY_AUTH_MODE, value: token}
      - name: RAY_AUTH_TOKEN
        valueFrom:
          secretKeyRef: {name: croupier-token, key: token}

  headGroupSpec:
    rayStartParams:
      num-cpus: "0"
      include-dashboard: "false"
      object-store-memory: "268435456"
    template:
      metadata:
        annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9750"}
      spec:
        securityContext: {runAsNonRoot: true, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch}
        containers:
          - name: coordinator
            image: croupier
            command: [tini, -g, --, bash, -c]
            args:
              - |
                rm -f /tmp/ray/ray_current_cluster
                eval "$KUBERAY_GEN_RAY_START_CMD" &
                until [ -e /tmp/ray/ray_current_cluster ]; do kill -0 $! || exit 1; sleep 1; done
                croupier run /league/league.yaml --data /data/league --ray auto \
                  --metrics-host 0.0.0.0 --json-log || exit
                wait
            env: *token
            ports:
              - {name: gcs-server, containerPort: 6379}
              - {name: league-metrics, containerPort: 9750}
            # KubeRay's own probes ask the dashboard, which the image does not have.
            readinessProbe:
              tcpSocket: {port: 6379}
            livenessProbe:
              tcpSocket: {port: 6379}
              initialDelaySeconds: 60
            resources:
              limits: {cpu: "2", memory: 4Gi}
            volumeMounts:
              - {name: league, mountPath: /league, readOnly: true}
              - {name: data, mountPath: /data}
        volumes:
          - name: league
            configMap: {name: croupier-league}
          - name: data
            persistentVolumeClaim: {claimName: croupier-data}

  workerGroupSpecs:
    - groupName: workers
      replicas: 1
      minReplicas: 0
      maxReplicas: 16
      rayStartParams:
        node-manager-port: "6380"
        object-store-memory: "268435456"
      template:
        spec:
          hostUsers: false
          automountServiceAccountToken: false
          securityContext: {runAsNonRoot: true}
          containers:
            - name: worker
              image: croupier
              command: [tini, -g, --, bash, -c]
              args: ['eval "$KUBERAY_GEN_RAY_START_CMD"']
              env: *token
              # What bubblewrap needs, with hostUsers above.
              securityContext:
                seccompProfile: {type: Unconfined}
                appArmorProfile: {type: Unconfined}
                procMount: Unmasked
              readinessProbe:
                tcpSocket: {port: 6380}
              livenessProbe:
                tcpSocket: {port: 6380}
                initialDelaySeconds: 60
              resources:
                limits: {cpu: "4", memory: 8Gi}
