// A private redis-server and archive for each test, filled by the binary in POOL_BIN.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { createClient } from "redis";

const POOL_BIN = process.env.POOL_BIN ?? assert.fail("set POOL_BIN to the pool binary");

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export async function openSite(t: TestContext) {
  const folder = mkdtempSync(join(tmpdir(), "code-pool-"));
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  // It is about noon there, so no test straddles midnight.
  const pastNoon = new Date().getUTCHours() - 12;
  const zone = `Etc/GMT${pastNoon < 0 ? "" : "+"}${pastNoon}`;
  // The client reports a killed server as an error event, then reconnects.
  const redis = createClient({ url }).on("error", () => undefined);
  let server: ChildProcess;

  function start(): Promise<void> {
    const flags = ["--bind", "127.0.0.1", "--port", String(port), "--save", ""];
    server = spawn("redis-server", flags, { cwd: folder });
    return new Promise((resolve, reject) => {
      let log = "";
      server.on("error", reject).on("exit", () => reject(new Error(`Redis stopped: ${log}`)));
      server.stdout?.on("data", (chunk) => {
        log += chunk;
        if (log.includes("Ready to accept connections")) resolve();
      });
    });
  }

  async function kill() {
    if (server.pid && server.kill("SIGKILL")) await once(server, "exit");
  }

  async function crashAndRestart() {
    const reconnected = new Promise((resolve) => redis.once("ready", resolve));
    await kill();
    await start();
    await reconnected;
  }

  function pool(...args: string[]): string {
    const places = ["--redis", url, "--archive", join(folder, "archive")];
    const options = { encoding: "utf8", stdio: "pipe", timeout: 60_000 } as const;
    return execFileSync(POOL_BIN, [...args, ...places], options);
  }

  function refill(size: number, formatToml = '"verify"') {
    const job = join(folder, "shop.toml");
    writeFileSync(job, `format = ${formatToml}\ntimezone = "${zone}"\nahead = 0\n`);
    pool("refill", "--job", job, "--size", String(size));
  }

  t.after(async () => {
    if (redis.isOpen) redis.destroy();
    await kill();
    rmSync(folder, { recursive: true });
  });
  await start();
  await redis.connect();
  pool("init", "--job", "verify");
  return { redis, zone, pool, refill, crashAndRestart };
}
