# The config that docker-compose.yml mounts. After an edit: docker compose kill -s HUP decilog

# No keys: only this machine and the containers on the Compose network can reach the ports.
# Before you publish them more widely, replace these two settings with keys (decilog keys new).
auth: none
allowed_hosts: [decilog]

upstreams:
  typesafe: {}
  openai: {}
  openrouter: {}
  # Inside a container, 127.0.0.1 is the container.
  ollama: { url: "http://host.docker.internal:11434" }
  ollaya: { url: "http://host.docker.internal:11435" }
