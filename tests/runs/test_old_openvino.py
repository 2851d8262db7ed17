import pytest

from hemicycle.errors import ModelRefused
from hemicycle.models import hub


def test_an_openvino_that_cannot_read_sface_refuses_it_so_that_runs_fall_back(monkeypatch, tmp_path):
    monkeypatch.setattr(hub, "version", lambda name: "2025.4.1")
    with pytest.raises(ModelRefused, match="too old"):
        hub.FACE.fetch(tmp_path)
