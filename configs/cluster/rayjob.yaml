# KubeRay starts a cluster for this one run, scales it up to 128 cores, and removes it afterwards.
# Set the image (built from the Dockerfile) and the two URIs, then:
#   kubectl create secret generic corpus-storage --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
#   kubectl apply -f rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: corpus
spec:
  # KubeRay also shows exit status 3, "done, but some documents failed", as a failed job.
  entrypoint: corpus run s3://example-bucket/documents -o s3://example-bucket/dataset --address auto
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # The head only plans the run and publishes the results.
      template:
        spec:
          containers:
            - name: head
              image: registry.example.com/corpus:0.1.0
              envFrom:
                - secretRef: {name: corpus-storage}
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {cpu: "2", memory: 8Gi}
    workerGroupSpecs:
      - groupName: workers
        replicas: 1
        minReplicas: 1
        maxReplicas: 16
        rayStartParams:
          object-store-memory: "500000000"  # Only paths and small reports pass through the object store.
        template:
          spec:
            containers:
              - name: worker
                image: registry.example.com/corpus:0.1.0
                envFrom:
                  - secretRef: {name: corpus-storage}
                resources:  # 2 GB per core
                  requests: {cpu: "8", memory: 16Gi}
                  limits: {cpu: "8", memory: 16Gi}
