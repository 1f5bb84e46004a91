import importlib.metadata
import json

import jsonschema
import yaml

from tests.support import ROOT

EXAMPLES = ROOT / "configs" / "cluster"


def test_the_launcher_example_matches_the_ray_schema():
    schema = importlib.metadata.distribution("ray").locate_file("ray/autoscaler/ray-schema.json")
    jsonschema.validate(yaml.safe_load((EXAMPLES / "aws.yaml").read_text()), json.loads(schema.read_text()))


def test_the_kuberay_example_uses_the_pinned_ray_version():
    version = yaml.safe_load((EXAMPLES / "rayjob.yaml").read_text())["spec"]["rayClusterSpec"]["rayVersion"]
    assert f"\nray=={version}\n" in (ROOT / "constraints.txt").read_text()
