"""Corpus as a service: workers that keep their models loaded, behind HTTP (`http/`) or RabbitMQ (`broker/`).

config_resolver   turns the choices of a request into settings
worker_pool       the workers
tasks             what a worker does with one document
"""
