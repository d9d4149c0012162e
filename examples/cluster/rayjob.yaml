# A sweep as a job for KubeRay 1.6 or later, on workers that scale from 0 to 50 pods. Build the Dockerfile
# beside this file, push it where your nodes can pull it, name it under `image`, and run:
# kubectl apply -f rayjob.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pandemic-results
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 20Gi}}
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: pandemic-sweep
spec:
  entrypoint: pandemic sweep heuristic_uct scale=paper out=/results/heuristic_uct
  backoffLimit: 3 # A new attempt resumes from the volume.
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"} # The head holds the driver, and plays no games.
      template:
        spec:
          containers:
            - name: head
              image: pandemic-ai
              env: [{name: RAY_USAGE_STATS_ENABLED, value: "0"}]
              resources: {limits: {cpu: "2", memory: 4Gi}}
              volumeMounts: [{name: results, mountPath: /results}] # Only the head needs it.
          volumes:
            - name: results
              persistentVolumeClaim: {claimName: pandemic-results}
    workerGroupSpecs:
      - groupName: players
        replicas: 0
        minReplicas: 0
        maxReplicas: 50
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: pandemic-ai
                resources: {limits: {cpu: "8", memory: 8Gi}}
