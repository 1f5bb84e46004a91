"""The entrance through RabbitMQ."""
