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
    env: &settings
      # KubeRay before 1.4 has no autoscalerOptions.version. Version 2 needs restartPolicy: Never.
      - {name: RAY_enable_autoscaler_v2, value: "1"}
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
        restartPolicy: Never
        terminationGracePeriodSeconds: 45
        securityContext: {runAsNonRoot: true, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch}
        containers:
          - name: coordinator
            image: croupier:0.3.0
            # SIGTERM goes to the league alone, which needs Ray while it stores its last results.
            command: [tini, --, bash, -c]
            args:
              - |
                ulimit -n 65536
                rm -f /tmp/ray/ray_current_cluster
                eval "$KUBERAY_GEN_RAY_START_CMD" &
                ray=$!
                until [ -e /tmp/ray/ray_current_cluster ]; do kill -0 $ray || exit 1; sleep 1; done
                croupier run /league/league.yaml --data /data/league --ray auto \
                  --metrics-host 0.0.0.0 --json-log &
                league=$!
                trap 'kill $league; wait $league; exit' TERM
                wait $league || exit
                trap - TERM
                wait $ray
            env: *settings
            # Models' keys and bots' secrets.
            envFrom:
              - secretRef: {name: croupier-keys, optional: true}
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
          restartPolicy: Never
          hostUsers: false
          automountServiceAccountToken: false
          securityContext: {runAsNonRoot: true}
          containers:
            - name: worker
              image: croupier:0.3.0
              command: [tini, -g, --, bash, -c]
              args: ['ulimit -n 65536; eval "$KUBERAY_GEN_RAY_START_CMD"']
              env: *settings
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
