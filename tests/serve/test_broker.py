import json
import os
import shutil
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pika
import pypdfium2
import pytest
from lxml import etree

import corpus as api
from benchmarks.rabbit import PASSWORD, SERVER, Rabbit, free_port
from corpus.serve.broker.folders import SharedFolders
from corpus.serve.broker.handler import MAX_ATTEMPTS, Delivery
from corpus.store.schema import FORMAT_VERSION
from tests.mixed import mixed_documents
from tests.support import ENGLISH, RELEASE_0_1, STRUCTURE, Sheet, corpus, running, wait_for

TLS = """listeners.ssl.1 = 127.0.0.1:{port}
ssl_options.certfile = {home}/cert.pem
ssl_options.keyfile = {home}/key.pem
"""
# This custom stage blocks for as long as the file SOURCE.hold exists. It creates the file `begun` while it waits.
BLOCKING_STAGE = """
import os, time, pyarrow
class Waiting:
    columns = {"waited": pyarrow.bool_()}
    def __call__(self, document):
        while os.path.exists("%s/" + document.source + ".hold"):
            open("%s/begun", "w").close()
            time.sleep(0.05)
        return {}
"""


@pytest.fixture(scope="module")
def rabbit(tmp_path_factory):
    if not SERVER:
        pytest.skip("RabbitMQ is not installed; on Debian, install rabbitmq-server.")
    home, port = tmp_path_factory.mktemp("rabbit"), free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext"
    subprocess.run(
        ["openssl", *request.split(), "subjectAltName=IP:127.0.0.1"], cwd=home, check=True, capture_output=True
    )
    with closing(Rabbit(home, TLS.format(port=port, home=home))) as server:
        server.secure_url, server.certificate = f"amqps://127.0.0.1:{port}", str(home / "cert.pem")
        yield server


class Deployment:
    """The folders and queues of one test, with helpers to start workers and to send requests."""

    def __init__(self, rabbit, home):
        self.url, self.queue = rabbit.url, uuid.uuid4().hex
        self.home, self.inputs, self.out = home, home / "in", home / "out"
        self.inputs.mkdir()
        (home / "waiting.py").write_text(BLOCKING_STAGE % (home, home))
        self.blocking_option = f'--set=stages=["{home}/waiting.py:Waiting"]'

    def start_worker(self, *options, url=None, **process_options):
        arguments = [self.inputs, "-o", self.out, "--broker", url or self.url, "--queue", self.queue]
        return running("worker", *arguments, "--sequential", *options, until="Waiting for requests", **process_options)

    def send(self, *within, **options):
        return api.send(self.inputs, *within, broker=self.url, queue=self.queue, timeout=90, **options)

    def publish(self, body, **properties):
        with pika.BlockingConnection(pika.URLParameters(self.url)) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            channel.queue_declare(self.queue, durable=True)
            channel.queue_declare(f"{self.queue}.client", durable=True)
            channel.basic_publish("", self.queue, body, pika.BasicProperties(**properties))

    def take_message(self, suffix):
        """Remove the next message from a queue, and return its properties and body. Return None if there is none."""
        with pika.BlockingConnection(pika.URLParameters(self.url)) as connection:
            delivery, *message = connection.channel().basic_get(self.queue + suffix, auto_ack=True)
        return message if delivery else None

    def list_results(self):
        return sorted(str(path.relative_to(self.out)) for path in self.out.rglob("*") if path.is_file())


@pytest.fixture
def deployment(rabbit, tmp_path):
    return Deployment(rabbit, tmp_path)


def test_each_file_of_a_sent_folder_gets_a_reply_and_a_result(deployment):
    for name, data in mixed_documents().items():
        (deployment.inputs / name).parent.mkdir(parents=True, exist_ok=True)
        (deployment.inputs / name).write_bytes(data)
    with deployment.start_worker("--set", "language=es") as worker:
        completed = corpus(
            "send",
            deployment.inputs,
            "--broker",
            deployment.url,
            "--queue",
            deployment.queue,
            "--stages",
            "read",
            expect=3,
        )
        replies = [json.loads(line) for line in completed.stdout.splitlines()]
        assert "7 documents: 6 ok, 1 failed" in completed.stderr
        for reply in replies:
            root = etree.parse(deployment.out / reply["result"]).getroot()
            assert (root.get("source"), root.get("status")) == (reply["file"], reply["status"])
        (reply,) = deployment.send("developer.txt", template="deed-es", format="csv", table="forms")
        assert "seller.name" in (deployment.out / reply.result).read_text()
        for _ in range(2):
            (part,) = deployment.send("developer.txt", preset="legal", format="dataset")
        (document,) = api.open(deployment.out / "dataset")
        assert (document.source, sum(field.review for field in document.fields)) == (
            str(deployment.inputs / part.file),
            part.review,
        )
        assert PASSWORD not in worker.output()
    assert deployment.list_results() == sorted(
        [reply.result, part.result, "dataset/.lock", "dataset/corpus.json", *(sent["result"] for sent in replies)]
    )
    assert worker.returncode == 0


