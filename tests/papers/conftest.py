import pytest


@pytest.fixture(autouse=True)
def tiny_budget_and_no_records(monkeypatch, tmp_path):
    """The user's own records in data/records must not reach the tests."""
    monkeypatch.setenv("QUARTO_PROFILE", "tiny")
    monkeypatch.setattr("papers.records.RECORDS", tmp_path)
