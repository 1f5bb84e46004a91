# Starts a broker, and workers that read ./in and write ./out. User 1000 must be able to write to ./out.
#   export BROKER_PASSWORD=...
#   docker compose up --scale worker=2
#   CORPUS_BROKER_USER=corpus CORPUS_BROKER_PASSWORD=$BROKER_PASSWORD corpus send in
services:
  broker:
    image: rabbitmq:4
    hostname: broker  # RabbitMQ stores its data under the host name, so the name must not change.
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: corpus
      RABBITMQ_DEFAULT_PASS: ${BROKER_PASSWORD:?Set BROKER_PASSWORD}
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: -rabbit consumer_timeout 86400000  # one day, for long scans
    ports:
      - 127.0.0.1:5672:5672
    volumes:
      - messages:/var/lib/rabbitmq

  worker:
    build: ../..
    command: corpus worker /in -o /out
    restart: unless-stopped
    init: true
    stop_grace_period: 30m  # This gives the worker time to finish its current documents.
    shm_size: 1gb
    depends_on:
      - broker
    environment:
      CORPUS_BROKER: amqp://broker
      CORPUS_BROKER_USER: corpus
      CORPUS_BROKER_PASSWORD: ${BROKER_PASSWORD:?Set BROKER_PASSWORD}
    volumes:
      - ./in:/in:ro
      - ./out:/out

volumes:
  messages:
