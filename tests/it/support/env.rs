use super::{Process, Server, example, free_port, wait_for};
use arrow::array::AsArray;
use codepool::internal::Clock;
use codepool::{Client, Job};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::Value;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use tempfile::TempDir;

/// A scratch folder with the job `shop` of 1,000 verify codes, an archive, and a Redis of its own.
pub struct TestEnv {
    pub redis: Server,
    pub folder: TempDir,
    /// One where it is around noon, so that no test meets midnight.
    pub zone: String,
    pub variables: Vec<(&'static str, String)>,
    program: PathBuf,
    started: SystemTime,
}

pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            code,
            "{}{}",
            self.out.chars().take(2000).collect::<String>(),
            self.err
        );
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.err.contains(text) || self.out.contains(text),
            "no {text:?} in: {}{}",
            self.out,
            self.err
        );
        self
    }

    pub fn lines(&self) -> Vec<String> {
        self.out.lines().map(str::to_owned).collect()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).expect(line);
        self.out.lines().map(parse).collect()
    }

    /// The first pool of a JSON report.
    pub fn pool(&self) -> Value {
        self.json()["pools"][0].clone()
    }
}

impl TestEnv {
    pub fn new() -> Self {
        Self::on(Server::start())
    }

    pub fn on(redis: Server) -> Self {
        let started = Clock::system().time();
        let hour = (started.duration_since(UNIX_EPOCH).unwrap().as_secs() / 3600 % 24) as i64;
        let (folder, zone) = (
            tempfile::tempdir().unwrap(),
            format!("Etc/GMT{:+}", hour - 12),
        );
        let nowhere = format!("127.0.0.1:{}", free_port());
        let variables = vec![
            ("POOL_JOB", "shop.toml".into()),
            ("POOL_ARCHIVE", "codes".into()),
            ("POOL_REDIS_URL", redis.url()),
            // So that a command with no Redis named never reaches the real default port.
            ("POOL_DEFAULT_REDIS_URL", format!("redis://{nowhere}")),
            // Nor does one with no credentials ask this machine's metadata service for some.
            ("AWS_METADATA_ENDPOINT", format!("http://{nowhere}")),
            ("IDENTITY_ENDPOINT", format!("http://{nowhere}")),
            ("GCE_METADATA_HOST", nowhere.clone()),
            ("GCE_METADATA_IP", nowhere),
            ("TZ", zone.clone()),
        ];
        let env = Self {
            redis,
            folder,
            zone,
            variables,
            program: env!("CARGO_BIN_EXE_pool").into(),
            started,
        };
        env.job("shop", "size = 1000");
        env.ok("init");
        env
    }

    /// A shop whose pool of today is full.
    pub fn stocked() -> Self {
        let env = Self::new();
        env.ok("refill");
        env
    }

    pub fn set(&mut self, name: &'static str, value: &str) {
        self.variables.push((name, value.to_owned()));
    }

    /// Commands started from now on have a clock that is this far ahead, and follow later calls.
    pub fn set_clock_ahead(&mut self, by: Duration) {
        self.program = example("pool_with_clock");
        self.write("clock.new", by.as_secs().to_string());
        fs::rename(self.path("clock.new"), self.path("clock")).unwrap();
    }

