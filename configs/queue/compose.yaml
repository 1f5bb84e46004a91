# A broker and workers on the folders ./in and ./out, of which the user 1000 must be able to write to the second:
#   export BROKER_PASSWORD=...
#   docker compose up --scale worker=2
#   CORPUS_BROKER_USER=corpus CORPUS_BROKER_PASSWORD=$BROKER_PASSWORD corpus send in
services:
  broker:
    image: rabbitmq:4
    hostname: broker  # its data is filed under this name
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: corpus
      RABBITMQ_DEFAULT_PASS: ${BROKER_PASSWORD:?Set BROKER_PASSWORD}
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: -rabbit consumer_timeout 86400000  # a day, for long scans
    ports:
      - 127.0.0.1:5672:5672
    volumes:
      - messages:/var/lib/rabbitmq

  worker:
    build: ../..
    command: corpus worker /in -o /out
    restart: unless-stopped
    init: true
    stop_grace_period: 30m  # it finishes the work in hand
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
