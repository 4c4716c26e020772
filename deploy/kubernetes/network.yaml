# Ray's traffic is not encrypted, so only the cluster's own pods may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: croupier
spec:
  podSelector:
    matchLabels: {ray.io/cluster: croupier}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {ray.io/cluster: croupier}
    - ports:
        - port: 9750
