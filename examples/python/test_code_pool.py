import json
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from redis import Redis, ResponseError, Sentinel

from code_pool import (
    POP_SCRIPT,
    CodePool,
    EmptyPoolError,
    RedisUnreachableError,
    StalePoolError,
    TypedCodeError,
    clean_code,
)
from conftest import wait_for

VECTORS = json.loads((Path(__file__).parents[2] / "tests/vectors/clients.json").read_bytes())


@pytest.fixture
def codes(site):
    return CodePool(site.redis, "shop", site.zone)


def test_the_script_is_the_one_that_pool_prints(site):
    assert site.pool("pop", "--script") == POP_SCRIPT


@pytest.mark.parametrize("vector", VECTORS["keys"], ids=lambda vector: vector["key"])
def test_keys_match_the_vectors(vector):
    codes = CodePool(None, vector["job"], vector["zone"], vector["grain"])
    assert codes.key_at(datetime.fromisoformat(vector["instant"])) == vector["key"]


@pytest.mark.parametrize("vector", VECTORS["typed"], ids=lambda vector: vector["typed"])
def test_typed_codes_match_the_vectors(vector):
    if "code" in vector:
        assert clean_code(vector["typed"]) == vector["code"]
        return
    with pytest.raises(TypedCodeError) as caught:
        clean_code(vector["typed"])
    assert (caught.value.fault, caught.value.position) == (vector["fault"], vector.get("position"))


def test_concurrent_pops_issue_each_code_once(site, codes):
    site.refill(400)
    loaded = {code.decode() for code in site.redis.lrange(codes.key_at(datetime.now(UTC)), 0, -1)}
    with ThreadPoolExecutor(8) as threads:
        issued = list(threads.map(lambda pop: pop(), [codes.pop, codes.pop_plain] * 200))
    assert len(set(issued)) == 400
    assert set(issued) == loaded


@pytest.mark.parametrize("pop", [CodePool.pop, CodePool.pop_plain])
def test_a_pool_is_empty_before_a_refill_and_after_its_last_code(site, codes, pop):
    with pytest.raises(EmptyPoolError):
        pop(codes)
    site.refill(1)
    pop(codes)
    with pytest.raises(EmptyPoolError):
        pop(codes)


@pytest.mark.parametrize(
    ("grain", "format_toml", "shape"),
    [
        ("hour", '"short"', r"\d{8,10}"),
        ("all", '{ name = "sale", pattern = "SALE-####" }', r"SALE-\w{4}"),
    ],
)
def test_hourly_and_undated_pools_are_found(site, grain, format_toml, shape):
    site.refill(5, format_toml)
    assert re.fullmatch(shape, CodePool(site.redis, "shop", site.zone, grain).pop())


def test_a_client_that_decodes_replies_works_too(site):
    site.refill(1)
    with Redis("127.0.0.1", site.master.port, decode_responses=True) as redis:
        code = CodePool(redis, "shop", site.zone).pop()
    assert clean_code(code) == code


def test_a_pop_survives_script_flush(site, codes):
    site.refill(2)
    first = codes.pop()
    site.redis.script_flush()
    assert codes.pop() != first


def test_another_error_is_neither_empty_nor_stale(site, codes):
    site.redis.set(f"pool:state:{{{codes.key_at(datetime.now(UTC))}}}", "not a hash")
    with pytest.raises(ResponseError, match="WRONGTYPE"):
        codes.pop()


def test_a_rollback_is_stale_until_a_refill_and_repeats_nothing(site, codes):
    site.refill(100)
    site.redis.save()
    before = {codes.pop() for _ in range(50)}
    site.master.kill()
    site.master.start()
    assert site.redis.llen(codes.key_at(datetime.now(UTC))) == 100, "the popped codes are back"
    with pytest.raises(StalePoolError):
        codes.pop()
    site.refill(100)
    after = {codes.pop() for _ in range(100)}
    assert len(before | after) == 150


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_pop_gives_up_or_waits_out_a_sentinel_failover(site, fault):
    replica, sentinel = site.add_sentinel()
    site.refill(100)
    redis = Sentinel([("127.0.0.1", sentinel.port)]).master_for("main", socket_timeout=1)
    patient = CodePool(redis, "shop", site.zone, max_wait=60)
    before = {patient.pop() for _ in range(50)}

    site.master.process.send_signal(fault)
    with pytest.raises(RedisUnreachableError):
        CodePool(site.redis, "shop", site.zone, max_wait=0.2).pop()
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(lambda: {patient.pop() for _ in range(100)})
        wait_for(lambda: replica.redis.info()["role"] == "master")
        site.url = f"redis://127.0.0.1:{replica.port}"
        site.refill(100)
    assert len(before | waiting.result()) == 150


def test_only_pop_watched_issues_where_the_id_is_hidden(site, codes):
    site.refill(1)
    state = f"pool:state:{{{codes.key_at(datetime.now(UTC))}}}"
    site.redis.hset(state, mapping={"identity": "none", "replid": "none"})
    site.redis.execute_command("ACL", "SETUSER", "default", "-info")
    with pytest.raises(StalePoolError):
        codes.pop()
    assert len(codes.pop_watched()) == 8
    with pytest.raises(EmptyPoolError):
        codes.pop_watched()