    pub fn unset(&mut self, name: &str) {
        self.variables.retain(|(known, _)| *known != name);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn job(&self, name: &str, keys: &str) {
        self.write(
            &format!("{name}.toml"),
            format!("timezone = \"{}\"\nahead = 0\n{keys}\n", self.zone),
        );
    }

    /// A job of an undated pattern over digits.
    pub fn digits(&self, name: &str, pattern: &str, keys: &str) {
        self.job(
            name,
            &format!(
                "{keys}\n[format]\nname = \"{name}\"\npattern = \"{pattern}\"\nalphabet = \"0123456789\""
            ),
        );
    }

    pub fn load_job(&self, name: &str) -> Job {
        Job::load(self.path(&format!("{name}.toml"))).unwrap()
    }

    pub fn client(&self) -> Client {
        let url = &self
            .variables
            .iter()
            .rfind(|(name, _)| *name == "POOL_REDIS_URL")
            .unwrap()
            .1;
        Client::new(self.load_job("shop"), url).unwrap()
    }

    pub fn day(&self, from_today: i64) -> String {
        let time = self.started - Duration::from_secs(86_400 * 400)
            + Duration::from_secs(86_400 * (400 + from_today) as u64);
        Job::load("verify")
            .unwrap()
            .with_timezone(&self.zone)
            .unwrap()
            .key_at(time)
            .replace("pool:verify:", "")
    }

    pub fn key(&self) -> String {
        format!("pool:shop:{}", self.day(0))
    }

    pub fn state_key(&self) -> String {
        format!("pool:state:{{{}}}", self.key())
    }

    pub fn list(&self) -> Vec<String> {
        self.redis.get(&format!("LRANGE {} 0 -1", self.key()))
    }

    pub fn length(&self) -> u64 {
        self.redis.get(&format!("LLEN {}", self.key()))
    }

    pub fn batch(&self, number: u32) -> PathBuf {
        self.path(&format!(
            "codes/verify/{}/batch-{number:06}.parquet",
            self.day(0)
        ))
    }

    /// Every code in `codes/**/*.parquet`, in order.
    pub fn archived(&self) -> Vec<String> {
        let batches = files_under(&self.path("codes"))
            .into_iter()
            .filter(|path| path.extension().is_some_and(|ending| ending == "parquet"));
        batches
            .flat_map(|path| codes_in(fs::read(path).unwrap().into(), "code"))
            .collect()
    }

    pub fn archived_sorted(&self) -> Vec<String> {
        let mut codes = self.archived();
        codes.sort();
        codes
    }

    pub fn copy(&self, from: &str, to: &str) {
        fs::remove_dir_all(self.path(to)).ok();
        assert!(
            Command::new("cp")
                .args(["-Rp", from, to])
                .current_dir(&self.folder)
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(line.split(' '))
            .env_clear()
            .env("HOME", self.folder.path())
            .envs(self.variables.clone());
        command.current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    pub fn output(command: &mut Command) -> Output {
        let done = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Output {
            code: done.status.code().unwrap_or(-1),
            out: text(&done.stdout),
            err: text(&done.stderr),
        }
    }

    pub fn run(&self, line: &str) -> Output {
        Self::output(&mut self.command(line))
    }

    /// Runs `pool` from a shell that has first run `limit`, such as a `ulimit`.
    pub fn run_limited(&self, limit: &str, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("{limit} && exec \"$0\" {line}")])
            .arg(&self.program)
            .envs(self.variables.clone())
            .current_dir(&self.folder);
        Self::output(&mut shell)
    }

    /// Runs `pool` where a write fails once its file has this many blocks.
    pub fn run_on_full_disk(&self, blocks: u32, line: &str) -> Output {
        self.run_limited(&format!("trap '' XFSZ; ulimit -f {blocks}"), line)
    }

    pub fn feed(&self, line: &str, input: impl AsRef<[u8]>) -> Output {
        self.write("input", input);
        Self::output(
            self.command(line)
                .stdin(File::open(self.path("input")).unwrap()),
        )
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Output {
        self.run(line).exits(0)
    }

    /// Its output is appended to the file `log`.
    pub fn spawn(&self, line: &str) -> Process {
        let log = || {
            File::options()
                .append(true)
                .create(true)
                .open(self.path("log"))
                .unwrap()
        };
        Process(
            self.command(line)
                .stdout(log())
                .stderr(log())
                .spawn()
                .unwrap(),
        )
    }

    /// Starts a command and waits until it asks its question, or ends without one.
    pub fn until_asked(&self, line: &str) -> Question {
        let log = File::create(self.path("question")).unwrap();
        let mut command = self.command(line);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log);
        let mut process = Process(command.spawn().unwrap());
        wait_for("a question", || {
            self.read("question").contains("[y/N]") || process.has_ended()
        });
        Question {
            process,
            log: self.path("question"),
        }
    }

    #[track_caller]
    pub fn pop(&self, count: usize) -> Vec<String> {
        self.ok(&format!("pop --count {count}")).lines()
    }

    /// Pops whatever there is.
    pub fn drain(&self) -> Vec<String> {
        self.run("pop --count 100M").exits(3).lines()
    }

    /// Makes Redis forget that `count` codes were popped, and returns them.
    pub fn roll_back(&mut self, count: usize) -> Vec<String> {
        self.redis.run("SAVE");
        let popped = self.pop(count);
        self.redis.crash();
        popped
    }

    pub fn state_of(&self, code: &str) -> String {
        self.run(&format!("inspect --json {code}")).json()["state"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

/// A command that waits for an answer.
pub struct Question {
    process: Process,
    log: PathBuf,
}

impl Question {
    pub fn answer(mut self, text: &str) -> Output {
        // It may have had nothing to ask.
        self.process
            .0
            .stdin
            .take()
            .unwrap()
            .write_all(text.as_bytes())
            .ok();
        let code = self.process.exit_code().unwrap();
        Output {
            code,
            out: String::new(),
            err: fs::read_to_string(self.log).unwrap(),
        }
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

pub fn codes_in(parquet: bytes::Bytes, column: &str) -> Vec<String> {
    let groups = ParquetRecordBatchReaderBuilder::try_new(parquet)
        .unwrap()
        .build()
        .unwrap()
        .map(Result::unwrap);
    groups
        .flat_map(|group| {
            group[column]
                .as_string::<i32>()
                .iter()
                .map(|text| text.unwrap().to_owned())
                .collect::<Vec<_>>()
        })
        .collect()
}

/// Threads that pop until they are stopped.
pub struct Poppers {
    stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<Vec<String>>>,
}

impl Poppers {
    pub fn start(client: &Client) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        let thread = |_| {
            let (client, stop) = (
                client.clone().waiting(Duration::from_millis(5)),
                stop.clone(),
            );
            std::thread::spawn(move || {
                let pops = std::iter::repeat_with(|| client.pop_many(5).unwrap_or_default());
                pops.take_while(|_| !stop.load(Ordering::SeqCst))
                    .flatten()
                    .collect()
            })
        };
        Self {
            threads: (0..2).map(thread).collect(),
            stop,
        }
    }

    pub fn stop(mut self) -> Vec<String> {
        self.stop.store(true, Ordering::SeqCst);
        self.threads
            .drain(..)
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    }
}

impl Drop for Poppers {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::SeqCst);
    }
}