def test_a_rejected_request_goes_to_the_dead_letter_queue_with_its_reason(deployment):
    (deployment.inputs / "a.txt").write_text(ENGLISH)
    (deployment.inputs / "folder").mkdir()
    (deployment.inputs / "folder" / "a.txt").write_text(ENGLISH)
    (deployment.home / "secret.txt").write_text(ENGLISH)
    (deployment.inputs / "link.txt").symlink_to(deployment.home / "secret.txt")
    folders, replies = SharedFolders(deployment.inputs, deployment.out), f"{deployment.queue}.client"
    (deployment.out / "folder").symlink_to(deployment.home)
    poison = b'{"file": "a.txt"}'
    folders.state_file(Delivery("read", poison, "7", replies, True).key, "read").write_bytes(b"." * MAX_ATTEMPTS)
    reasons = {
        b"\xff not JSON": "malformed: the body: Invalid JSON",
        b'{"file": "a.txt", "fromat": "json"}': "malformed: fromat",
        b'{"file": "../secret.txt"}': "refused: '../secret.txt' is not a file within",
        b'{"file": "link.txt"}': "refused: 'link.txt' leads out of the folder IN",
        b'{"file": "folder/a.txt"}': "refused: 'folder/a.txt.xml' leads out of the folder OUT",
        b'{"file": "a.txt", "preset": "/etc/corpus.toml"}': "refused: There is no preset",
        b'{"file": "%s"}' % (b"a" * 254): "refused: The result's file name cannot be used",
        poison: "poison: The request was started 10 times",
    }
    with deployment.start_worker(*STRUCTURE):
        for body, reason in reasons.items():
            deployment.publish(body, correlation_id="7", reply_to=replies)
            properties, dead_body = wait_for(lambda: deployment.take_message(".dead"))
            assert (dead_body, properties.headers["reason"][: len(reason)]) == (body, reason)
            properties, reply = wait_for(lambda: deployment.take_message(".client"))
            assert (properties.correlation_id, json.loads(reply)["status"]) == ("7", "rejected")
        deployment.publish(b'{"file": "missing.pdf"}', reply_to="no such queue")
        properties, reply = wait_for(lambda: deployment.take_message(".dead"))
        assert (properties.headers["reason"][:13], json.loads(reply)["error"]["kind"]) == ("undeliverable", "vanished")
    assert not (deployment.home / "a.txt.xml").exists()


def test_a_long_job_keeps_its_heartbeat_and_is_finished_after_sigterm(deployment):
    (deployment.inputs / "a.txt").write_text(ENGLISH)
    (hold := deployment.home / "a.txt.hold").touch()
    with deployment.start_worker(*STRUCTURE, deployment.blocking_option, url=f"{deployment.url}?heartbeat=2") as worker:
        deployment.publish(b'{"file": "a.txt"}', reply_to=f"{deployment.queue}.client")
        wait_for((deployment.home / "begun").exists)
        worker.terminate()
        time.sleep(7)
        hold.unlink()
        assert worker.wait(60) == 0
        assert "No connection" not in worker.output()
    assert json.loads(deployment.take_message(".client")[1])["result"] == "a.txt.xml"
    assert not deployment.take_message(".client") and not deployment.take_message("")


