import pytest

from webgloss.taxonomy.languages import list_language


@pytest.mark.parametrize("label", ["Kubernetes", "Redis", "Terraform"])
def test_one_label_shows_no_language(label):
    assert list_language([label]) == ""
