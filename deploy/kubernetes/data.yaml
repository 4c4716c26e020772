apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: croupier-data
spec:
  # SQLite needs a block device, not a network file system.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
