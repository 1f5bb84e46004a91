# A cluster for Ray's launcher (which needs boto3). The workers are spot instances; if one is lost, its work is redone.
# Set the image (built from the Dockerfile), then:
#   ray up aws.yaml
#   ray dashboard aws.yaml      # forwards the Jobs API to this machine's port 8265
#   corpus submit s3://example-bucket/documents -o s3://example-bucket/dataset
cluster_name: corpus
max_workers: 16
idle_timeout_minutes: 5

provider:
  type: aws
  region: eu-west-1

auth:
  ssh_user: ubuntu

docker:
  image: registry.example.com/corpus:0.1.0
  container_name: corpus
  run_options: ["--user=root", "--ulimit nofile=65536:65536"]

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # The head only plans the run and publishes the results.
    node_config:
      InstanceType: m7i.large
  worker:
    min_workers: 1
    max_workers: 16
    resources: {CPU: 16}
    node_config:
      InstanceType: c7i.4xlarge  # 2 GB per core
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: corpus-storage}  # This role must read the input and write the output.

setup_commands: []
head_setup_commands:
  - /opt/corpus/bin/pip install boto3
head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --object-store-memory=500000000 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --object-store-memory=500000000
