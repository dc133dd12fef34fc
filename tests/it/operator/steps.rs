//! The operator's steps. They stay inside the limits of docs/promise.md in one way: while Redis
//! has forgotten the marks and no watcher can put them back, only the right archive is used.

use super::truth::{Source, Truth};
use crate::support::*;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

/// At first `second` is another archive. It may later be a copy of the first.
const ARCHIVES: [&str; 2] = ["codes", "second"];

type Step = fn(&mut Operator);

/// Each with its weight.
const STEPS: [(Step, u32); 12] = [
    (Operator::refill, 16),
    (Operator::pop, 16),
    (Operator::plain_pop, 4),
    (Operator::import, 9),
    (Operator::export, 6),
    (Operator::recover, 8),
    (Operator::recover_slowly, 7),
    (Operator::back_up, 7),
    (Operator::restore, 8),
    (Operator::save, 6),
    (Operator::restart, 9),
    (Operator::start_or_stop_watcher, 4),
];

pub struct Operator {
    watcher: Option<Watcher>,
    env: TestEnv,
    rng: ChaCha8Rng,
    truth: Truth,
    /// Shown if the test fails.
    diary: Vec<String>,
    backups: usize,
    /// The archive that is known to have every code so far, if one is.
    right_archive: Option<&'static str>,
    /// Redis has gone back, and nothing has told it of the ledger since.
    marks_forgotten: bool,
    /// Redis has gone back, and no command has looked at the list since.
    list_may_be_stale: bool,
}

impl Operator {
    pub fn new(seed: u64) -> Self {
        let env = TestEnv::new();
        env.digits("shop", "###", "size = 40\nlow_water = 30");
        env.ok("init --archive second");
        env.ok("refill");
        env.copy("codes", "backup-0");
        Self {
            watcher: None,
            env,
            rng: ChaCha8Rng::seed_from_u64(seed),
            truth: Truth::default(),
            diary: vec![format!("seed {seed}")],
            backups: 1,
            right_archive: Some("codes"),
            marks_forgotten: false,
            list_may_be_stale: false,
        }
    }

    pub fn step(&mut self) {
        let (step, _) = STEPS
            .choose_weighted(&mut self.rng, |(_, weight)| *weight)
            .unwrap();
        step(self);
        self.inspect();
    }

    /// Sells all that each archive will give, which shows any code that it has forgotten.
    pub fn finish(mut self) -> usize {
        for _ in 0..3 {
            let archive = self.pick_archive();
            self.claim(archive, "refill --size 1000");
            let popped = self.run("pop --count 1000").lines();
            self.truth.receive(popped, Source::Popped);
        }
        self.inspect();
        self.truth.received.len()
    }

    fn run(&mut self, line: &str) -> Output {
        let output = self.env.run(line);
        self.note(line, &output);
        output
    }

    fn note(&mut self, line: &str, output: &Output) {
        self.diary.push(format!(
            "{line}: exit {} {}",
            output.code,
            output.err.lines().next().unwrap_or("")
        ));
        assert!((0..=4).contains(&output.code), "{}", output.err);
    }

