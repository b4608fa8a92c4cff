import pytest

from tests.compatibility.versions import RELEASES


@pytest.fixture(params=RELEASES)
def release(request):
    """The name of each recorded release."""
    return request.param
