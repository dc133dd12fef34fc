use super::wait_for;
use redis::{Connection, FromRedisValue, RedisResult};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;
use tempfile::TempDir;

/// MinIO refuses to serve on this port, even with its console off or moved.
const MINIO_CONSOLE_PORT: u16 = 13_333;

/// A port that stays ours while its server restarts: it is below the range that the OS hands out,
/// as is the cluster bus 10,000 above it, and other test runs see our lock on it.
pub fn free_port() -> u16 {
    static HELD: Mutex<Vec<File>> = Mutex::new(Vec::new());
    let folder = std::env::temp_dir().join(format!(
        "pool-test-ports-{}",
        rustix::process::getuid().as_raw()
    ));
    std::fs::create_dir_all(&folder).unwrap();
    let reserve = |port: &u16| {
        let lock = File::create(folder.join(port.to_string())).unwrap();
        let free = lock.try_lock().is_ok()
            && [*port, port + 10_000]
                .iter()
                .all(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok());
        free.then(|| HELD.lock().unwrap().push(lock)).is_some()
    };
    (12_000..20_000)
        .filter(|port| *port != MINIO_CONSOLE_PORT)
        .find(reserve)
        .expect("a free port")
}

/// A child that is killed when dropped.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// As Ctrl-Z does. It returns once the process has stopped, or ended.
    pub fn pause(&self) {
        self.signal(Signal::STOP);
        let until = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&self.0)), until).unwrap();
    }

    pub fn resume(&self) {
        self.signal(Signal::CONT);
    }

    pub fn kill(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        wait_for("the process to end", || self.has_ended());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Imitations of what managed servers do not allow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavour {
    Usual,
    /// `MULTI` is refused, and the commands after it are run one by one.
    NoTransactions,
    /// `INFO` shows no replication id.
    HiddenId,
}

thread_local! {
    /// That of the servers which this test starts, alone or in groups.
    pub static FLAVOUR: std::cell::Cell<Flavour> = const { std::cell::Cell::new(Flavour::Usual) };
}

pub struct Server {
    pub port: u16,
    pub process: Process,
    pub folder: TempDir,
    command: Command,
}

impl Server {
    pub fn start() -> Self {
        Self::with("")
    }

    /// `POOL_TEST_SERVER` names another build of Redis, or Valkey.
    pub fn program() -> String {
        std::env::var("POOL_TEST_SERVER").unwrap_or("redis-server".into())
    }

    pub fn with(config: &str) -> Self {
        let config = format!("save \"\"\nrepl-diskless-sync-delay 0\n{config}");
        match FLAVOUR.get() {
            Flavour::Usual => Self::of(&Self::program(), &config, &[]),
            Flavour::NoTransactions => {
                let config = format!("{config}\nuser default on nopass ~* &* +@all -multi");
                Self::of(&Self::program(), &config, &[])
            }
            Flavour::HiddenId => Self::patched("master_replid:%s", "master_hidden:%s", &config),
        }
    }

    /// An imitation of a server such as Garnet, whose replication id is 40 zeros: `INFO` has the
    /// labels of the current id and the unused previous id swapped.
    pub fn with_zero_replication_id() -> Self {
        let labels = "master_replid:%s\r\nmaster_replid2:%s";
        Self::patched(labels, "master_replid2:%s\r\nmaster_replid:%s", "save \"\"")
    }

    /// A copy of Redis in which a text has been replaced by one as long.
    pub fn patched(old: &str, new: &str, config: &str) -> Self {
        let path = std::env::var_os("PATH").unwrap();
        let program = std::env::split_paths(&path)
            .map(|folder| folder.join(Self::program()))
            .find(|program| program.is_file())
            .expect("redis-server on the PATH");
        let mut bytes = std::fs::read(&program).unwrap();
        let labels = old.as_bytes();
        let at = bytes
            .windows(labels.len())
            .position(|window| window == labels)
            .unwrap();
        bytes[at..at + labels.len()].copy_from_slice(new.as_bytes());

        let folder = tempfile::tempdir().unwrap();
        let (draft, copy) = (
            folder.path().join("draft"),
            folder.path().join("redis-server"),
        );
        std::fs::write(&draft, bytes).unwrap();
        // Another thread's child may hold open what this process wrote, and then it can't be run.
        assert!(
            Command::new("install")
                .arg(&draft)
                .arg(&copy)
                .status()
                .unwrap()
                .success()
        );
        let mut command = Command::new(copy);
        command.env("LD_LIBRARY_PATH", program.with_file_name("../lib"));
        Self::launch(command, folder, config, &[])
    }

    pub fn of(program: &str, config: &str, args: &[&str]) -> Self {
        Self::launch(
            Command::new(program),
            tempfile::tempdir().unwrap(),
            config,
            args,
        )
    }

    fn launch(mut command: Command, folder: TempDir, config: &str, args: &[&str]) -> Self {
        let port = free_port();
        std::fs::write(
            folder.path().join("redis.conf"),
            format!("bind 127.0.0.1\nport {port}\nlogfile log\n{config}\n"),
        )
        .unwrap();
        command
            .arg(folder.path().join("redis.conf"))
            .args(args)
            .current_dir(&folder)
            .stdin(Stdio::null());
        let process = Process(
            command
                .spawn()
                .unwrap_or_else(|cause| panic!("cannot start {command:?}: {cause}")),
        );
        let mut server = Self {
            port,
            process,
            folder,
            command,
        };
        server.wait_until_up();
        server
    }

    fn wait_until_up(&mut self) {
        wait_for("Redis to start", || {
            let log =
                || std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            assert!(
                self.process.0.try_wait().unwrap().is_none(),
                "Redis stopped: {}",
                log()
            );
            self.try_run::<()>("PING")
                .map_or_else(|error| error.code() == Some("NOAUTH"), |()| true)
        });
    }

    pub fn start_again(&mut self) {
        self.process = Process(self.command.spawn().unwrap());
        self.wait_until_up();
    }

    /// `kill -9`, then a start from whatever is on disk.
    pub fn crash(&mut self) {
        self.process.kill();
        self.start_again();
    }

    /// `kill -9`, then a start with no data.
    pub fn crash_empty(&mut self) {
        self.process.kill();
        std::fs::remove_file(self.folder.path().join("dump.rdb")).ok();
        self.start_again();
    }

    /// Gives it a new replication id, as a failover does, and keeps its data.
    pub fn fail_over(&self) {
        let mut commands = redis::pipe();
        commands.cmd("REPLICAOF").arg(("127.0.0.1", free_port()));
        commands.cmd("REPLICAOF").arg(("NO", "ONE"));
        let before = self.info("master_replid");
        commands.exec(&mut self.connect()).unwrap();
        assert_ne!(self.info("master_replid"), before);
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn connect_to(port: u16) -> RedisResult<Connection> {
        let timeout = Duration::from_secs(20);
        let connection =
            redis::Client::open(("127.0.0.1", port))?.get_connection_with_timeout(timeout)?;
        connection
            .set_read_timeout(Some(timeout))
            .map(|()| connection)
    }

    pub fn connect(&self) -> Connection {
        Self::connect_to(self.port).unwrap()
    }

    /// Words are split at spaces, and `''` is the empty one.
    pub fn try_run<T: FromRedisValue>(&self, line: &str) -> RedisResult<T> {
        let words: Vec<&str> = line
            .split(' ')
            .map(|word| if word == "''" { "" } else { word })
            .collect();
        redis::Cmd::new()
            .arg(words)
            .query(&mut Self::connect_to(self.port)?)
    }

    #[track_caller]
    pub fn get<T: FromRedisValue>(&self, line: &str) -> T {
        self.try_run(line)
            .unwrap_or_else(|error| panic!("{line}: {error}"))
    }

    #[track_caller]
    pub fn run(&self, line: &str) {
        self.get(line)
    }

    pub fn info(&self, field: &str) -> String {
        let info: String = self.try_run("INFO").unwrap_or_default();
        info.lines()
            .find_map(|line| line.strip_prefix(&format!("{field}:")))
            .unwrap_or_default()
            .to_owned()
    }

    pub fn calls_of(&self, command: &str) -> u64 {
        let stats: String = self.get("INFO commandstats");
        let rest = stats.split(&format!("cmdstat_{command}:calls=")).nth(1);
        rest.map_or(0, |rest| rest.split(',').next().unwrap().parse().unwrap())
    }

    pub fn is_master(&self) -> bool {
        self.info("role") == "master"
    }

    pub fn wait_for_sync(&self) {
        wait_for("a replica to sync", || {
            self.info("master_link_status") == "up"
        });
    }

    /// A replica's link is up for as much as a second before its master sends it any write.
    pub fn catch_up_with(&self, master: &Server) {
        let offset = |server: &Server| server.info("master_repl_offset").parse::<u64>().ok();
        let goal = offset(master);
        wait_for("a replica to catch up", || offset(self) >= goal);
    }

    pub fn follow(&self, master: &Server) {
        self.run("CONFIG SET masterauth ''");
        self.run(&format!("REPLICAOF 127.0.0.1 {}", master.port));
        self.wait_for_sync();
    }

    /// Stops a replica from hearing its master, by making it log in wrongly.
    pub fn cut_off(&self) {
        self.run("CONFIG SET masterauth wrong");
        self.run("CLIENT KILL TYPE master");
    }
}