    fn pick_archive(&mut self) -> &'static str {
        let any = ARCHIVES[usize::from(self.rng.random_bool(0.3))];
        if self.marks_forgotten {
            self.right_archive.unwrap()
        } else {
            any
        }
    }

    /// Runs a command that, if it succeeds, has checked the archive and told Redis of it.
    fn claim(&mut self, archive: &'static str, line: &str) -> Output {
        let output = self.run(&format!("{line} --archive {archive}"));
        self.list_may_be_stale &= output.code == 2;
        if output.code == 0 {
            self.right_archive = Some(archive);
            self.marks_forgotten = false;
        } else if self.right_archive != Some(archive) {
            // It may have claimed codes before it failed.
            self.right_archive = None;
        }
        output
    }

    fn refill(&mut self) {
        let (archive, size) = (self.pick_archive(), self.rng.random_range(40..70));
        self.claim(archive, &format!("refill --size {size}"));
    }

    fn pop(&mut self) {
        let count = self.rng.random_range(1..30);
        let popped = self.run(&format!("pop --count {count}")).lines();
        self.truth.receive(popped, Source::Popped);
    }

    fn plain_pop(&mut self) {
        if !self.list_may_be_stale {
            let popped = self.run("pop --plain --count 10").lines();
            self.truth.receive(popped, Source::Popped);
        }
    }

    fn import(&mut self) {
        let mut codes: Vec<String> = self.env.redis.get("LRANGE pool:shop:all 0 2");
        codes.extend(self.truth.received.keys().cloned().sample(&mut self.rng, 3));
        codes.extend((0..3).map(|_| format!("{:03}", self.rng.random_range(0..1000))));
        self.env.write("import.txt", codes.join("\n"));
        let archive = self.pick_archive();
        let output = self.claim(archive, "import import.txt --json");
        self.diary
            .push(format!("  of {codes:?}: {}", output.out.trim()));
        self.truth
            .import(&codes, (output.code == 0).then(|| output.json()));
    }

    fn export(&mut self) {
        let (archive, file) = (
            self.pick_archive(),
            format!("export-{}.txt", self.diary.len()),
        );
        self.claim(archive, &format!("export --count 20 --out {file}"));
        let codes = self.env.read(&file).lines().map(str::to_owned).collect();
        self.truth.receive(codes, Source::Exported);
    }

    fn recover(&mut self) {
        let archive = self.pick_archive();
        let orders: Vec<&str> = self.truth.received.keys().map(String::as_str).collect();
        self.env.write("orders.txt", orders.join("\n"));
        let choices = [
            "--yes",
            "--yes --issued orders.txt",
            "--accept-risk --issued orders.txt",
        ];
        // With every order in the file, the true risk is nil.
        let flags = *choices.choose(&mut self.rng).unwrap();
        self.truth.accepted_risk |= flags.contains("risk");
        self.run(&format!("recover {flags} --archive {archive}"));
        self.right_archive = self.right_archive.filter(|right| *right == archive);
    }

    /// Business goes on while the plan waits for its answer.
    fn recover_slowly(&mut self) {
        let archive = self.pick_archive();
        let question = self
            .env
            .until_asked(&format!("recover --archive {archive}"));
        self.diary.push(format!("recover --archive {archive} asks"));
        self.pop();
        let other = ARCHIVES
            .into_iter()
            .find(|other| *other != archive && !self.marks_forgotten);
        self.claim(other.unwrap_or(archive), "refill --size 60");
        self.pop();
        let output = question.answer("y\nn\n");
        self.note("the answer is yes", &output);
        self.right_archive = self.right_archive.filter(|right| *right == archive);
    }

    /// Copies a folder as a file system's snapshot would: at one instant.
    fn copy(&mut self, from: &str, to: &str) {
        self.diary.push(format!("copy {from} to {to}"));
        self.watcher
            .iter()
            .for_each(|watcher| watcher.process.pause());
        self.env.copy(from, to);
        self.watcher
            .iter()
            .for_each(|watcher| watcher.process.resume());
    }

    fn back_up(&mut self) {
        let archive = self.pick_archive();
        self.copy(archive, &format!("backup-{}", self.backups));
        self.backups += 1;
    }

    fn restore(&mut self) {
        let archive = *ARCHIVES.choose(&mut self.rng).unwrap();
        if self.marks_forgotten && self.right_archive == Some(archive) {
            return;
        }
        self.wait_for_watcher();
        let backup = self.rng.random_range(0..self.backups);
        self.copy(&format!("backup-{backup}"), archive);
        // A watcher may have the other archive, and claim from it at any time.
        self.right_archive = self.right_archive.filter(|right| *right != archive);
    }

    fn save(&mut self) {
        self.diary.push("SAVE".into());
        self.env.redis.run("SAVE");
    }

    fn restart(&mut self) {
        if self.watcher.is_none() && self.right_archive.is_none() {
            return;
        }
        self.wait_for_watcher();
        let keeps_snapshot = self.rng.random_bool(0.6);
        self.diary
            .push(format!("restart, with its snapshot: {keeps_snapshot}"));
        if keeps_snapshot {
            self.env.redis.crash()
        } else {
            self.env.redis.crash_empty()
        }
        self.wait_for_watcher();
        self.marks_forgotten |= self.watcher.is_none();
        self.list_may_be_stale = self.watcher.is_none();
    }

    fn start_or_stop_watcher(&mut self) {
        if self.marks_forgotten {
            return;
        }
        if self.watcher.take().is_some() {
            self.diary.push("kill the watcher".into());
            self.right_archive = None;
        } else {
            let archive = self.pick_archive();
            self.diary.push(format!("watch {archive}"));
            self.watcher = Some(Watcher::start(&self.env, archive));
            self.wait_for_watcher();
        }
    }

    fn wait_for_watcher(&self) {
        self.watcher.iter().for_each(Watcher::wait_for_round);
    }

    fn inspect(&mut self) {
        let archive = self.pick_archive();
        let every_code: Vec<String> = (0..1000).map(|number| format!("{number:03}")).collect();
        let output = self.env.feed(
            &format!("inspect --json --archive {archive}"),
            every_code.join("\n"),
        );
        self.note(&format!("  inspect {archive}"), &output);
        for line in output.lines() {
            let finding: Value = serde_json::from_str(&line).unwrap();
            self.truth.check(
                finding["code"].as_str().unwrap(),
                finding["state"].as_str().unwrap(),
            );
        }
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!(
                "{}\nthe watcher said:\n{}",
                self.diary.join("\n"),
                self.env.read("log")
            );
        }
    }
}
