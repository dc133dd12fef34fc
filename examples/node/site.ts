// Private Redis servers and an archive for each test, filled by the binary in POOL_BIN.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "redis";

const POOL_BIN = process.env.POOL_BIN ?? assert.fail("set POOL_BIN to the pool binary");

// These are below the ports that the system hands out, which a connection could take before the
// server starts, or while it restarts.
let nextPort = 30_500;
const LAST_PORT = 30_999;

async function freePort(): Promise<number> {
  while (nextPort <= LAST_PORT) {
    const port = nextPort++;
    const probe = createServer().listen(port, "127.0.0.1");
    const isFree = await once(probe, "listening").then(
      () => true,
      () => false,
    );
    if (isFree) {
      await once(probe.close(), "close");
      return port;
    }
  }
  assert.fail("no port is free");
}

/** A redis-server, or a sentinel, which is killed when the test ends. */
async function startServer(t: TestContext, folder: string, settings: string) {
  const port = await freePort();
  const config = join(folder, `${port}.conf`);
  const isSentinel = settings.startsWith("sentinel");
  const storage = isSentinel ? "" : `save ""\ndbfilename ${port}.rdb\nrepl-diskless-sync-delay 0`;
  writeFileSync(config, `bind 127.0.0.1\nport ${port}\n${storage}\n${settings}\n`);
  let server: ChildProcess;
  let log = "";

  async function logs(text: string) {
    for (const deadline = Date.now() + 60_000; !log.includes(text); await sleep(20)) {
      assert.ok(server.exitCode === null && Date.now() < deadline, `no "${text}" in: ${log}`);
    }
  }

  async function start() {
    log = "";
    server = spawn("redis-server", isSentinel ? [config, "--sentinel"] : [config], { cwd: folder });
    server.stdout?.on("data", (chunk) => (log += chunk));
    await logs(isSentinel ? "+monitor" : "Ready to accept connections");
  }

  async function kill() {
    if (server.pid && server.kill("SIGKILL")) await once(server, "exit");
  }

  t.after(kill);
  await start();
  const freeze = () => server.kill("SIGSTOP");
  return { port, url: `redis://127.0.0.1:${port}`, logs, start, kill, freeze };
}

export async function openSite(t: TestContext) {
  const folder = mkdtempSync(join(tmpdir(), "code-pool-"));
  const master = await startServer(t, folder, "");
  // It is about noon there, so no test straddles midnight.
  const pastNoon = new Date().getUTCHours() - 12;
  const zone = `Etc/GMT${pastNoon < 0 ? "" : "+"}${pastNoon}`;
  // The client reports a killed server as an error event, then reconnects.
  const redis = createClient({ url: master.url }).on("error", () => undefined);

  async function crashAndRestart() {
    const reconnected = new Promise((resolve) => redis.once("ready", resolve));
    await master.kill();
    await master.start();
    await reconnected;
  }

  async function addSentinel() {
    const address = `127.0.0.1 ${master.port}`;
    const replica = await startServer(t, folder, `replicaof ${address}`);
    await replica.logs("Finished with success");
    const settings = `sentinel monitor main ${address} 1\nsentinel down-after-milliseconds main 2000`;
    const sentinel = await startServer(t, folder, settings);
    await sentinel.logs("+slave");
    return { replica, sentinel };
  }

  function pool(args: string[], url = master.url): string {
    const places = ["--redis", url, "--archive", join(folder, "archive")];
    const options = { encoding: "utf8", stdio: "pipe", timeout: 60_000 } as const;
    return execFileSync(POOL_BIN, [...args, ...places], options);
  }

  function refill(size: number, formatToml = '"verify"', url = master.url) {
    const job = join(folder, "shop.toml");
    writeFileSync(job, `format = ${formatToml}\ntimezone = "${zone}"\nahead = 0\n`);
    pool(["refill", "--job", job, "--size", String(size)], url);
  }

  t.after(() => {
    if (redis.isOpen) redis.destroy();
    rmSync(folder, { recursive: true, maxRetries: 3 });
  });
  await redis.connect();
  pool(["init", "--job", "verify"]);
  return { redis, master, zone, pool, refill, crashAndRestart, addSentinel };
}
