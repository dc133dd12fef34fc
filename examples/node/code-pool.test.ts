import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createSentinel } from "redis";
import {
  CodePool,
  EmptyPoolError,
  POP_SCRIPT,
  type Redis,
  RedisUnreachableError,
  StalePoolError,
  cleanCode,
} from "./code-pool.js";
import { openSite } from "./site.js";

const vectorsFile = new URL("../../tests/vectors/clients.json", import.meta.url);
const vectors = JSON.parse(readFileSync(vectorsFile, "utf8"));

type Site = Awaited<ReturnType<typeof openSite>>;

function testOnRedis(name: string, body: (site: Site, codes: CodePool) => Promise<void>) {
  test(name, { timeout: 120_000 }, async (t) => {
    const site = await openSite(t);
    await body(site, new CodePool(site.redis, "shop", site.zone));
  });
}

function atOnce(count: number, pop: (index: number) => Promise<string>) {
  return Promise.all(Array.from({ length: count }, (_, index) => pop(index)));
}

test("keys match the vectors", () => {
  for (const { job, zone, grain, instant, key } of vectors.keys) {
    assert.equal(new CodePool({} as Redis, job, zone, grain).keyAt(new Date(instant)), key);
  }
});

test("typed codes match the vectors", () => {
  for (const { typed, code, fault, position } of vectors.typed) {
    if (code) assert.equal(cleanCode(typed), code);
    else assert.throws(() => cleanCode(typed), { name: "TypedCodeError", fault, position }, typed);
  }
});

testOnRedis("the script is the one that pool prints", async (site) => {
  assert.equal(POP_SCRIPT, site.pool(["pop", "--script"]));
});

testOnRedis("concurrent pops issue each code once", async (site, codes) => {
  site.refill(400);
  const loaded = await site.redis.lRange(codes.keyAt(new Date()), 0, -1);
  const issued = new Set(await atOnce(400, (index) => (index % 2 ? codes.pop() : codes.popPlain())));
  assert.equal(issued.size, 400);
  assert.deepEqual(issued, new Set(loaded));
});

for (const pop of ["pop", "popPlain"] as const) {
  testOnRedis(`${pop} says empty before a refill and after the last code`, async (site, codes) => {
    await assert.rejects(codes[pop](), EmptyPoolError);
    site.refill(1);
    await codes[pop]();
    await assert.rejects(codes[pop](), EmptyPoolError);
  });
}

testOnRedis("an hourly pool is found", async (site) => {
  site.refill(5, '"short"');
  assert.match(await new CodePool(site.redis, "shop", site.zone, "hour").pop(), /^\d{8,10}$/);
});

testOnRedis("an undated pool is found", async (site) => {
  site.refill(5, '{ name = "sale", pattern = "SALE-####" }');
  assert.match(await new CodePool(site.redis, "shop", site.zone, "all").pop(), /^SALE-\w{4}$/);
});

testOnRedis("a pop survives SCRIPT FLUSH", async (site, codes) => {
  site.refill(2);
  const first = await codes.pop();
  await site.redis.scriptFlush();
  assert.notEqual(await codes.pop(), first);
});

testOnRedis("another error is neither empty nor stale", async (site, codes) => {
  await site.redis.set(`pool:state:{${codes.keyAt(new Date())}}`, "not a hash");
  await assert.rejects(codes.pop(), { name: "Error", message: /WRONGTYPE/ });
});

testOnRedis("a rollback is stale until a refill, and repeats nothing", async (site, codes) => {
  site.refill(100);
  await site.redis.sendCommand(["SAVE"]);
  const before = await atOnce(50, () => codes.pop());
  await site.crashAndRestart();
  assert.equal(await site.redis.lLen(codes.keyAt(new Date())), 100, "the popped codes are back");
  await assert.rejects(codes.pop(), StalePoolError);
  site.refill(100);
  const after = await atOnce(100, () => codes.pop());
  assert.equal(new Set([...before, ...after]).size, 150);
});

for (const fault of ["kill", "freeze"] as const) {
  testOnRedis(`a pop gives up or waits out a Sentinel failover: ${fault}`, async (site) => {
    const { replica, sentinel } = await site.addSentinel();
    site.refill(100);
    const sentinelRootNodes = [{ host: "127.0.0.1", port: sentinel.port }];
    // Without a timeout, node-redis would wait for a frozen master's answer before it moved on.
    const nodeClientOptions = { socket: { socketTimeout: 2000 }, pingInterval: 500 };
    const redis = createSentinel({ name: "main", sentinelRootNodes, nodeClientOptions });
    await redis.on("error", () => undefined).connect();
    try {
      const patient = new CodePool(redis, "shop", site.zone, "day", 60_000);
      const before = await atOnce(50, () => patient.pop());

      await site.master[fault]();
      const hasty = new CodePool(site.redis, "shop", site.zone, "day", 200);
      await assert.rejects(hasty.pop(), RedisUnreachableError);
      const waiting = atOnce(50, () => patient.pop());
      await replica.logs("MASTER MODE enabled");
      site.refill(500, '"verify"', replica.url);
      assert.equal(new Set([...before, ...(await waiting)]).size, 100);
    } finally {
      await redis.destroy();
    }
  });
}

testOnRedis("only popWatched issues where the id is hidden", async (site, codes) => {
  site.refill(1);
  const state = `pool:state:{${codes.keyAt(new Date())}}`;
  await site.redis.hSet(state, { identity: "none", replid: "none" });
  await site.redis.aclSetUser("default", "-info");
  await assert.rejects(codes.pop(), StalePoolError);
  assert.equal((await codes.popWatched()).length, 8);
  await assert.rejects(codes.popWatched(), EmptyPoolError);
});
