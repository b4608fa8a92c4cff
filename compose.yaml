# A hub and Mosquitto, on the host's network so that devices find the hub and its links work.
# docs/reference/operation.md has the steps. Both passwords come from a .env file beside this one.
x-passwords: &passwords
  MQTT_PASSWORD: ${MQTT_PASSWORD:?add it to .env, letters and digits only}
  MQTT_NODE_PASSWORD: ${MQTT_NODE_PASSWORD:?add it to .env, letters and digits only}

services:
  hub:
    build: .
    network_mode: host
    restart: unless-stopped
    depends_on: [mosquitto]
    stop_grace_period: 30s
    shm_size: 512m
    environment: *passwords
    volumes:
      - hub:/data
    entrypoint: [tini, --, sh, -ec]
    command:
      - |
        nodehub config get mqtt >/dev/null 2>&1 || nodehub config set mqtt '{
          url: "mqtt://nodehub:$${MQTT_PASSWORD}@localhost:1883",
          nodeUrl: "mqtt://nodehub-node:$${MQTT_NODE_PASSWORD}@localhost:1883",
        }'
        exec nodehub serve

  mosquitto:
    image: eclipse-mosquitto:2
    network_mode: host
    restart: unless-stopped
    environment: *passwords
    volumes:
      - ./config/mosquitto/nodehub.acl:/nodehub.acl:ro
    working_dir: /mosquitto/config
    entrypoint: [sh, -ec]
    command:
      - |
        rm -f passwords acl
        mosquitto_passwd -c -b passwords nodehub "$$MQTT_PASSWORD"
        mosquitto_passwd -b passwords nodehub-node "$$MQTT_NODE_PASSWORD"
        cp /nodehub.acl acl
        chmod 600 passwords acl
        chown mosquitto:mosquitto passwords acl
        printf '%s\n' 'listener 1883' 'allow_anonymous false' 'set_tcp_nodelay true' \
          "password_file $$PWD/passwords" "acl_file $$PWD/acl" > nodehub.conf
        exec mosquitto -c nodehub.conf

volumes:
  hub:
