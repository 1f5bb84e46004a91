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
from corpus.serve.broker.folders import Folders
from corpus.serve.broker.handling import MOST_ATTEMPTS, Message
from corpus.store.schema import FORMAT_VERSION
from tests.mixed import mixed_documents
from tests.support import ENGLISH, RELEASE_0_1, STRUCTURE, Sheet, corpus, running, wait_for

TLS = """listeners.ssl.1 = 127.0.0.1:{port}
ssl_options.certfile = {home}/cert.pem
ssl_options.keyfile = {home}/key.pem
"""
# A stage that takes as long as a file is there.
WAITING = """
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
    with closing(Rabbit(home, TLS.format(port=port, home=home))) as own:
        own.secure_url, own.certificate = f"amqps://127.0.0.1:{port}", str(home / "cert.pem")
        yield own


class Office:
    """Folders and queues of one test's own."""

    def __init__(self, rabbit, home):
        self.url, self.queue, self.home, self.inputs, self.out = (
            rabbit.url,
            uuid.uuid4().hex,
            home,
            home / "in",
            home / "out",
        )
        self.inputs.mkdir()
        (home / "waiting.py").write_text(WAITING % (home, home))
        self.waiting = f'--set=stages=["{home}/waiting.py:Waiting"]'

    def worker(self, *options, url=None, **more):
        places = [self.inputs, "-o", self.out, "--broker", url or self.url, "--queue", self.queue]
        return running("worker", *places, "--sequential", *options, until="Waiting for requests", **more)

    def send(self, *within, **options):
        return api.send(self.inputs, *within, broker=self.url, queue=self.queue, timeout=90, **options)

    def publish(self, body, **properties):
        with pika.BlockingConnection(pika.URLParameters(self.url)) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            channel.queue_declare(self.queue, durable=True)
            channel.queue_declare(f"{self.queue}.mine", durable=True)
            channel.basic_publish("", self.queue, body, pika.BasicProperties(**properties))

    def taken(self, ending):
        """The properties and the body of the next message of a queue, if there is one."""
        with pika.BlockingConnection(pika.URLParameters(self.url)) as connection:
            delivery, *message = connection.channel().basic_get(self.queue + ending, auto_ack=True)
        return delivery and message

    def results(self):
        return sorted(str(path.relative_to(self.out)) for path in self.out.rglob("*") if path.is_file())


@pytest.fixture
def office(rabbit, tmp_path):
    return Office(rabbit, tmp_path)


def test_a_folder_is_sent_and_each_file_has_its_reply_and_its_result(office):
    for name, data in mixed_documents().items():
        (office.inputs / name).parent.mkdir(parents=True, exist_ok=True)
        (office.inputs / name).write_bytes(data)
    with office.worker("--set", "language=es") as worker:
        done = corpus(
            "send", office.inputs, "--broker", office.url, "--queue", office.queue, "--stages", "read", expect=3
        )
        replies = [json.loads(line) for line in done.stdout.splitlines()]
        assert "7 documents: 6 ok, 1 failed" in done.stderr
        for reply in replies:
            root = etree.parse(office.out / reply["result"]).getroot()
            assert (root.get("source"), root.get("status")) == (reply["file"], reply["status"])
        (reply,) = office.send("developer.txt", template="deed-es", format="csv", table="forms")
        assert "seller.name" in (office.out / reply.result).read_text()
        for _ in range(2):
            (part,) = office.send("developer.txt", preset="legal", format="dataset")
        (document,) = api.open(office.out / "dataset")
        assert (document.source, sum(own.review for own in document.fields)) == (
            str(office.inputs / part.file),
            part.review,
        )
        assert PASSWORD not in worker.output()
    assert office.results() == sorted(
        [reply.result, part.result, "dataset/corpus.json", *(own["result"] for own in replies)]
    )
    assert worker.returncode == 0


def test_a_message_that_cannot_be_done_is_buried_with_its_reason(office):
    (office.inputs / "a.txt").write_text(ENGLISH)
    (office.inputs / "folder").mkdir()
    (office.inputs / "folder" / "a.txt").write_text(ENGLISH)
    (office.home / "secret.txt").write_text(ENGLISH)
    (office.inputs / "link.txt").symlink_to(office.home / "secret.txt")
    folders, replies = Folders(office.inputs, office.out), f"{office.queue}.mine"
    (office.out / "folder").symlink_to(office.home)
    poison = b'{"file": "a.txt"}'
    folders.note(Message("read", poison, "7", replies, True).key, "read").write_bytes(b"." * MOST_ATTEMPTS)
    reasons = {
        b"\xff not JSON": "malformed: the body: Invalid JSON",
        b'{"file": "a.txt", "fromat": "json"}': "malformed: fromat",
        b'{"file": "../secret.txt"}': "refused: '../secret.txt' is not a file within",
        b'{"file": "link.txt"}': "refused: 'link.txt' leads out of the folder IN",
        b'{"file": "folder/a.txt"}': "refused: 'folder/a.txt.xml' leads out of the folder OUT",
        b'{"file": "a.txt", "preset": "/etc/corpus.toml"}': "refused: There is no preset",
        b'{"file": "%s"}' % (b"a" * 254): "refused: Its result cannot have its name",
        poison: "poison: It was begun 10 times",
    }
    with office.worker(*STRUCTURE):
        for body, reason in reasons.items():
            office.publish(body, correlation_id="7", reply_to=replies)
            properties, buried = wait_for(lambda: office.taken(".dead"))
            assert (buried, properties.headers["reason"][: len(reason)]) == (body, reason)
            properties, reply = wait_for(lambda: office.taken(".mine"))
            assert (properties.correlation_id, json.loads(reply)["status"]) == ("7", "rejected")
        office.publish(b'{"file": "missing.pdf"}', reply_to="no such queue")
        properties, reply = wait_for(lambda: office.taken(".dead"))
        assert (properties.headers["reason"][:13], json.loads(reply)["error"]["kind"]) == ("undeliverable", "vanished")
    assert not (office.home / "a.txt.xml").exists()


def test_a_long_job_keeps_its_heartbeat_and_is_finished_after_sigterm(office):
    (office.inputs / "a.txt").write_text(ENGLISH)
    (hold := office.home / "a.txt.hold").touch()
    with office.worker(*STRUCTURE, office.waiting, url=f"{office.url}?heartbeat=2") as worker:
        office.publish(b'{"file": "a.txt"}', reply_to=f"{office.queue}.mine")
        wait_for((office.home / "begun").exists)
        worker.terminate()
        time.sleep(7)
        hold.unlink()
        assert worker.wait(60) == 0
        assert "No connection" not in worker.output()
    assert json.loads(office.taken(".mine")[1])["result"] == "a.txt.xml"
    assert not office.taken(".mine") and not office.taken("")


def test_a_killed_worker_and_a_killed_broker_lose_and_double_nothing(office, rabbit):
    names = [f"{number:02}.txt" for number in range(30)]
    for name in names:
        (office.inputs / name).write_text(f"{ENGLISH} {name}")
    (hold := office.home / "10.txt.hold").touch()
    with ThreadPoolExecutor() as threads:
        with office.worker(*STRUCTURE, office.waiting) as first:
            replies = threads.submit(office.send)
            wait_for((office.home / "begun").exists)
            first.kill()
        (office.home / "begun").unlink()
        with office.worker(*STRUCTURE, office.waiting):
            wait_for((office.home / "begun").exists)
            rabbit.kill()
            hold.unlink()
            rabbit.start()
            assert [(reply.file, reply.status) for reply in replies.result()] == [(name, "ok") for name in names]
    assert [name for name in office.results() if not name.startswith(".")] == [f"{name}.xml" for name in names]


def test_stages_on_queues_of_their_own_give_the_same_result(office):
    pypdfium2.PdfDocument(Sheet().text(50, 200, ENGLISH).pdf())[0].render(3).to_pil().save(
        office.inputs / "scan.pdf", dpi=(216, 216)
    )
    (office.inputs / "text.pdf").write_bytes(mixed_documents()["ferries <b>.pdf"])
    english = ["--set", "language=en"]
    with ThreadPoolExecutor() as threads, office.worker(*english, "--stage", "read"):
        replies = threads.submit(office.send, format="json")
        with office.worker(*english, "--stage", "annotate"):
            wait_for((office.out / "text.pdf.json").exists)
            assert not (office.out / "scan.pdf.json").exists()
            with office.worker(*english, "--stage", "ocr"):
                assert [reply.status for reply in replies.result()] == ["ok", "ok"]
    assert office.results() == ["scan.pdf.json", "text.pdf.json"]
    for name in ("scan.pdf", "text.pdf"):
        whole = api.process((office.inputs / name).read_bytes(), name=name, settings={"language": "en"})
        assert (office.out / f"{name}.json").read_bytes() == whole.export("json")


def test_tls_and_credentials_come_from_the_environment_and_are_never_shown(office, rabbit):
    given = {"USER": "clerk", "PASSWORD": PASSWORD, "VHOST": "office", "CA": rabbit.certificate}
    environment = os.environ | {f"CORPUS_BROKER_{name}": value for name, value in given.items()}
    (office.inputs / "a.txt").write_text(ENGLISH)
    with office.worker(*STRUCTURE, url=rabbit.secure_url, env=environment):
        assert office.send()[0].status == "ok"
    for url, message in (
        (rabbit.secure_url.replace("//", "//clerk:wrong-secret@"), "is not trusted"),
        (rabbit.url.replace(PASSWORD, "wrong-secret"), "refuses this user"),
        (rabbit.url.replace("/office", "/elsewhere"), "refuses this user"),
        ("amqp://clerk:wrong-secret/@[", "is not like"),
        (f"amqp://clerk:wrong-secret@127.0.0.1:{free_port()}", "Cannot reach"),
    ):
        with pytest.raises((api.UsageError, api.RunError), match=message) as raised:
            api.send(office.inputs, broker=url)
        assert "wrong-secret" not in str(raised.value)


def test_the_folders_of_an_earlier_release_are_taken_over(office):
    shutil.copytree(RELEASE_0_1 / "queue-out", office.out)
    shutil.copy(RELEASE_0_1 / "documents" / "lease.txt", office.inputs)
    with office.worker():
        with pika.BlockingConnection(pika.URLParameters(office.url)) as connection:  # Its row is in OUT/.corpus.
            body, properties = b'{"file": "lease.txt", "format": "dataset"}', pika.BasicProperties(correlation_id="2")
            connection.channel().basic_publish("", f"{office.queue}.annotate", body, properties)
        wait_for(lambda: not list(office.out.glob(".corpus/*.row")))
        (reply,) = office.send(preset="structure", format="text")
    assert (RELEASE_0_1 / "queue-out" / reply.result).exists()
    dataset = api.open(office.out / "dataset")
    assert [bool(dataset[name].tokens) for name in ("harbour-report.txt", "lease.txt")] == [True, True]
    assert json.loads((office.out / "dataset" / "corpus.json").read_text())["format"] == FORMAT_VERSION
