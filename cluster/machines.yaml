# A Ray cluster on machines that you reach by SSH. Fill in the addresses, user and key, then, from the checkout's root:
#   pip wheel --no-deps --wheel-dir dist . && ray up cluster/machines.yaml
# Each machine needs rsync, and the same Python (3.11 or newer) with its venv module.
cluster_name: hemicycle
auth_mode: token

provider:
  type: local
  head_ip: 192.0.2.10
  worker_ips: [192.0.2.11, 192.0.2.12]

auth:
  ssh_user: hemicycle
  # Ray copies this key to the head, which starts the workers with it. Make one for the cluster alone.
  ssh_private_key: ~/.ssh/hemicycle

file_mounts:
  ~/hemicycle/dist: ./dist

setup_commands:
  - python3 -m venv ~/hemicycle/venv
  - ~/hemicycle/venv/bin/pip install "$(ls -t ~/hemicycle/dist/hemicycle-*.whl | head -n 1)[ray,transcribe,captions]"
  # pip keeps what is installed if the version number is the same.
  - ~/hemicycle/venv/bin/pip install --force-reinstall --no-deps "$(ls -t ~/hemicycle/dist/hemicycle-*.whl | head -n 1)"
  # Ray's own commands over SSH must find `ray`, and jobs must find `hemicycle`.
  - grep -qs hemicycle/venv ~/.bashrc || echo '. ~/hemicycle/venv/bin/activate' >> ~/.bashrc

# The dashboard stays on the head's loopback; `ray dashboard cluster/machines.yaml` opens a tunnel to it.
head_start_ray_commands:
  - ray stop
  - >-
    RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/
    ray start --head --port=6379 --num-cpus=0 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
