"""No password reaches a message."""

import re
import socket
import traceback
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.cli.passwords import without_stray_passwords
from scenery_build.errors import StoreError
from scenery_build.store import open_store
from scenery_build.store.address import server_address
from tests.support.cli import run


@pytest.mark.parametrize(
    ("address", "public_url", "password"),
    [
        ("postgresql://me:s%40c@db:5432/w", "postgresql://me@db:5432/w", "s@c"),
        ("Postgres://me:a@b/c#d:e?f@db/w", "postgresql://me@db/w", "a@b/c#d:e?f"),
        ("postgresql+psycopg://db/w?password=a@b&c&sslmode=require", "postgresql://db/w?sslmode=require", "a@b&c"),
        ("postgresql:///w?user=me@corp&Password=x&sslpassword=y", "postgresql:///w?user=me@corp", "x"),
        ("postgresql://[::1]:5432,b:5433/w", "postgresql://[::1]:5432,b:5433/w", None),
    ],
)
def test_passwords_are_parted_from_the_url(address, public_url, password):
    server = server_address(address)
    assert (server.url, server.secrets.get("password")) == (public_url, password)


@given(
    st.lists(st.sampled_from([*"@:/?#&=%[], a1", "?a=", "&a="]), max_size=6).map("".join),
    st.sampled_from(["me:{}@db/w", "me:{}@db/w?port=1", "db/w?port=1&password={}"]),
)
def test_a_password_pasted_unescaped_is_never_shown(middle, form):
    server = server_address("postgresql://" + form.format(f"HEAD{middle}TAIL"))
    assert server.secrets == {"password": unquote(f"HEAD{middle}TAIL")}
    assert not re.search("HEAD|TAIL", f"{server!r} {server.url}")


@pytest.mark.parametrize(
    "address",
    ["mysql://me:SECRET@db/w", "postgresql:/me:SECRET@db/w", "host=db password=SECRET", "postgres://me:SECRET/w"],
)
def test_a_mistyped_url_is_neither_shown_nor_taken_for_a_file(address):
    with pytest.raises(StoreError, match="neither a file's path nor a URL") as caught:
        server_address(address)
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize("form", ["postgres:{secret}@{place}", "postgres@{place}?password={secret}"])
def test_refusals_hide_the_password(form, postgis_server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for port, reason in ((deaf.getsockname()[1], "refused"), (postgis_server.port, "authentication failed")):
            address = "postgresql://" + form.format(secret="SECRET%zz", place=f"127.0.0.1:{port}/postgres")
            with pytest.raises(StoreError, match=reason) as caught:
                open_store(address)
            told = (
                "".join(traceback.format_exception(caught.value))
                + run("-v", "--db", address, "status", status=1).output
            )
            assert "SECRET%" not in told


def test_an_open_store_shows_no_password_but_can_be_reopened(postgis_url, postgis_server):
    with open_store(postgis_url, create=True) as store, open_store(store.address) as again:
        shown = f"{store} {again!r} " + run("--db", postgis_url, "status", "--json").output
    assert "postgresql://postgres@127.0.0.1" in shown
    assert postgis_server.password not in shown


@pytest.mark.parametrize(
    "arguments",
    [
        "status postgresql://u:s3cret@127.0.0.1/db",
        "postgresql://u:a@s3cret/b@127.0.0.1/db status",
        "status --db postgresql://u:s3cret@127.0.0.1/db",
        "--config postgres://u:s3cret@127.0.0.1/db status",
        "ingest osm postgresql://u:s3cret@127.0.0.1/db",
        "verify postgresql://u@127.0.0.1/db?password=s3cret",
        "tile --jobs postgresql+psycopg://u:s3cret@127.0.0.1/db",
        "status host=127.0.0.1 password=s3cret",
    ],
)
def test_a_password_in_the_wrong_place_is_never_echoed(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*arguments.split(), status=None)
    assert result.exit_code and "Error" in result.output and "s3cret" not in result.output


def test_a_credit_with_a_link_and_an_address_is_not_taken_for_a_login():
    arguments = ["ingest", "dem", "--credit", "© Survey, https://example.org, contact: maps@example.org"]
    assert without_stray_passwords(arguments, ["ingest"]) == arguments
