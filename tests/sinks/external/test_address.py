import pytest

from webgloss.schemas.errors import WebglossError
from webgloss.sinks.external.address import Address


@pytest.mark.parametrize(
    ("typed", "shown", "user", "password"),
    [
        ("postgresql://db/web", "postgresql://db/web", None, None),
        ("postgresql:///web?host=/run/postgresql", "postgresql:///web", None, None),
        ("postgres://ann:p%40ss@db:5432/web?sslmode=require", "postgres://db:5432/web", "ann", "p@ss"),
        ("postgresql+psycopg2://ann:a/b@c#d?e%@db/web", "postgresql://db/web", "ann", "a/b@c#d?e%"),
        ("postgresql://ann@corp:secret@a:1,b:2/web", "postgresql://a:1,b:2/web", "ann@corp", "secret"),
        ("postgresql://ann@db/web?password=p@ss&sslmode=require", "postgresql://db/web", "ann", "p@ss"),
        ("HTTP://[::1]:7878/store?token=secret", "http://[::1]:7878/store", None, None),
        ("s3://key:a+b/c@bucket/web", "s3://bucket/web", "key", "a+b/c"),
        (" lake/2026 ", "lake/2026", None, None),
        ("file:///data/my%20lake", "/data/my lake", None, None),
    ],
)
def test_the_password_is_kept_apart(typed, shown, user, password):
    address = Address.parse(typed)
    assert (str(address), address.user, address.password) == (shown, user, password)
    assert not password or password not in address.url + repr(address) + address.quoting(f"no {password} here")


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "mysql://ann:secret@db/web",
        "postgresql:/ann:secret@db/web",
        "jdbc:postgresql://db/web?password=secret",
        "ann:secret@db/web",
        "host=db password=secret",
        "postgresql://ann:secret/web",
        "postgresql://ann:12/secret@db/web",
    ],
)
def test_a_mistyped_address_is_neither_a_folder_nor_repeated(typed):
    with pytest.raises(WebglossError) as error:
        Address.parse(typed)
    assert "secret" not in str(error.value)
