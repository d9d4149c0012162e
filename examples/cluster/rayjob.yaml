# A sweep as a job for KubeRay 1.6 or later, on workers that scale from 0 to 50 pods. Build the Dockerfile
# beside this file, push it where your nodes can pull it, and name it under `image`. Name a bucket that
# exists under `out`, and run:
#
#     kubectl create secret generic pandemic-bucket --from-env-file=bucket.env
#     kubectl apply -f rayjob.yaml
#
# bucket.env sets AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and, unless the store is
# Amazon's, AWS_ENDPOINT_URL.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: pandemic-sweep
spec:
  entrypoint: pandemic sweep heuristic_uct scale=paper out=s3://my-bucket/heuristic_uct
  backoffLimit: 3 # A new attempt resumes from the bucket, even on a new head.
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
              envFrom: [{secretRef: {name: pandemic-bucket}}] # Only the head needs the keys.
              resources: {limits: {cpu: "2", memory: 4Gi}}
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
