import hashlib
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from hemicycle.errors import ModelRefused
from hemicycle.models.hub import Pin


def test_a_refused_model_can_be_asked_for_again(tmp_path, monkeypatch):
    (model := tmp_path / "model.onnx").write_bytes(b"weights")
    pin = Pin("toy", "nobody/toy", model.name, "main", hashlib.sha256(b"weights").hexdigest())
    refusal = OSError()
    refusal.response = SimpleNamespace(status_code=403)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", Mock(side_effect=[refusal, str(model)]))
    with pytest.raises(ModelRefused, match="HTTP 403"):
        pin.fetch()
    assert pin.fetch().location.read() == b"weights"
