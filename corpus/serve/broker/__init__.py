"""The RabbitMQ interface, which `corpus worker` and `corpus send` use.

messages     the JSON requests and replies, and the names of the queues
connection   connects and reconnects to the broker
folders      the folders IN and OUT that clients and workers share
handler      processes one request, without talking to the broker
consumer     takes requests from the queues, publishes the replies and acknowledges the requests
client       sends requests and collects their replies
"""