def test_killing_a_worker_and_the_broker_loses_and_duplicates_nothing(deployment, rabbit):
    names = [f"{number:02}.txt" for number in range(30)]
    for name in names:
        (deployment.inputs / name).write_text(f"{ENGLISH} {name}")
    (hold := deployment.home / "10.txt.hold").touch()
    with ThreadPoolExecutor() as threads:
        with deployment.start_worker(*STRUCTURE, deployment.blocking_option) as first:
            replies = threads.submit(deployment.send)
            wait_for((deployment.home / "begun").exists)
            first.kill()
        (deployment.home / "begun").unlink()
        with deployment.start_worker(*STRUCTURE, deployment.blocking_option):
            wait_for((deployment.home / "begun").exists)
            rabbit.kill()
            hold.unlink()
            rabbit.start()
            assert [(reply.file, reply.status) for reply in replies.result()] == [(name, "ok") for name in names]
    assert [name for name in deployment.list_results() if not name.startswith(".")] == [f"{name}.xml" for name in names]


def test_stages_on_separate_queues_give_the_same_result(deployment):
    pypdfium2.PdfDocument(Sheet().text(50, 200, ENGLISH).pdf())[0].render(3).to_pil().save(
        deployment.inputs / "scan.pdf", dpi=(216, 216)
    )
    (deployment.inputs / "text.pdf").write_bytes(mixed_documents()["ferries <b>.pdf"])
    english = ["--set", "language=en"]
    with ThreadPoolExecutor() as threads, deployment.start_worker(*english, "--stage", "read"):
        replies = threads.submit(deployment.send, format="json")
        with deployment.start_worker(*english, "--stage", "annotate"):
            wait_for((deployment.out / "text.pdf.json").exists)
            assert not (deployment.out / "scan.pdf.json").exists()
            with deployment.start_worker(*english, "--stage", "ocr"):
                assert [reply.status for reply in replies.result()] == ["ok", "ok"]
    assert deployment.list_results() == ["scan.pdf.json", "text.pdf.json"]
    for name in ("scan.pdf", "text.pdf"):
        expected = api.process((deployment.inputs / name).read_bytes(), name=name, settings={"language": "en"})
        assert (deployment.out / f"{name}.json").read_bytes() == expected.export("json")


def test_tls_and_credentials_come_from_the_environment_and_are_never_shown(deployment, rabbit):
    variables = {"USER": "clerk", "PASSWORD": PASSWORD, "VHOST": "office", "CA": rabbit.certificate}
    environment = os.environ | {f"CORPUS_BROKER_{name}": value for name, value in variables.items()}
    (deployment.inputs / "a.txt").write_text(ENGLISH)
    with deployment.start_worker(*STRUCTURE, url=rabbit.secure_url, env=environment):
        assert deployment.send()[0].status == "ok"
    for url, message in (
        (rabbit.secure_url.replace("//", "//clerk:wrong-secret@"), "is not trusted"),
        (rabbit.url.replace(PASSWORD, "wrong-secret"), "refuses this user"),
        (rabbit.url.replace("/office", "/elsewhere"), "refuses this user"),
        ("amqp://clerk:wrong-secret/@[", "URL is invalid"),
        (f"amqp://clerk:wrong-secret@127.0.0.1:{free_port()}", "Cannot reach"),
    ):
        with pytest.raises((api.UsageError, api.RunError), match=message) as raised:
            api.send(deployment.inputs, broker=url)
        assert "wrong-secret" not in str(raised.value)


def test_a_worker_continues_with_the_folders_of_an_earlier_release(deployment):
    shutil.copytree(RELEASE_0_1 / "queue-out", deployment.out)
    shutil.copy(RELEASE_0_1 / "documents" / "lease.txt", deployment.inputs)
    with deployment.start_worker():
        with pika.BlockingConnection(pika.URLParameters(deployment.url)) as connection:  # OUT/.corpus has this row.
            body, properties = b'{"file": "lease.txt", "format": "dataset"}', pika.BasicProperties(correlation_id="2")
            connection.channel().basic_publish("", f"{deployment.queue}.annotate", body, properties)
        wait_for(lambda: not list(deployment.out.glob(".corpus/*.row")))
        (reply,) = deployment.send(preset="structure", format="text")
    assert (RELEASE_0_1 / "queue-out" / reply.result).exists()
    dataset = api.open(deployment.out / "dataset")
    assert [bool(dataset[name].tokens) for name in ("harbour-report.txt", "lease.txt")] == [True, True]
    assert json.loads((deployment.out / "dataset" / "corpus.json").read_text())["format"] == FORMAT_VERSION
