//! Other makers' servers and proxies, which `scripts/test --all` installs.

use super::{Process, Server, free_port, wait_for};
use std::process::{Command, Stdio};
use tempfile::TempDir;

const TOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/tools");

pub struct Program {
    pub port: u16,
    _process: Process,
    _folder: TempDir,
}

impl Program {
    /// The configuration goes into the file `config.yml`.
    fn start(port: u16, line: &str, config: &str, variables: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config.yml"), config).unwrap();
        let mut words = line.split(' ').map(|word| word.replace("TOOLS", TOOLS));
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .envs(variables.to_vec())
            .current_dir(&folder);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut process = Process(
            command
                .spawn()
                .unwrap_or_else(|cause| panic!("cannot start {line}: {cause}")),
        );
        wait_for(line, || {
            assert!(!process.has_ended(), "{line} has stopped");
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        Self {
            port,
            _process: process,
            _folder: folder,
        }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn twemproxy(servers: &[&Server], settings: &str) -> Self {
        let (port, stats_port) = (free_port(), free_port());
        let mut config = format!(
            "shop:\n  listen: 127.0.0.1:{port}\n  redis: true\n  hash: murmur\n  distribution: modula\n  {settings}\n  servers:\n"
        );
        for server in servers {
            config += &format!("    - 127.0.0.1:{}:1\n", server.port);
        }
        let line = format!("/usr/sbin/nutcracker -c config.yml -a 127.0.0.1 -s {stats_port}");
        Self::start(port, &line, &config, &[])
    }

    pub fn envoy(server: &Server) -> Self {
        let port = free_port();
        let config = include_str!("envoy.yml")
            .replace("OWN_PORT", &port.to_string())
            .replace("REDIS_PORT", &server.port.to_string());
        let line = "TOOLS/envoy/bin/envoy -c config.yml --concurrency 1 --disable-hot-restart";
        Self::start(port, line, &config, &[])
    }

    pub fn kvrocks() -> Self {
        let port = free_port();
        let config = format!("bind 127.0.0.1\nport {port}\ndir .\nworkers 2\n");
        Self::start(
            port,
            "TOOLS/kvrocks/bin/kvrocks -c config.yml",
            &config,
            &[],
        )
    }

    /// Its account is `shop`, with this key in Base64.
    pub fn azurite(key: &str) -> Self {
        let port = free_port();
        let line = format!(
            "TOOLS/azurite/node_modules/.bin/azurite-blob --blobHost 127.0.0.1 --blobPort {port} \
             --inMemoryPersistence --disableTelemetry --skipApiVersionCheck --silent"
        );
        Self::start(
            port,
            &line,
            "",
            &[("AZURITE_ACCOUNTS", &format!("shop:{key}"))],
        )
    }
}
