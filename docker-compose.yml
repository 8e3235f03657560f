name: tickcone

x-image: &image
  build: .
  init: true
  restart: unless-stopped

x-service: &service
  <<: *image
  env_file:
    - path: .env
      required: false
  environment:
    TICKCONE_DATABASE_URL: mysql+asyncmy://tickcone@mysql/tickcone
    TICKCONE_DATABASE_PASSWORD_FILE: /secrets/mysql
  volumes:
    - secrets:/secrets:ro
    - data:/data  # the working folder, where a backup lands
  depends_on:
    mysql:
      condition: service_healthy

services:
  # Makes the database's password on the first start, so that there is no default one.
  password:
    <<: *image
    restart: "no"
    command:
      - sh
      - -c
      - test -s /secrets/mysql || python -c 'import secrets; print(secrets.token_hex(24))' > /secrets/mysql
    volumes:
      - secrets:/secrets

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: [--skip-log-bin]
    environment:
      MYSQL_DATABASE: tickcone
      MYSQL_USER: tickcone
      MYSQL_PASSWORD_FILE: /secrets/mysql
      MYSQL_ROOT_PASSWORD_FILE: /secrets/mysql
      MYSQL_ROOT_HOST: localhost
    volumes:
      - mysql:/var/lib/mysql
      - secrets:/secrets:ro
    healthcheck:
      # Over TCP: the server that sets up a new volume listens only on its socket.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 3s
      retries: 60
    depends_on:
      password:
        condition: service_completed_successfully

  api:
    <<: *service
    command: [tickcone, serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *service
    command: [tickcone, worker]
    networks: [default, compute]

  # The cluster has neither the database's password nor a route to it.
  dask-scheduler:
    <<: *image
    profiles: [dask]
    command: [dask, scheduler, --no-dashboard]
    networks: [compute]

  dask-worker:
    <<: *image
    profiles: [dask]
    command: [dask, worker, "tcp://dask-scheduler:8786", --nthreads, "1", --no-dashboard]
    deploy:
      replicas: 2
    networks: [compute]
    depends_on: [dask-scheduler]

networks:
  compute:
    internal: true

volumes:
  data:
  mysql:
  secrets:
